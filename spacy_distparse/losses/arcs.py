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


def _as_array(table: Tensor) -> np.ndarray:
    return table.detach().float().cpu().numpy()


def _best_trees(batch: ArcBatch, scores: Tensor, constraints: Constraints | None = None) -> Tensor:
    heads = batch.decoder(_as_array(scores), batch.lengths, constraints)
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
