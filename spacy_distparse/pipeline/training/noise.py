"""Carelessly typed versions of a passage, with the same trees.

Quotes, dashes, URLs and emoji need no such copies: `model.spelling` folds their variants.
"""

import dataclasses
import random
from collections.abc import Callable

import numpy as np

from ...treebank.sentence import Sentence
from ...votes.format import SentenceVotes
from .whole_tokens import Voted


def add_noise(passage: list[Voted], rate: float, generator: random.Random) -> list[Voted]:
    """With probability `rate`, change the passage's case or drop its full stops."""
    if generator.random() >= rate:
        return passage
    (case,) = generator.choices([str.lower, str.upper, None], weights=[5, 2, 5])
    if case is None or generator.random() < 0.3:
        passage = [_drop_full_stop(*item) if generator.random() < 0.6 else item for item in passage]
    return [(_recase(sentence, case), votes) for sentence, votes in passage] if case else passage


def _recase(sentence: Sentence, case: Callable[[str], str]) -> Sentence:
    multiwords = [token._replace(form=case(token.form)) for token in sentence.multiwords]
    return dataclasses.replace(sentence, forms=[*map(case, sentence.forms)], multiwords=multiwords)


def _spaced(misc: str) -> str:
    return "|".join(item for item in misc.split("|") if item != "SpaceAfter=No") or "_"


def _drop_full_stop(sentence: Sentence, votes: SentenceVotes | None) -> Voted:
    size = len(sentence)
    in_use = size in sentence.heads or any(token.last == size for token in sentence.multiwords)
    if size < 2 or sentence.forms[-1] != "." or in_use or sentence.heads[-1] == 0:
        return sentence, votes
    columns = ("forms", "lemmas", "upos", "xpos", "feats", "heads", "deprels", "deps")
    shorter = dataclasses.replace(
        sentence,
        **{name: getattr(sentence, name)[:-1] for name in columns},
        misc=[*sentence.misc[:-2], _spaced(sentence.misc[-2])],
        multiwords=[t._replace(misc="_") if t.last == size - 1 else t for t in sentence.multiwords],
    )
    if votes is None:
        return shorter, None
    kept = (votes.dependents < size) & (votes.heads < size)
    counts = np.bincount(votes.dependents[kept], minlength=size)[1:]
    entries = votes.heads[kept], votes.labels[kept], votes.probabilities[kept]
    return shorter, SentenceVotes(counts, *entries, votes.leftover[:-1], votes.label_names)
