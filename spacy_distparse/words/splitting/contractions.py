"""Tokens that are only sometimes contractions: French "des" is "de les", or an article."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .. import linear
from .expansions import Analysis
from .gold import Written, WrittenPassage, passage_text
from .usage import Usage

# Each reading must occur so often, and make up this share. Rarer ones are slips or names.
_FEWEST = 4
_SMALLEST_SHARE = 0.01
_STRONGEST_LEANING = 4
_NEIGHBOUR = re.compile(r"\w+|\S")
_REACH = 48  # characters


@dataclass
class Contractions:
    """Tokens are in lower case."""

    doubtful: dict[str, str] = field(default_factory=dict)
    """Each token that may be one word, with the first of its words where it is not."""
    leanings: dict[str, int] = field(default_factory=dict)
    """By that first word and the token before: how much more often plain text goes on with it
    ("porte de") than with the other words alone ("porte les"), in powers of two."""
    weights: dict[str, float] = field(default_factory=dict)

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
            self.weights = linear.fit(self._samples(passages), penalty=1.0)
        return {form: Analysis(words, True) for form, words in splits.items()}

    def _samples(self, passages: Sequence[WrittenPassage]) -> Iterator[linear.Sample]:
        for passage in passages:
            text, start = passage_text(passage), 0
            for token in passage:
                if token.form.lower() in self.doubtful:
                    features = self._features(text, start, start + len(token.form))
                    yield linear.Sample(features, 0, bool(token.words))
                start += len(token.form) + token.space

    def _features(self, text: str, start: int, end: int) -> list[str]:
        before = _NEIGHBOUR.findall(text, max(start - _REACH, 0), start)
        after = _NEIGHBOUR.findall(text, end, end + _REACH)[:2]
        *_, earlier, left = ["", "", *map(str.lower, before[-2:])]
        right, later, *_ = [*map(str.lower, after), "", ""]
        token = text[start:end]
        key = token.lower()
        first = self.doubtful[key]
        leaning = self.leanings.get(f"{first} {left}", 0)
        steps = range(min(leaning, 0), max(leaning, 0))
        shared = [f"lean {step}" for step in steps]
        shared += [f"< {left}", f"<< {earlier}", f"<2 {left[-2:]}", f"<3 {left[-3:]}"]
        own = [token, f"> {right}", f">> {later}", f">1 {right[-1:]}", f">2 {right[-2:]}"]
        own += ["", f"capital {any(word.istitle() for word in after[:1])}"]
        return [f"{first}|{each}" for each in shared] + [f"{key}|{each}" for each in own]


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
