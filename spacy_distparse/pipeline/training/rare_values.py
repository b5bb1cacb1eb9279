"""Sampling up the text in which a verb has a rare person, mood or tense."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ...treebank.sentence import Sentence
from ...words.feature_values import parsed
from ...words.readings.clauses import VERBS

_MOST_COPIES = 3


def verb_values(sentences: Iterable[Sentence]) -> frozenset[str]:
    """Each verb's mood with its tense, and its person with its number."""
    words = (word for own in sentences for word in zip(own.upos, own.feats, strict=True))
    return frozenset(value for tag, feats in words if tag in VERBS for value in _of_verb(feats))


@lru_cache(maxsize=4096)
def _of_verb(bundle: str) -> list[str]:
    own, pairs = parsed(bundle), (("Mood", "Tense"), ("Person", "Number"))
    return [f"{own[first]} {own.get(second)}" for first, second in pairs if first in own]


def copies(
    values: Sequence[frozenset[str]], rare_share: float, generator: random.Random
) -> list[int]:
    """How often to read each piece of text, given the `verb_values` of each.

    One whose rarest value is in a quarter of `rare_share` of the pieces is read twice, on average.
    """
    counts = Counter(value for own in values for value in own)
    usual = rare_share * len(values)
    rates = (max((usual / counts[value] for value in own), default=0) ** 0.5 for own in values)
    return [int(min(max(rate, 1), _MOST_COPIES) + generator.random()) for rate in rates]
