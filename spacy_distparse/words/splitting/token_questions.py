"""Which words a token stands for, where its spelling alone does not say.

French "des" is "de les" or an article. A Hebrew token may start with several words of one letter,
and end with a pronoun, or those letters may belong to its stem.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from .atoms import fold, shape
from .questions import LONGEST_FORM, Option, Pieces, Place, Question, Stretch, Vocabulary

# The tokens that the encoder reads around those in doubt. What governs a word mostly precedes it.
_BEFORE, _AFTER = 12, 6
_LONGEST_AFFIX = 8
_FEWEST_TYPES = 2  # with an affix, for it to be tried on others

Words = tuple[str, ...]


@dataclass
class Readings:
    """Asks how to split a token. Strings are folded, in lower case, with "+" between words."""

    listed: dict[str, list[str]] = field(default_factory=dict)
    """The splits to consider for these tokens."""
    prefixes: dict[str, list[str]] = field(default_factory=dict)
    suffixes: dict[str, list[str]] = field(default_factory=dict)
    """What any token may start or end with, and the words that it then stands for."""
    words: set[str] = field(default_factory=set)
    """What `facts` found in the treebank."""
    leanings: dict[str, int] = field(default_factory=dict)
    """As in `Contractions`."""

    def part(self, text: str, sentence: Sequence[Place]) -> slice | None:
        """What the encoder has to read of a sentence."""
        keys = (
            fold(text[start : min(end, start + LONGEST_FORM)]).lower() for start, end, _ in sentence
        )
        asked = [index for index, key in enumerate(keys) if self.splits(key)]
        return slice(max(asked[0] - _BEFORE, 0), asked[-1] + _AFTER + 1) if asked else None

    def splits(self, key: str) -> list[Words]:
        """The ways in which a token may be more than one word."""
        found = [tuple(split.split("+")) for split in self.listed.get(key, ())]
        if (self.prefixes or self.suffixes) and len(key) < LONGEST_FORM:
            sizes = range(1, min(len(key), _LONGEST_AFFIX + 1))
            starts = [(n, each) for n in sizes for each in self.prefixes.get(key[:n], ())]
            ends = [(n, each) for n in sizes for each in self.suffixes.get(key[-n:], ())]
            for start, before in [(0, ""), *starts]:
                for end, after in [(0, ""), *ends]:
                    if 0 < start + end < len(key):
                        words = *before.split("+"), key[start : len(key) - end], *after.split("+")
                        found.append(tuple(filter(None, words)))
        return list(dict.fromkeys(found))

    def learn_affixes(self, splits: Iterable[Words]) -> None:
        """From the splits of token types whose words spell them."""
        counts: Counter[tuple[bool, Words]] = Counter()
        for words in splits:
            before, _, after = _around_stem(words)
            counts.update([(False, before), (True, after)])
        for (final, words), count in sorted(counts.items()):
            if words and count >= _FEWEST_TYPES:
                affixes = self.suffixes if final else self.prefixes
                affixes.setdefault("".join(words), []).append("+".join(words))

    def questions(
        self,
        stretch: Stretch,
        pieces: Pieces,
        vocabulary: Vocabulary,
        is_known: Callable[[str], bool] | None = None,
    ) -> Iterator[Question]:
        is_known = is_known or self.words.__contains__
        keys = ["", "", *(form.lower() for form in stretch.forms), "", ""]
        for index, key in enumerate(keys[2:-2]):
            if splits := self.splits(key):
                first, last = stretch.first(index), stretch.last(index)
                offsets = stretch.last(index - 1), first, last, stretch.first(index + 1)
                seen = any(is_known("=" + "+".join(words)) for words in splits)
                history = f"{is_known('=' + key)} {is_known(key)} {seen}"
                options = []
                for words in splits:
                    features = self._neighbours(words, keys[index : index + 5], stretch, index)
                    features += _stem_features(key, words, history, is_known, vocabulary)
                    features += _piece_features(words, pieces, first, last)
                    options.append(Option(features, offsets, words))
                yield Question(index, options)

    def facts(self, key: str, words: Words) -> list[str]:
        """What a token adds to `words`: its reading, its stem, and how that starts."""
        if not (self.prefixes or self.suffixes):
            return []
        stem = _around_stem(words)[1] if words else key
        reading = ["=" + ("+".join(words) or key)] if self.splits(key) else []
        return [*reading, stem, f"{stem[:3]}-", f"{stem[:4]}-", f"{stem[:-1]}~"]

    def _neighbours(self, words: Words, keys: list[str], stretch: Stretch, index: int) -> list[str]:
        earlier, left, key, right, later = keys
        start, end = _affixes(words) if "".join(words) == key else (words[0], "")
        kind = f"{start}|{end}"
        shapes = [shape(form) for form in stretch.forms[index : index + 2]]
        return [
            f"split {'+'.join(words)}",
            f"kind {kind}",
            f"start {start}",
            f"end {end}",
            f"shapes {kind} {index == 0} {shapes}",
            f"lean {self.leanings.get(f'{words[0]} {left}', 0)}",
            f"< {start} {left}",
            f"<< {start} {earlier}",
            f"<first {start} {left[:1]}",
            f"<last {kind} {left[-2:]}",
            f"> {kind} {right}",
            f">> {kind} {later}",
            f">first {kind} {right[:1]}",
            f">last {kind} {right[-2:]}",
        ]


def _around_stem(words: Words) -> tuple[Words, str, Words]:
    """The stem is the longest word."""
    place = max(range(len(words)), key=lambda index: len(words[index]))
    return words[:place], words[place], words[place + 1 :]


def _affixes(words: Words) -> tuple[str, str]:
    before, _, after = _around_stem(words)
    return "+".join(before), "+".join(after)


def _stem_features(
    key: str, words: Words, history: str, is_known: Callable[[str], bool], vocabulary: Vocabulary
) -> list[str]:
    stem, (start, end) = _around_stem(words)[1], _affixes(words)
    sides = f"{min(len(start), 2)} {bool(end)}"
    known = is_known(stem)
    likeness = [
        known or is_known(each) for each in (f"{stem[:3]}-", f"{stem[:4]}-", f"{stem[:-1]}~")
    ]
    rivals = [
        is_known(each) for each in (stem[1:], stem[:-1], key[: len(key) - len(stem)][-1:] + stem)
    ]
    whole, alone = vocabulary(key), vocabulary(stem)
    gain = max(-6, min(round((_rarity(whole) - _rarity(alone)) / 2), 8))
    return [
        f"history {history} {is_known('=' + '+'.join(words))} {known}",
        f"known {sides} {known} {min(len(stem), 5)}",
        f"known-kind {start} {end} {known}",
        f"like {sides} {likeness} {is_known(f'{key[:4]}-')}",
        f"rivals {sides} {known} {rivals}",
        f"length {start} {end} {min(len(stem), 7)}",
        f"stem {stem}",
        f"opens {start} {stem[:1]}",
        f"opens2 {start} {stem[:2]}",
        f"stem-opens {bool(start)} {stem[:3]}",
        f"closes {end} {stem[-1:]}",
        f"closes2 {end} {stem[-2:]}",
        f"closes3 {end} {stem[-3:]}",
        f"frame {start[-1:]} {stem[:1]} {len(stem)} {stem[-2:]} {end}",
        f"gain {sides} {gain}",
        f"gain-kind {start} {end} {gain // 2}",
        f"counts {sides} {min(len(whole), 4)} {min(len(alone), 4)} {min(len(stem), 5)}",
        f"piece {alone[:1]} {bool(start)}",
    ]


def _piece_features(words: Words, pieces: Pieces, first: int, last: int) -> list[str]:
    """Whether the encoder's own pieces part where the stem starts and ends."""
    before, _, after = _around_stem(words)
    (start, end), owners = _affixes(words), pieces.owners
    opening = min(first + len("".join(before)), last)
    closing = max(last - len("".join(after)), first)
    parted = (
        bool(before) and owners[opening - 1] != owners[opening],
        closing < last and owners[closing] != owners[closing + 1],
    )
    return [
        f"parted {start} {end} {parted}",
        f"first-piece {start} {pieces.ids[owners[first]]}",
        f"last-piece {end} {pieces.ids[owners[last]]}",
    ]


def _rarity(ids: list[int]) -> float:
    """About minus the log of a string's probability, as a vocabulary lists common pieces first."""
    return sum(math.log(number + 10) for number in ids)
