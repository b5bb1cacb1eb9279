"""A second-order scorer: any first-order scorer, plus a score for adjacent siblings."""

import numpy as np
import torch
from torch import nn

from .scorers import Arcs
from .tanh_rows import tanh_rows

_ROLES = 4  # A head of left dependents, a head of right ones, the sibling, the dependent.


class SiblingScorer(nn.Module):
    """Kuncoro et al.'s (2016) Eq. 6 on three words: s(h, s, m) = v . tanh(W [x_h; x_s; x_m] + b).

    The factorisation is McDonald and Pereira's (2006). The head's part of W depends on the side.
    """

    def __init__(self, input_width: int, *, arcs: nn.Module, width: int) -> None:
        super().__init__()
        self.arcs = arcs
        self.roles = nn.Linear(input_width, _ROLES * width)
        # From zero, so that training starts as a first-order model's does.
        self.v = nn.Parameter(torch.zeros(width))

    def forward(self, states: torch.Tensor, dropout: float = 0.0) -> torch.Tensor:
        """The first-order part, as [B, dependent, head]."""
        return self.arcs(states, dropout)

    def score_arcs(self, states: torch.Tensor, arcs: Arcs, dropout: float = 0.0) -> torch.Tensor:
        return self.arcs.score_arcs(states, arcs, dropout)  # type: ignore[operator]

    def score_triples(self, roles: torch.Tensor, triples: np.ndarray) -> torch.Tensor:
        """Score int32 [T, 4] rows of (sentence, head, sibling, dependent), as [T].

        `roles` is `self.roles(states)`, which a caller with several lists works out once.
        """
        sentence, head, sibling, dependent = triples.T
        first = sentence * roles.shape[1]
        rows = np.empty((len(triples), 3), dtype=np.int32)
        rows[:, 0] = (first + head) * _ROLES + (dependent > head)
        rows[:, 1] = (first + sibling) * _ROLES + 2
        rows[:, 2] = (first + dependent) * _ROLES + 3
        table = roles.reshape(-1, len(self.v))
        return tanh_rows(table, self.v, torch.as_tensor(rows, device=roles.device))
