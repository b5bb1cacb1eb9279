"""What it costs to give a word each head, after Kuncoro et al. (2016).

`gold` is long [B, N+1], with -1 for the root's slot, padding and unknown heads. `votes` is float
[B, N+1, N+1]: the ensemble's share for [sentence, dependent, head]. Costs have that shape too.
Every head is free for a word without a gold head.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from spacy_distparse.errors import DistparseError

Cost = Callable[[Tensor, Tensor | None], Tensor]


def hamming_cost(gold: Tensor, votes: Tensor | None = None) -> Tensor:
    """1 for every head but the gold one."""
    heads = torch.arange(gold.shape[1], device=gold.device)
    return ((gold[..., None] != heads) & (gold[..., None] >= 0)).float()


def distillation_cost(gold: Tensor, votes: Tensor | None, unvoted: str = "free") -> Tensor:
    """Eq. 5: how many more votes the gold head has than this one, or 0.

    A gold head without votes makes its whole row free, or with `unvoted="hamming"` cost 1.
    """
    if votes is None:
        raise DistparseError(
            "The distillation cost needs an ensemble's votes, and the training data has none. "
            "Give the corpus reader a votes file, or use the Hamming cost."
        )
    gold_share = votes.gather(2, gold.clamp(min=0)[..., None])
    costs = (gold_share - votes).clamp(min=0) * (gold[..., None] >= 0)
    return torch.where(gold_share > 0, costs, hamming_cost(gold)) if unvoted == "hamming" else costs
