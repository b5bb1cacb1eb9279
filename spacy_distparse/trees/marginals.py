"""The distribution in which a tree's probability is proportional to exp(its arcs' scores).

It ranges over the trees that a decoder chooses among: one root, the decoder's family, and the
same constraints. Time is cubic in the sentence's length for both families.
"""

from typing import NamedTuple

import numpy as np

from spacy_distparse.trees import _sums
from spacy_distparse.trees.constraints import Constraints, NoTreeError, kernel_arrays
from spacy_distparse.trees.decoders import Decoder


class TreeSums(NamedTuple):
    """The log partition is in two parts, so that a huge score does not swallow a small rest."""

    score: np.ndarray  # float64 [B]
    rest: np.ndarray  # float64 [B]
    marginals: np.ndarray  # float64 [B, N+1, N+1], 0 in row 0 and the padding

    @property
    def log_partition(self) -> np.ndarray:
        return self.score + self.rest


def _centred(scores: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shift each word's best score to 0, which changes no tree's probability.

    Returns the new scores, float64 [B, N+1, N+1] with -inf for all that is not an allowed arc,
    and what each sentence's trees lost, [B].
    """
    positions = np.arange(scores.shape[1])
    inside = positions <= lengths[:, None]
    is_arc = inside[:, :, None] & inside[:, None, :] & (positions[:, None] != positions)
    is_arc[:, 0] = False
    largest = np.finfo(np.float32).max
    scores = np.where(is_arc & (scores > -np.inf), np.minimum(scores, largest), -np.inf)
    peaks = scores.max(axis=2, keepdims=True).astype(np.float64)
    peaks[np.isneginf(peaks)] = 0.0
    return scores - peaks, peaks.sum(axis=(1, 2))


def tree_sums(
    scores: np.ndarray,
    lengths: np.ndarray,
    decoder: Decoder,
    constraints: Constraints | None = None,
) -> TreeSums:
    """The log partition function, and the probability that the tree holds each arc.

    Projective trees use the inside-outside algorithm, others the matrix-tree theorem. Scores
    are as in `decoders`, but float64 keeps its precision.
    """
    if constraints is not None and any(constraints.spans or ()):
        decoder(scores, lengths, constraints)  # Raises if the spans cannot all be kept.
    scores, lengths, penalties = kernel_arrays(scores, lengths, constraints, np.float64)
    scores, shifts = _centred(scores, lengths)
    parts, marginals = np.zeros((len(scores), 2)), np.zeros(scores.shape)
    _sums.sum_trees(scores, lengths, penalties, decoder.projective, parts, marginals)
    if np.isneginf(parts[:, 0]).any():
        raise NoTreeError(int(parts[:, 0].argmin()))
    return TreeSums(parts[:, 0] + shifts, parts[:, 1], marginals.clip(0.0, 1.0))
