"""Sentence boundaries in a transcript: a passage with next to no punctuation.

A few words on either side of a gap say too little there, so the encoder reads the running words,
and a small classifier scores each gap from the states of the two words that meet.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from .gaps import CERTAIN, Gaps
from .inputs import Batch

LONGEST_WINDOW = 80
"""The most words that the encoder reads at once, in training too."""

_MARGIN = 16  # words at an inner edge of a window, which are read but not scored
_WINDOWS_A_BATCH = 128
# Few gaps of a transcript are more likely a boundary than not, and a missed one costs two trees.
_READINESS = 0.8


def rescore_transcripts(
    scores: np.ndarray, gaps: Gaps, score_windows: Callable[[Batch], np.ndarray]
) -> None:
    """Overwrite the `scores` [m] of the `gaps` that lie in transcripts.

    `score_windows` gives the log-odds [B, N] that a sentence starts at each word of a batch.
    """
    if not (transcripts := gaps.transcripts()):
        return
    found = np.zeros(gaps.shown[-1] + 1, dtype=np.float32)
    spans = ((gaps.shown[first], gaps.shown[end - 1] + 1) for first, end in transcripts)
    windows = (window for span in spans for window in _windows(*span))
    while some := list(islice(windows, _WINDOWS_A_BATCH)):
        starts, _, ends = np.array(some, dtype=np.int64).T.copy()
        rows = score_windows(Batch(starts, (ends - starts).astype(np.int32)))
        for row, (start, first, end) in zip(rows, some, strict=True):
            found[first:end] = row[first - start : end - start]
    for first, end in transcripts:
        own = found[gaps.shown[first + 1 : end]] + _READINESS
        scores[first + 1 : end] = _best_of_neighbours(own, gaps.spaces[first : end - 1] > 0)


def _best_of_neighbours(scores: np.ndarray, is_spaced: np.ndarray) -> np.ndarray:
    """Two likely gaps in a row are rivals for one boundary. None lies inside a written word."""
    if is_spaced.mean() > 0.5:
        scores = np.where(is_spaced, scores, -CERTAIN)
    padded = np.pad(scores, 1, constant_values=-CERTAIN)
    is_beaten = (scores <= padded[:-2]) | (scores < padded[2:])
    return np.where(is_beaten, np.minimum(scores, 0) - 1, scores)


def _windows(start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Each window's start, the word from which it overrules the one before it, and its end."""
    yield start, start, min(start + LONGEST_WINDOW, end)
    step = LONGEST_WINDOW - 2 * _MARGIN
    for first in range(start + step, end - 2 * _MARGIN, step):
        yield first, first + _MARGIN, min(first + LONGEST_WINDOW, end)
