"""The loss on one batch's arcs, with or without an arc filter, in first or second order."""

from collections.abc import Callable

import numpy as np
import torch

from ...errors import DistparseError
from ...losses.arcs import ArcBatch, structured_hinge
from ...losses.costs import Cost, hamming_cost
from ...losses.siblings import sibling_hinge
from ...model.inputs import Batch
from ...networks.scorers import score_allowed
from ...networks.siblings import SiblingScorer
from ...parsing.arc_search import checked_triple_counts
from ...parsing.word_filter import word_arcs
from ...trees.constraints import Constraints
from ...trees.decoders import Decoder
from ...trees.siblings import sibling_triples

ArcLoss = Callable[[ArcBatch], torch.Tensor]


def training_mask(
    allowed: np.ndarray, gold: np.ndarray, batch: Batch, decoder: Decoder
) -> np.ndarray:
    """`allowed` [B, N + 1, N + 1], widened to hold the `gold` arcs [B, N + 1] and some tree."""
    every, columns = word_arcs(batch), np.arange(gold.shape[1])
    # An unknown head could be any word, and so none of its arcs may be filtered.
    allowed = every & (allowed | (gold[:, :, None] == columns) | (gold[:, :, None] < 0))
    # A gold tree with crossing arcs may leave a projective decoder nothing to find.
    flat = np.zeros(allowed.shape, dtype=np.float32)
    nearest = decoder(flat, batch.lengths, Constraints(filtered=~allowed))
    return allowed | (every & (nearest[:, :, None] == columns))


def hinge_cost(arc_loss: ArcLoss) -> Cost:
    """The cost of a structured hinge, which is the only loss for a second-order scorer."""
    if getattr(arc_loss, "func", arc_loss) is not structured_hinge:
        raise DistparseError(
            'A second-order scorer trains only with the loss "distparse.StructuredHinge.v1", '
            "under either cost. See configs/second_order.cfg."
        )
    return getattr(arc_loss, "keywords", {}).get("cost", hamming_cost)


def batch_arc_loss(
    scorer: torch.nn.Module,
    states: torch.Tensor,
    batch: Batch,
    gold: torch.Tensor,
    votes: torch.Tensor | None,
    allowed: np.ndarray | None,
    *,
    arc_loss: ArcLoss,
    decoder: Decoder,
    dropout: float,
) -> torch.Tensor:
    """Score the arcs in `allowed` (None for all) and take their loss. Shapes are `ArcBatch`'s."""
    if allowed is None:
        impossible = torch.as_tensor(~batch.possible_arcs, device=states.device)
        scores = scorer(states, dropout).masked_fill(impossible, -torch.inf)
    else:
        allowed = training_mask(allowed, gold.cpu().numpy(), batch, decoder)
        scores = score_allowed(scorer, states, allowed, dropout)
    arcs = ArcBatch(scores, batch.lengths, gold, votes, decoder)
    if not isinstance(scorer, SiblingScorer):
        return arc_loss(arcs)
    cost = hinge_cost(arc_loss)
    checked_triple_counts(allowed, batch.lengths)
    triples = sibling_triples(allowed, batch.lengths)
    return sibling_hinge(arcs, triples, scorer.score_triples(scorer.roles(states), triples), cost)
