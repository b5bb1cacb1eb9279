"""The best projective tree when adjacent siblings are scored too (McDonald and Pereira 2006).

A triple is a row (sentence, head, sibling, dependent): two dependents on the same side of one
head with no other between them, the sibling being the nearer. The nearest dependent on a side
has no triple, since a score for that could be part of the arc's. Scores, lengths and heads are
as in `decoders`.
"""

import numpy as np

from spacy_distparse.trees import _siblings
from spacy_distparse.trees.constraints import Constraints, NoTreeError, kernel_arrays


def _checked(
    allowed: np.ndarray | None, lengths: np.ndarray
) -> tuple[np.ndarray | None, np.ndarray]:
    lengths = np.ascontiguousarray(lengths, dtype=np.int32)
    if lengths.min(initial=0) < 0:
        raise ValueError(f"Lengths cannot be negative: {lengths}.")
    if allowed is None:
        return None, lengths
    if len(allowed) != len(lengths) or min(allowed.shape[1:]) <= lengths.max(initial=0):
        raise ValueError(f"A mask of shape {allowed.shape} does not fit the lengths {lengths}.")
    return np.ascontiguousarray(allowed, dtype=bool).view(np.uint8), lengths


def count_triples(allowed: np.ndarray | None, lengths: np.ndarray) -> np.ndarray:
    """How many rows `sibling_triples` would give each sentence, int64 [B], in quadratic time."""
    return _siblings.list_triples(*_checked(allowed, lengths), None)


def sibling_triples(allowed: np.ndarray | None, lengths: np.ndarray) -> np.ndarray:
    """int32 [T, 4]: the triples whose two arcs are both in `allowed`, bool [B, N+1, N+1].

    None allows every arc. The triples of one sentence, and within it of one arc, are adjacent.
    """
    allowed, lengths = _checked(allowed, lengths)
    total = _siblings.list_triples(allowed, lengths, None).sum()
    triples = np.empty((total, 4), dtype=np.int32)
    _siblings.list_triples(allowed, lengths, triples)
    return triples


def sibling_eisner(
    scores: np.ndarray,
    lengths: np.ndarray,
    triples: np.ndarray,
    triple_scores: np.ndarray,
    constraints: Constraints | None = None,
) -> np.ndarray:
    """The heads of the best trees with one root, or `NoTreeError`.

    `triples` [T, 4] is in sentence order, and `triple_scores` is [T]. A tree may use only
    listed triples.
    """
    scores, lengths, penalties = kernel_arrays(scores, lengths, constraints)
    triples = np.ascontiguousarray(triples, dtype=np.int32)
    triple_scores = np.ascontiguousarray(triple_scores, dtype=np.float32)
    if triples.shape != (*triple_scores.shape, 4):
        raise ValueError(f"Triples {triples.shape} and scores {triple_scores.shape} do not match.")
    heads = np.zeros(scores.shape[:2], dtype=np.int32)
    failed = _siblings.decode(scores, lengths, penalties, triples, triple_scores, heads)
    if failed >= 0:
        raise NoTreeError(failed)
    if constraints is not None:
        constraints.check_spans(heads)
    return heads


def used_triples(triples: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """bool [T]: which of `triples` [T, 4] occur in the trees `heads` [B, N+1]."""
    # Sorting by head puts a head's dependents side by side, in the order of the sentence.
    order = np.argsort(heads, axis=1, kind="stable")
    sorted_heads = np.take_along_axis(heads, order, axis=1)
    rows, places = np.nonzero(sorted_heads[:, :-1] == sorted_heads[:, 1:])
    next_dependent = np.zeros_like(heads)
    next_dependent[rows, order[rows, places]] = order[rows, places + 1]
    sentence, head, sibling, dependent = triples.T
    left, right = np.minimum(sibling, dependent), np.maximum(sibling, dependent)
    return (heads[sentence, left] == head) & (next_dependent[sentence, left] == right)
