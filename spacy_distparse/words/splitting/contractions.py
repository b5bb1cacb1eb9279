"""Tokens that are only sometimes contractions: French "des" is "de les", or an article."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ...treebank.sentence import Sentence
from .. import linear
from .expansions import Analysis
from .gold import Written, WrittenPassage, passage_text
from .usage import Usage

# Each reading must occur so often, and make up this share. Rarer ones are slips or names.
_FEWEST = 4
_SMALLEST_SHARE = 0.01
_STRONGEST_LEANING = 4
_NEIGHBOUR = re.compile(r"\w+|\S")
_NEXT_TWO = re.compile(r"\s*(\w+|\S?)\s*(\w+|\S?)")
_REACH = 48  # characters
# What may stand between a contraction and the word that governs it: "parle-t-il souvent du".
_PASSED_OVER = frozenset(("ADV", "PRON", "PART", "-"))
_SECOND_CLASS = 0.2  # of a word's uses


@dataclass
class Contractions:
    """Tokens are in lower case."""

    doubtful: dict[str, str] = field(default_factory=dict)
    """Each token that may be one word, with the first of its words where it is not."""
    leanings: dict[str, int] = field(default_factory=dict)
    """By that first word and the token before: how much more often plain text goes on with it
    ("porte de") than with the other words alone ("porte les"), in powers of two."""
    weights: dict[str, float] = field(default_factory=dict)
    classes: dict[str, str] = field(default_factory=dict)
    """The usual parts of speech of words, where there was enough tagged text to know them."""

    def is_split(self, text: str, start: int, end: int) -> bool:
        """For the doubtful token `text[start:end]`."""
        return linear.score(self.weights, self._features(text, start, end)) > 0

    def learn(self, passages: Sequence[WrittenPassage], usage: Usage) -> dict[str, Analysis]:
        """Returns the doubtful tokens' splits. What the passages do not show stays as it was."""
        readings: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for token in (token for passage in passages for token in passage):
            if token.words or not token.form.istitle():  # The "Al" of a name is no rival.
                readings[token.form.lower()][_words(token)] += 1
        splits = {form: words for form, each in readings.items() if (words := _rival(form, each))}
        if splits:
            self.doubtful = {form: words[0] for form, words in splits.items()}
            self.leanings = _leanings(list(splits.values()), usage)
            self.fit(passages)
        return {form: Analysis(words, True) for form, words in splits.items()}

    def fit(self, passages: Iterable[WrittenPassage]) -> None:
        """Learn when the tokens that are already `doubtful` are split."""
        self.weights = linear.fit(self._samples(passages), penalty=1.0)

    def _samples(self, passages: Iterable[WrittenPassage]) -> Iterator[linear.Sample]:
        for passage in passages:
            text, start = passage_text(passage), 0
            for token in passage:
                if token.form.lower() in self.doubtful:
                    features = self._features(text, start, start + len(token.form))
                    yield linear.Sample(features, 0, bool(token.words))
                start += len(token.form) + token.space

    def _features(self, text: str, start: int, end: int) -> list[str]:
        before = ["", "", *map(str.lower, _NEIGHBOUR.findall(text, max(start - _REACH, 0), start))]
        after = _NEXT_TWO.match(text, end, end + _REACH).groups()  # type: ignore[union-attr]
        earlier, left = before[-2:]
        right, later = after[0].lower(), after[1].lower()
        token = text[start:end]
        key = token.lower()
        first = self.doubtful[key]
        leaning = self.leanings.get(f"{first} {left}", 0)
        features = [
            *(f"{first}|lean {step}" for step in range(min(leaning, 0), max(leaning, 0))),
            f"{first}|< {left}",
            f"{first}|<< {earlier}",
            f"{first}|<2 {left[-2:]}",
            f"{first}|<3 {left[-3:]}",
            f"{key}|{token}",
            f"{key}|> {right}",
            f"{key}|>> {later}",
            f"{key}|>1 {right[-1:]}",
            f"{key}|>2 {right[-2:]}",
            f"{key}|",
            f"{key}|capital {after[0].istitle()}",
        ]
        if self.classes:
            features += self._class_features(key, before, right)
        return features

    def _class_features(self, key: str, before: list[str], right: str) -> list[str]:
        class_of, first = self.classes.get, self.doubtful[key]
        left, following = class_of(before[-1], "?"), class_of(right, "?")
        place = len(before) - 1
        while place > 1 and class_of(before[place]) in _PASSED_OVER:
            place -= 1
        head = before[place]
        kind, above = class_of(head, "?"), class_of(before[place - 1], "?")
        # In a list, it is mostly like the one before: "du pain et du vin", "de Paris et du Havre".
        like = next((word for word in before[::-1] if word == first or word in self.doubtful), "")
        return [
            f"{key}|class {left}",
            f"{key}|next {following}",
            f"{key}|classes {left} {following}",
            f"{first}|head {kind} {head[:5]}",
            f"{first}|above {above} {kind} {left}",
            f"{first}|phrase {before[place - 1]} {kind}",
            f"{first}|pair {before[place - 1]} {head}",
            f"{first}|like {like} {kind}",
        ]


def word_classes(sentences: Iterable[Sentence]) -> dict[str, str]:
    """For `Contractions.classes`. A word seen once stays unknown, to show what such words do."""
    uses: Counter[tuple[str, str]] = Counter()
    for sentence in sentences:
        uses.update(zip(map(str.lower, sentence.forms), sentence.upos, strict=True))
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for (form, upos), count in uses.items():
        if word := _NEIGHBOUR.search(form.strip("-")):
            tags[word[0]][upos] += count
    classes = {
        word: "/".join(
            tag for tag, count in each.most_common(2) if count >= _SECOND_CLASS * each.total()
        )
        for word, each in sorted(tags.items())
        if each.total() > 1
    }
    return classes | {mark: mark for mark in ("", "-", ",", ".", "(", ":")}


def _words(token: Written) -> tuple[str, ...]:
    return tuple(word.lower() for word in token.words)


def _rival(form: str, readings: Counter[tuple[str, ...]]) -> tuple[str, ...]:
    """The words that a token often stands for, if it is also often a word of its own."""
    fewest = max(_FEWEST, _SMALLEST_SHARE * readings.total())
    if readings[()] < fewest:
        return ()
    words, count = max(readings.items(), key=lambda item: item[1] * bool(item[0]))
    # Words that only ran together, as in "its" for "it's", are typing slips.
    return words if count >= fewest and "".join(words) != form and len(form) >= len(words) else ()


def _leanings(splits: list[tuple[str, ...]], usage: Usage) -> dict[str, int]:
    before = usage.words_before({word for words in splits for word in words})
    leanings = {}
    for first in sorted({words[0] for words in splits}):
        rivals = {words[-1] for words in splits if words[0] == first}
        with_first, without = before[first], sum((before[word] for word in rivals), Counter[str]())
        for left in sorted(with_first + without):
            ratio = (with_first[left] + 0.5) / (without[left] + 0.5)
            if leaning := round(math.log2(ratio)):
                leanings[f"{first} {left}"] = min(
                    max(leaning, -_STRONGEST_LEANING), _STRONGEST_LEANING
                )
    return leanings
