"""What a tree must satisfy, and the form in which the compiled algorithms take it.

Every constraint but a forbidden arc becomes a penalty on arcs, and the algorithms look only at
the trees with the lowest total. A span has at least one word headed outside it in any tree, so
a penalty on each arc that enters it leaves exactly one wherever that is possible.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_distparse.errors import DistparseError


class NoTreeError(DistparseError):
    """Row `sentence` of a batch has no allowed tree. `span` is a span that could not be kept."""

    def __init__(self, sentence: int, span: tuple[int, int] | None = None) -> None:
        super().__init__(sentence, span)
        self.sentence = sentence
        self.span = span

    def __str__(self) -> str:
        if self.span is None:
            return (
                f"Sentence {self.sentence} of the batch has no tree with one root: too many of "
                "its arcs are forbidden, or their scores are NaN."
            )
        return (
            f"Sentence {self.sentence} of the batch has no tree in which exactly one of the "
            f"words {self.span[0]} to {self.span[1]} is headed outside them."
        )


@dataclass(frozen=True, eq=False)
class Constraints:
    """Limits on the trees of a batch.

    forbidden: bool [B, N+1, N+1], True at [sentence, dependent, head] for arcs never to use.
    filtered: the same shape, True for arcs of which a tree has as few as possible.
    spans: for each sentence, (first, last) pairs in CoNLL-U numbering, both included. Exactly
        one word of each span has its head outside the span.
    """

    forbidden: np.ndarray | None = None
    filtered: np.ndarray | None = None
    spans: Sequence[Sequence[tuple[int, int]]] | None = None

    def row(self, sentence: int, length: int) -> "Constraints":
        """The constraints of one sentence, as a batch of one without padding."""
        part = np.s_[sentence : sentence + 1, : length + 1, : length + 1]
        return Constraints(
            None if self.forbidden is None else self.forbidden[part],
            None if self.filtered is None else self.filtered[part],
            None if self.spans is None else [self.spans[sentence]],
        )

    def penalties(self, lengths: np.ndarray, size: int) -> np.ndarray | None:
        """int32 [B, size, size], or None if nothing is penalised."""
        if self.filtered is None and not any(self.spans or ()):
            return None
        penalties = np.zeros((len(lengths), size, size), dtype=np.int32)
        if self.filtered is not None:
            penalties += self.filtered
        for row, spans in enumerate(self.spans or ()):
            # Entering a span once too often is worse than filtering every arc of the tree.
            step = int(lengths[row]) + 1
            for first, last in set(spans):
                if not 1 <= first <= last < step:
                    raise ValueError(f"The span {first}-{last} is not within words 1-{step - 1}.")
                penalties[row, first : last + 1, :first] += step
                penalties[row, first : last + 1, last + 1 :] += step
        return penalties

    def check_spans(self, heads: np.ndarray) -> None:
        """Raise if the least penalised trees, `heads` [B, N+1], still break a span."""
        for row, spans in enumerate(self.spans or ()):
            for first, last in spans:
                inside = heads[row, first : last + 1]
                if np.count_nonzero((inside < first) | (inside > last)) != 1:
                    raise NoTreeError(row, (first, last))


def kernel_arrays(
    scores: np.ndarray,
    lengths: np.ndarray,
    constraints: Constraints | None,
    dtype: type = np.float32,
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """Scores, lengths and penalties with the layout that compiled code takes on trust."""
    scores = np.ascontiguousarray(scores, dtype=dtype)
    lengths = np.ascontiguousarray(lengths, dtype=np.int32)
    if scores.ndim != 3 or not 0 < scores.shape[1] == scores.shape[2]:
        raise ValueError(f"Scores must have the shape [B, N+1, N+1], not {scores.shape}.")
    size = scores.shape[1]
    if lengths.shape != scores.shape[:1] or not ((lengths >= 0) & (lengths < size)).all():
        raise ValueError(f"Expected {len(scores)} lengths from 0 to {size - 1}, got {lengths}.")
    if constraints is None:
        return scores, lengths, None
    for mask in (constraints.forbidden, constraints.filtered):
        if mask is not None and mask.shape != scores.shape:
            raise ValueError(f"A mask has the shape {mask.shape}, the scores {scores.shape}.")
    if constraints.spans is not None and len(constraints.spans) != len(scores):
        raise ValueError(f"Expected {len(scores)} lists of spans, got {len(constraints.spans)}.")
    if constraints.forbidden is not None:
        scores = scores.copy()
        scores[constraints.forbidden] = -np.inf
    return scores, lengths, constraints.penalties(lengths, size)


def rival_arcs(heads: np.ndarray) -> np.ndarray:
    """The arcs that contradict `heads` [B, N+1] (-1 where free), as bool [B, N+1, N+1]."""
    given = heads[:, :, None]
    return (given >= 0) & (given != np.arange(heads.shape[1]))
