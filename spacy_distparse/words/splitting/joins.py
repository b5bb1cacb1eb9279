"""Words that have a space inside: most Vietnamese words, and French numbers such as "10 000"."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from .. import linear
from .atoms import fold, shape
from .runs import LONGEST_WORD, jackknife, run_features

# Where more of the spaces than this are inside words, any two words of letters may be joined.
_COMMON = 0.02
_REACH = LONGEST_WORD + 2  # the tokens on each side of a gap that its features can see
_TWO_NUMBERS = re.compile(r"d\d d\d")  # as a pair
_BETWEEN_DIGITS = re.compile(r" (?<=\d )(?=\d)")


@dataclass
class Joins:
    """What is learned about joining tokens across a space."""

    weights: dict[str, float] = field(default_factory=dict)
    words: set[str] = field(default_factory=set)
    pairs: set[str] = field(default_factory=set)
    """The kinds of neighbours that the treebank joins. No others are considered."""

    @property
    def joins_words(self) -> bool:
        """Whether any two words of letters may be one, as in Vietnamese."""
        return "letters" in self.pairs

    @property
    def _joins_only_numbers(self) -> bool:
        return _are_numbers(frozenset(self.pairs))

    def may_join(self, text: str) -> bool:
        """Most treebanks join only numbers, so that few texts need a closer look."""
        return bool(self.pairs and (not self._joins_only_numbers or _BETWEEN_DIGITS.search(text)))

    def stretches(self, text: str, count: int, token_at: Callable[[int], int]) -> list[slice]:
        """The runs of the text's `count` tokens that `predict` has to see.

        `token_at` gives the token that starts at an offset.
        """
        if not self._joins_only_numbers:
            return [slice(0, count)]
        found: list[slice] = []
        for space in _BETWEEN_DIGITS.finditer(text):
            gap = token_at(space.end())
            start = found.pop().start if found and found[-1].stop > gap - _REACH else gap - _REACH
            found.append(slice(max(start, 0), gap + _REACH))
        return found

    def predict(self, tokens: Sequence[str], spaces: Sequence[bool]) -> list[int]:
        """The indices of the tokens that continue the word before them."""
        units = _units(tokens)
        gaps = self._candidates(units, spaces)
        if not gaps:
            return []
        features = list(run_features(units, list(map(shape, tokens)), self.words.__contains__))
        return [gap for gap in gaps if linear.score(self.weights, features[gap - 1]) > 0]

    def learn(self, passages: Sequence[Sequence[tuple[str, bool]]]) -> None:
        """Fit passages of `(token, whether a space follows)`, if any token has a space inside."""
        if not any(" " in token for passage in passages for token, _ in passage):
            return
        runs = [_split_at_spaces(passage) for passage in passages]
        inside = [
            _pair_keys(*_units(tokens[gap - 1 : gap + 1]))
            for tokens, _, joined in runs
            for gap in joined
        ]
        common = len(inside) > _COMMON * sum(sum(spaces) for _, spaces, _ in runs)
        self.pairs = {key for keys in inside for key in (keys if common else keys[:1])}
        words = [_units([token for token, _ in passage]) for passage in passages]

        def samples() -> Iterator[linear.Sample]:
            for (tokens, spaces, joined), is_word in zip(runs, jackknife(words), strict=True):
                units = _units(tokens)
                if gaps := self._candidates(units, spaces):
                    features = list(run_features(units, list(map(shape, tokens)), is_word))
                    yield from (linear.Sample(features[gap - 1], 0, gap in joined) for gap in gaps)

        self.weights = linear.fit(samples(), penalty=0.3)
        self.words = set().union(*words)

    def _candidates(self, units: list[str], spaces: Sequence[bool]) -> list[int]:
        return [
            gap
            for gap in range(1, len(units))
            if spaces[gap - 1] and not self.pairs.isdisjoint(_pair_keys(units[gap - 1], units[gap]))
        ]


@lru_cache(16)
def _are_numbers(pairs: frozenset[str]) -> bool:
    return all(map(_TWO_NUMBERS.fullmatch, pairs))


def _units(tokens: Sequence[str]) -> list[str]:
    return [shape(token) if token.isdecimal() else fold(token[:120]).lower() for token in tokens]


def _pair_keys(left: str, right: str) -> list[str]:
    pair = f"{left} {right}"
    return [pair, "letters"] if left.isalpha() and right.isalpha() else [pair]


def _split_at_spaces(passage: Sequence[tuple[str, bool]]) -> tuple[list[str], list[bool], set[int]]:
    tokens: list[str] = []
    spaces: list[bool] = []
    joined: set[int] = set()
    for token, space in passage:
        parts = token.split()
        joined.update(range(len(tokens) + 1, len(tokens) + len(parts)))
        tokens += parts
        spaces += [True] * (len(parts) - 1) + [space]
    return tokens, spaces, joined
