"""The structured hinge loss of a model that scores adjacent siblings as well as arcs."""

import numpy as np
import torch
from torch import Tensor

from spacy_distparse.losses.arcs import ArcBatch, as_array, near_gold
from spacy_distparse.losses.costs import Cost, hamming_cost
from spacy_distparse.trees.constraints import Constraints
from spacy_distparse.trees.siblings import sibling_eisner, used_triples


def sibling_hinge(
    batch: ArcBatch, triples: np.ndarray, triple_scores: Tensor, cost: Cost = hamming_cost
) -> Tensor:
    """Eq. 3 over second-order trees. `triples` [T, 4] must include the gold trees' triples."""
    device = batch.scores.device

    def best_trees(scores: Tensor, constraints: Constraints | None = None) -> Tensor:
        heads = sibling_eisner(
            as_array(scores), batch.lengths, triples, as_array(triple_scores), constraints
        )
        return torch.as_tensor(heads, dtype=torch.long, device=device)

    def tree_scores(scores: Tensor, heads: Tensor) -> Tensor:
        used = np.flatnonzero(used_triples(triples, heads.cpu().numpy()))
        sentences = torch.as_tensor(triples[used, 0], dtype=torch.long, device=device)
        totals = batch.along(scores, heads)
        return totals.index_add(0, sentences, triple_scores[used].to(totals.dtype))

    augmented = batch.scores + cost(batch.gold, batch.votes)
    gold = batch.gold
    if (batch.is_word & (gold < 0)).any():
        gold = torch.where(gold >= 0, gold, best_trees(batch.scores, near_gold(gold)))
    lead = tree_scores(augmented, best_trees(augmented)) - tree_scores(batch.scores, gold)
    return lead.relu().sum()
