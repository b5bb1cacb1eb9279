"""Sampling up the sentences in which a verb has a rare person, mood or tense."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from ...treebank.sentence import Sentence
from ...words.feature_values import parsed
from ...words.readings.clauses import VERBS

_MOST_COPIES = 3


def verb_values(sentence: Sentence) -> tuple[str, ...]:
    """Each verb's mood with its tense, and its person with its number."""
    words = zip(sentence.upos, sentence.feats, strict=True)
    return tuple({value for tag, feats in words if tag in VERBS for value in _of_verb(feats)})


@lru_cache(maxsize=4096)
def _of_verb(bundle: str) -> list[str]:
    own, pairs = parsed(bundle), (("Mood", "Tense"), ("Person", "Number"))
    return [f"{own[first]} {own.get(second)}" for first, second in pairs if first in own]


def extra_copies(
    passages: Sequence[Sequence[tuple[str, ...]]], rare_share: float, generator: random.Random
) -> Iterator[tuple[int, list[int]]]:
    """What to read once more: a passage and some of its sentences, given their `verb_values`.

    A sentence whose rarest value is in a quarter of `rare_share` of them is read twice on average.
    """
    counts = Counter(value for passage in passages for own in passage for value in own)
    usual = rare_share * sum(map(len, passages))
    rates = {value: (usual / count) ** 0.5 for value, count in counts.items()}
    for number, passage in enumerate(passages):
        copies = [
            max(map(rates.__getitem__, own), default=0) + generator.random() for own in passage
        ]
        for copy in range(2, _MOST_COPIES + 1):
            if chosen := [place for place, own in enumerate(copies) if own >= copy]:
                yield number, chosen
