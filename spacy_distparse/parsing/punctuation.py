"""Giving punctuation the best head that UD's rules allow, in trees whose arcs may cross."""

import numpy as np

from ..model.inputs import Batch
from .crossing_marks import crossing_marks


def uncross_marks(scores: np.ndarray, trees: np.ndarray, batch: Batch, is_mark: np.ndarray) -> bool:
    """Move each mark in `is_mark` [words] that crosses an arc, and say whether there was one.

    `trees` [B, N + 1] change in place. So do `scores` [B, N + 1, N + 1], where the heads that a
    mark passes over become -inf, so that confidence and the k best trees agree with the result.
    """
    firsts = np.cumsum(batch.lengths) - batch.lengths
    words, numbered = np.arange(len(is_mark)), trees[batch.is_word]
    heads = np.where(numbered, np.repeat(firsts - 1, batch.lengths) + numbered, words)
    starts = np.isin(words, firsts)
    crossing = np.flatnonzero(crossing_marks(heads, starts, is_mark))
    for row in np.unique(firsts.searchsorted(crossing, "right") - 1).tolist():
        own = slice(firsts[row], firsts[row] + batch.lengths[row])
        tree, size = heads[own] - own.start, batch.lengths[row]
        for _ in range(2):  # A mark may have crossed only another that has moved since.
            for mark in np.flatnonzero(crossing_marks(tree, starts[own], is_mark[own])).tolist():
                _move(tree, starts[own], mark, scores[row, mark + 1, 1 : size + 1])
                trees[row, mark + 1] = tree[mark] + 1
    return bool(len(crossing))


def _move(tree: np.ndarray, starts: np.ndarray, mark: int, scores: np.ndarray) -> None:
    """`scores` [words] are those of the mark's heads. A mark with dependents stays."""
    old, only = tree[mark], np.arange(len(tree)) == mark
    if mark in tree:
        return
    ranked = np.argsort(-scores, kind="stable")
    for rank, head in enumerate(ranked[: np.isfinite(scores).sum()].tolist()):
        tree[mark] = head
        if head != mark and not crossing_marks(tree, starts, only).any():
            scores[ranked[:rank]] = -np.inf
            return
    tree[mark] = old
