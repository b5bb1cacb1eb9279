"""Sentences in which contractions are single words, as spaCy's tokenizers leave German "zum"."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from spacy.util import get_lang_class

from ...treebank.sentence import Multiword, Sentence, word_on_cycle
from ...votes.format import SentenceVotes

Voted = tuple[Sentence, SentenceVotes | None]
Test = Callable[[Multiword], bool]

COPY = "distparse.whole_tokens"
"""In a reference Doc's `user_data`: it is such a copy, and no evidence of how to split words."""
WHOLE_EVERY = 6
"""One in so many Examples has its contractions as spaCy leaves them."""


@cache
def is_left_whole(lang: str) -> Test:
    """Whether spaCy's rules for the language make one token of it."""
    tokenizer = get_lang_class("xx" if lang in ("ja", "ko", "th", "vi", "zh") else lang)().tokenizer
    return lambda token: len(tokenizer(token.form)) == 1


def with_whole_tokens(item: Voted, is_whole: Test) -> Voted:
    """Each such token is annotated as the first of its words that has its head outside it."""
    sentence, votes = item
    chosen = [token for token in sentence.multiwords if is_whole(token)]
    if not chosen or min(sentence.heads) < 0:
        return item
    forms, misc, size = list(sentence.forms), list(sentence.misc), len(sentence)
    stays, opens = np.ones((2, size + 1), dtype=bool)
    for token in chosen:
        own = range(token.first, token.last + 1)
        main = next(word for word in own if sentence.heads[word - 1] not in own)
        forms[main - 1], misc[main - 1] = token.form, token.misc
        stays[own], stays[main], opens[own[1:]] = False, True, False
    numbers = opens.cumsum() - 1  # the new number of each old one
    kept = np.flatnonzero(stays[1:]).tolist()
    heads = numbers[sentence.heads][kept].tolist()
    if heads.count(0) != 1 or word_on_cycle(heads):
        return item  # The token's words lie far apart in the tree.
    columns = {name: getattr(sentence, name) for name in ("lemmas", "upos", "xpos", "feats")}
    columns |= {"forms": forms, "misc": misc, "deprels": sentence.deprels}
    left: dict[str, Any] = {name: [each[word] for word in kept] for name, each in columns.items()}
    shorter = replace(
        sentence,
        **left,
        heads=heads,
        deps=[],
        empty_nodes=[],
        multiwords=[
            token._replace(first=int(numbers[token.first]), last=int(numbers[token.last]))
            for token in sentence.multiwords
            if token not in chosen
        ],
    )
    return shorter, None if votes is None else _renumbered(votes, stays, numbers)


def _renumbered(votes: SentenceVotes, stays: np.ndarray, numbers: np.ndarray) -> SentenceVotes:
    dependents, heads = numbers[votes.dependents], numbers[votes.heads]
    kept, words = stays[votes.dependents] & (dependents != heads), stays[1:]
    return SentenceVotes(
        np.bincount(dependents[kept], minlength=words.sum() + 1)[1:],
        heads[kept],
        votes.labels[kept],
        votes.probabilities[kept],
        votes.leftover[words],
        votes.label_names,
    )
