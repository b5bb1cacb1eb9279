"""Losses on a batch of arc scores. Each is a scalar, summed over the batch.

Unknown gold heads are allowed everywhere. The per-word losses skip them, and the losses over
whole trees leave them to the model.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from spacy_distparse.losses.costs import Cost, hamming_cost
from spacy_distparse.trees.constraints import Constraints, rival_arcs
from spacy_distparse.trees.decoders import Decoder
from spacy_distparse.trees.marginals import TreeSums, tree_sums


@dataclass
class ArcBatch:
    """What a loss sees.

    scores: [B, N+1, N+1], -inf on padding columns and the diagonal. Row 0 and padding rows may
        hold anything.
    lengths: int32 [B], words without the root.
    gold: long [B, N+1], -1 for the root's slot, padding and unknown heads.
    votes: [B, N+1, N+1], an ensemble's or teacher's share for each arc.
    """

    scores: Tensor
    lengths: np.ndarray
    gold: Tensor
    votes: Tensor | None
    decoder: Decoder

    @property
    def is_word(self) -> Tensor:
        """bool [B, N+1], False for the root's slot and padding."""
        positions = np.arange(self.gold.shape[1])
        is_word = (positions > 0) & (positions <= self.lengths[:, None])
        return torch.as_tensor(is_word, device=self.gold.device)

    def along(self, table: Tensor, heads: Tensor) -> Tensor:
        """Sum `table` [B, N+1, N+1] over the arcs of each tree in `heads` [B, N+1]."""
        chosen = table.gather(2, heads.clamp(min=0)[..., None]).squeeze(2)
        return torch.where(self.is_word, chosen, 0.0).sum(dim=1)


def as_array(table: Tensor) -> np.ndarray:
    return table.detach().float().cpu().numpy()


def _best_trees(batch: ArcBatch, scores: Tensor, constraints: Constraints | None = None) -> Tensor:
    heads = batch.decoder(as_array(scores), batch.lengths, constraints)
    return torch.as_tensor(heads, dtype=torch.long, device=scores.device)


def near_gold(gold: Tensor) -> Constraints:
    """Allow the trees that keep the most gold arcs: all of them, unless the decoder cannot."""
    return Constraints(filtered=rival_arcs(gold.cpu().numpy()))


def cross_entropy(batch: ArcBatch) -> Tensor:
    """The negative log probability of each gold head, under a softmax over the word's heads."""
    known = batch.gold >= 0
    return torch.nn.functional.cross_entropy(
        batch.scores[known].float(), batch.gold[known], reduction="sum"
    )


def soft_cross_entropy(batch: ArcBatch) -> Tensor:
    """Cross-entropy against each word's votes, or against its gold head where it has none.

    Votes are renormalised over the heads that the scores allow.
    """
    if batch.votes is None:
        return cross_entropy(batch)
    is_word = batch.is_word
    scores, gold = batch.scores[is_word].float(), batch.gold[is_word]
    votes = batch.votes[is_word].masked_fill(scores.isneginf(), 0.0)
    total = votes.sum(dim=1, keepdim=True)
    is_gold = gold[:, None] == torch.arange(scores.shape[1], device=gold.device)
    targets = torch.where(total > 0, votes / total, is_gold.float())
    return -(targets * scores.log_softmax(dim=1).masked_fill(targets == 0, 0.0)).sum()


def structured_hinge(batch: ArcBatch, cost: Cost = hamming_cost) -> Tensor:
    """Eq. 3: how far the best tree by score plus cost is ahead of the gold tree."""
    augmented = batch.scores + cost(batch.gold, batch.votes)
    gold = batch.gold
    if (batch.is_word & (gold < 0)).any():
        gold = torch.where(gold >= 0, gold, _best_trees(batch, batch.scores, near_gold(gold)))
    lead = batch.along(augmented, _best_trees(batch, augmented)) - batch.along(batch.scores, gold)
    # A gold tree with crossing arcs can outscore everything that a projective decoder finds.
    return lead.relu().sum()


def softmax_margin(batch: ArcBatch, cost: Cost = hamming_cost) -> Tensor:
    """Footnote 6: the hinge with a log-sum over all trees in place of its maximum.

    The gold term is a log-sum too, over the trees nearest to the annotation. That is the gold
    tree alone unless heads are missing, or it is not in the decoder's family.
    """
    augmented = batch.scores + cost(batch.gold, batch.votes)
    everything = _sums(batch, as_array(augmented))
    annotated = _sums(batch, as_array(batch.scores), near_gold(batch.gold))
    return _with_gradient(
        batch.scores,
        (everything.log_partition - annotated.log_partition).sum(),
        everything.marginals - annotated.marginals,
    )


def minimum_risk(batch: ArcBatch, cost: Cost = hamming_cost) -> Tensor:
    """Footnote 6: the expected cost of a tree drawn from the model."""
    scores = as_array(batch.scores).astype(np.float64)
    costs = as_array(cost(batch.gold, batch.votes)).astype(np.float64)
    # The gradient is each arc's covariance with the cost, which is also how its marginal moves
    # as cost is added to the scores. In float64 a central difference gives that to about 1e-8.
    step = 1e-4
    above = _sums(batch, scores + step * costs).marginals
    below = _sums(batch, scores - step * costs).marginals
    risk = ((above + below) / 2 * costs).sum()
    return _with_gradient(batch.scores, risk, (above - below) / (2 * step))


def _sums(batch: ArcBatch, scores: np.ndarray, constraints: Constraints | None = None) -> TreeSums:
    return tree_sums(scores, batch.lengths, batch.decoder, constraints)


def _with_gradient(scores: Tensor, value: float, gradient: np.ndarray) -> Tensor:
    """A scalar that equals `value` and has `gradient` with respect to `scores`."""
    finite = torch.where(scores.isfinite(), scores, 0.0).float()
    slope = torch.as_tensor(gradient, dtype=torch.float32, device=scores.device)
    return ((finite - finite.detach()) * slope).sum() + float(value)
