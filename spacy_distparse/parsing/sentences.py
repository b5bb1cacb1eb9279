"""Sentences from boundary scores, and batches from sentences."""

from collections.abc import Iterator

import numpy as np

from ..errors import DistparseError
from ..model.inputs import Batch, Words
from .starts import likely_starts, runs_from

LONGEST_OWN_SENTENCE = 200
_ARCS_A_BATCH = 1 << 20
_FEWEST_FOUND = 2 / 3
_FEWEST_TO_FIT = 10


def split_sentences(scores: np.ndarray, preset: np.ndarray, words: Words) -> np.ndarray:
    """Decide which words start a sentence, as bool [n].

    `preset` [n] is 1 where a sentence must start, -1 where none may, and 0 elsewhere. A run of
    more than LONGEST_OWN_SENTENCE words is cut at its likeliest free gaps.
    """
    starts = likely_starts(
        np.asarray(scores, np.float32),
        np.asarray(preset, np.int8),
        np.asarray(words.paragraph_starts, bool),
    )
    if len(starts) <= LONGEST_OWN_SENTENCE:
        return starts
    return cut_runs(starts, scores, preset == 0, LONGEST_OWN_SENTENCE, LONGEST_OWN_SENTENCE)


def cut_runs(
    starts: np.ndarray, scores: np.ndarray, is_free: np.ndarray, over: int, size: int
) -> np.ndarray:
    """Add to `starts` [n], so that each run longer than `over` has pieces of at most `size` words.

    The cuts are at the gaps with the highest `scores` [n], among those that `is_free` [n] allows.
    """
    edges = np.append(np.flatnonzero(starts), len(starts))
    for index in np.flatnonzero(np.diff(edges) > over):
        start, end = edges[index : index + 2]
        free = start + 1 + np.flatnonzero(is_free[start + 1 : end])
        while end - start > size and len(free):
            # Gaps close to the start come last, or equal scores would leave one-word sentences.
            near, far = free.searchsorted(start + np.array([size // 10, size]), "right")
            choice = near + np.argmax(scores[free[near:far]]) if far > near else max(far - 1, 0)
            start, free = free[choice], free[choice + 1 :]
            starts[start] = True
    return starts


def fit_boundary_bias(scores: np.ndarray, is_boundary: np.ndarray) -> float:
    """What to add to the `scores` [gaps] of held-out text, so that it is cut often enough.

    Without punctuation no single gap is likely, and whole paragraphs would become one sentence.
    A segmenter that already cuts two thirds as often as `is_boundary` [gaps] needs nothing.
    """
    wanted = int(is_boundary.sum() * _FEWEST_FOUND)
    if wanted < _FEWEST_TO_FIT:
        return 0.0
    return max(-float(np.sort(scores)[-1 - wanted]), 0.0)


def sentences_at(starts: np.ndarray) -> Batch:
    """All the sentences that `starts`, bool [n], marks."""
    return Batch(*runs_from(np.asarray(starts, bool)))


def refuse_long_sentences(sentences: Batch, words: Words, max_length: int) -> None:
    """Raise if a sentence passes `max_length`, as its time and memory grow with the square."""
    longest = sentences.lengths.argmax()
    if sentences.lengths[longest] > max_length:
        start = sentences.starts[longest]
        opening = " ".join(words.strings[key][:30] for key in words.ids[start : start + 6].tolist())
        raise DistparseError(
            f"The sentence that begins {opening!r} has {sentences.lengths[longest]:,} words, and "
            f"the parser's max_sentence_length is {max_length:,}. It cannot be taken in parts "
            "here, so split it or raise that setting."
        )


def length_batches(sentences: Batch, batch_words: int) -> Iterator[Batch]:
    """Group sentences of like length. A batch's padded words and arcs are both bounded."""
    order = np.argsort(-sentences.lengths, kind="stable")
    descending = -sentences.lengths[order]
    first = 0
    while first < len(order):
        size = 1 - int(descending[first])
        room = max(min(batch_words // size, _ARCS_A_BATCH // size**2), 1)
        alike = int(descending.searchsorted(-(size * 0.75 - 4), "right"))
        rows = order[first : min(first + room, alike)]
        yield Batch(sentences.starts[rows], sentences.lengths[rows])
        first += len(rows)
