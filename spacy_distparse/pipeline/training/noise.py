"""Carelessly typed and transcribed versions of a passage, with the same trees.

Quotes, dashes, URLs and emoji need no such copies: `model.spelling` folds their variants.
"""

import dataclasses
import random
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ...treebank.sentence import Sentence, merge_misc
from ...votes.format import SentenceVotes
from .transcripts import is_spoken
from .whole_tokens import Voted

_COLUMNS = ("forms", "lemmas", "upos", "xpos", "feats", "deprels", "misc")
_OPENING = frozenset("([„¿¡")
_CLOSING = ".,;:!?…)]%”"


def add_noise(
    passage: list[Voted], rate: float, generator: random.Random, transcripts: float = 0.0
) -> list[Voted]:
    """With probability `rate`, change the passage's case or drop its full stops.

    With probability `transcripts`, it becomes a transcript instead.
    """
    draw = generator.random()
    if draw < transcripts:
        return as_transcript(passage, generator)
    if draw >= transcripts + rate:
        return passage
    (case,) = generator.choices([str.lower, str.upper, None], weights=[5, 2, 5])
    if case is None or generator.random() < 0.3:
        passage = [_drop_full_stop(*item) if generator.random() < 0.6 else item for item in passage]
    return [(_recase(sentence, case), votes) for sentence, votes in passage] if case else passage


def as_transcript(passage: list[Voted], generator: random.Random) -> list[Voted]:
    """The passage as a speech recogniser writes it: without punctuation, mostly in lower case."""
    case = str.lower if generator.random() < 0.85 else str
    stripped = []
    for sentence, votes in passage:
        tokens = zip(sentence.upos, sentence.forms, sentence.spaces, strict=True)
        marks = [
            word
            for word, (tag, form, space) in enumerate(tokens, 1)
            if tag == "PUNCT" or (tag == "_" and not is_spoken(form, space))
        ]
        if len(marks) < len(sentence):
            shorter, votes = _without(sentence, votes, marks)
            stripped.append((_recase(shorter, case), votes))
    return stripped or passage


def lacks_spaces(sentence: Sentence) -> bool:
    """Whether it is written as Chinese and Japanese are."""
    return sum(sentence.spaces[:-1]) < len(sentence) / 4


def _recase(sentence: Sentence, case: Callable[[str], str]) -> Sentence:
    multiwords = [token._replace(form=case(token.form)) for token in sentence.multiwords]
    return dataclasses.replace(sentence, forms=[*map(case, sentence.forms)], multiwords=multiwords)


def _drop_full_stop(sentence: Sentence, votes: SentenceVotes | None) -> Voted:
    return _without(sentence, votes, [len(sentence)] if sentence.forms[-1] == "." else [])


def _without(sentence: Sentence, votes: SentenceVotes | None, words: Iterable[int]) -> Voted:
    """Without these words, counted from 1. One that the tree needs stays.

    A space takes their place, unless the script has none.
    """
    stays = np.ones(len(sentence) + 1, dtype=bool)
    stays[[word for word in words if sentence.heads[word - 1] != 0]] = False
    stays[np.maximum(sentence.heads, 0)] = True
    for token in sentence.multiwords:
        stays[token.first : token.last + 1] = True
    if stays.all():
        return sentence, votes
    numbers, kept = (stays.cumsum() - 1).tolist(), np.flatnonzero(stays[1:]).tolist()

    spaces, is_unspaced = sentence.spaces, lacks_spaces(sentence)

    def spaced(misc: str, word: int) -> str:
        if stays[word + 1 : word + 2].all() or (is_unspaced and not spaces[word]):
            return misc
        return merge_misc(misc, [], ["SpaceAfter"])

    columns: dict[str, Any] = {
        name: [getattr(sentence, name)[i] for i in kept] for name in _COLUMNS
    }
    columns["misc"] = [spaced(sentence.misc[i], i + 1) for i in kept]
    columns["heads"] = [min(sentence.heads[i], numbers[sentence.heads[i]]) for i in kept]
    columns["multiwords"] = [
        t._replace(first=numbers[t.first], last=numbers[t.last], misc=spaced(t.misc, t.last))
        for t in sentence.multiwords
    ]
    shorter = dataclasses.replace(sentence, **columns, deps=[], empty_nodes=[])
    return shorter, None if votes is None else _votes_among(votes, stays)


def _votes_among(votes: SentenceVotes, stays: np.ndarray) -> SentenceVotes:
    numbers, kept = stays.cumsum() - 1, stays[votes.dependents] & stays[votes.heads]
    return SentenceVotes(
        np.bincount(numbers[votes.dependents[kept]], minlength=stays.sum())[1:],
        numbers[votes.heads[kept]],
        votes.labels[kept],
        votes.probabilities[kept],
        votes.leftover[stays[1:]],
        votes.label_names,
    )


def with_usual_spaces(sentence: Sentence) -> Sentence:
    """For a text that has spaces around its punctuation: without those that nobody types."""
    forms, tight, is_quoted = sentence.forms, set(), False
    for word, form in enumerate(forms, 1):
        is_quoted ^= form == '"'
        opens = is_quoted if form == '"' else form in _OPENING
        if opens or (form[0].isalpha() and form.endswith(("'", "’"))):
            tight.add(word)
        elif form == '"' or not form.strip(_CLOSING):
            tight.add(word - 1)
    tight.discard(len(forms))

    def marked(misc: str, word: int) -> str:
        return merge_misc(misc, ["SpaceAfter=No"]) if word in tight else misc

    return dataclasses.replace(
        sentence,
        misc=[marked(misc, word) for word, misc in enumerate(sentence.misc, 1)],
        multiwords=[t._replace(misc=marked(t.misc, t.last)) for t in sentence.multiwords],
    )
