"""The exact k best trees of one sentence, projective or not.

This is the ranking scheme of Camerini, Fratta and Maffioli (1980). A set of trees whose best
member is already listed waits in a queue under its second best. Listing that tree splits the
set on an arc in which the two differ, so that each is again the best of its half. A tree costs
at most four runs of the decoder.
"""

import heapq
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spacy_distparse.trees import _edmonds, _eisner
from spacy_distparse.trees.constraints import Constraints, kernel_arrays
from spacy_distparse.trees.decoders import Decoder
from spacy_distparse.trees.marginals import tree_sums


class RankedTree(NamedTuple):
    heads: np.ndarray  # int32 [n], CoNLL-U numbering
    probability: float


class _Choice(NamedTuple):
    word: int
    head: int
    required: bool


def kbest(
    scores: np.ndarray,
    k: int,
    decoder: Decoder,
    constraints: Constraints | None = None,
    *,
    temperature: float = 1.0,
) -> list[RankedTree]:
    """The `k` best distinct trees under `scores` [n+1, n+1], or all of them if there are fewer.

    `constraints` is for a batch of this one sentence. With filtered arcs, the allowed trees are
    those that use the fewest. A probability is among all allowed trees, at `temperature`.
    """
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")
    batch, lengths, penalties = kernel_arrays(
        scores[None], np.array([len(scores) - 1]), constraints
    )
    best = decoder(batch, lengths, constraints)[0]
    batch = np.minimum(batch, np.finfo(np.float32).max)
    trees = list(itertools.islice(_in_order(batch, penalties, decoder, best), k))
    totals = np.array([_along(batch[0], heads) for heads in trees]) / temperature
    sums = tree_sums(batch.astype(np.float64) / temperature, lengths, decoder, constraints)
    weights = np.exp(totals - totals.max())
    # The bounds matter only where scores so unlike in size are added that their sums round.
    whole = max(np.exp(min(sums.score[0] - totals.max() + sums.rest[0], 700.0)), weights.sum())
    return [
        RankedTree(heads[1:], float(weight / whole))
        for heads, weight in zip(trees, weights, strict=True)
    ]


def _along(table: np.ndarray, heads: np.ndarray) -> float:
    return float(table[np.arange(1, len(heads)), heads[1:]].sum(dtype=np.float64))


def _in_order(
    batch: np.ndarray,
    penalties: np.ndarray | None,
    decoder: Decoder,
    best: np.ndarray,
) -> Iterator[np.ndarray]:
    kernel = _eisner if decoder.projective else _edmonds
    lengths = np.array([len(best) - 1], dtype=np.int32)
    queue: list[tuple[float, int, tuple[_Choice, ...], np.ndarray, np.ndarray]] = []
    tickets = itertools.count()

    def enqueue(choices: tuple[_Choice, ...], listed: np.ndarray) -> None:
        scores = _restricted(batch, choices)
        second, doubtful = np.zeros((1, len(best)), dtype=np.int32), np.zeros(1, dtype=np.int32)
        kernel.decode(scores, lengths, penalties, second, doubtful)
        # If the decoder did not find the listed tree, it found one that ties with it.
        if np.array_equal(second[0], listed):
            word = doubtful[0]
            scores[0, word, listed[word]] = -np.inf
            if word == 0 or kernel.decode(scores, lengths, penalties, second, None) >= 0:
                return
        if penalties is None or _along(penalties[0], second[0]) == _along(penalties[0], best):
            rank = -_along(batch[0], second[0])
            heapq.heappush(queue, (rank, next(tickets), choices, listed, second[0]))

    yield best
    enqueue((), best)
    while queue:
        _, _, choices, listed, second = heapq.heappop(queue)
        yield second
        word = int(np.argmax(listed != second))
        enqueue((*choices, _Choice(word, listed[word], required=True)), listed)
        enqueue((*choices, _Choice(word, listed[word], required=False)), second)


def _restricted(batch: np.ndarray, choices: tuple[_Choice, ...]) -> np.ndarray:
    scores = batch.copy()
    for word, head, required in choices:
        if required:
            scores[0, word, :head] = scores[0, word, head + 1 :] = -np.inf
        else:
            scores[0, word, head] = -np.inf
    return scores
