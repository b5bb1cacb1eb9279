"""First-order arc scorers. Each scores all arcs, or only a list of candidates."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from .bilstm import drop_channels
from .tanh_rows import tanh_rows

MAX_DISTANCE = 24
_CELLS_AT_ONCE = 1 << 17


class Arcs(NamedTuple):
    """Candidate arcs in a padded batch, each field long [count]."""

    sentences: torch.Tensor
    dependents: torch.Tensor
    heads: torch.Tensor


def distance_classes(dependents: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
    """0 for the root, else 1 + MAX_DISTANCE + the clipped offset from dependent to head."""
    offsets = (heads - dependents).clamp(-MAX_DISTANCE, MAX_DISTANCE)
    return torch.where(heads == 0, 0, offsets + MAX_DISTANCE + 1)


def rows_at(states: torch.Tensor, sentences: torch.Tensor, words: torch.Tensor) -> torch.Tensor:
    """Pick [count, width] out of [B, N + 1, width]."""
    return states.flatten(0, 1).index_select(0, sentences * states.shape[1] + words)


class BiaffineScorer(nn.Module):
    """Dozat and Manning's (2017) scorer, plus a bias for the arc's signed length."""

    def __init__(self, input_width: int, *, width: int) -> None:
        super().__init__()
        self.dependent = nn.Linear(input_width, width)
        self.head = nn.Linear(input_width, width)
        # Its bias is the biaffine form's term for the head alone.
        self.bilinear = nn.Linear(width, width)
        nn.init.zeros_(self.bilinear.weight)
        self.distance = nn.Parameter(torch.zeros(2 * MAX_DISTANCE + 2))

    def _project(self, states: torch.Tensor, dropout: float) -> tuple[torch.Tensor, torch.Tensor]:
        dependents = drop_channels(functional.relu(self.dependent(states)), dropout)
        heads = drop_channels(functional.relu(self.head(states)), dropout)
        return self.bilinear(dependents), heads

    def forward(self, states: torch.Tensor, dropout: float = 0.0) -> torch.Tensor:
        """Score `states` [B, N + 1, width] as [B, dependent, head]."""
        dependents, heads = self._project(states, dropout)
        places = torch.arange(states.shape[1], device=states.device)
        return dependents @ heads.mT + self.distance[distance_classes(places[:, None], places)]

    def score_arcs(self, states: torch.Tensor, arcs: Arcs, dropout: float = 0.0) -> torch.Tensor:
        """Score the candidates alone, as [count]."""
        dependents, heads = self._project(states, dropout)
        products = rows_at(dependents, arcs.sentences, arcs.dependents) * rows_at(
            heads, arcs.sentences, arcs.heads
        )
        return products.sum(1) + self.distance[distance_classes(arcs.dependents, arcs.heads)]


class TanhScorer(nn.Module):
    """Eq. 6 of Kuncoro et al. (2016): s(h, m) = v . tanh(W [x_h; x_m] + b)."""

    def __init__(self, input_width: int, *, width: int) -> None:
        super().__init__()
        self.dependent = nn.Linear(input_width, width)
        self.head = nn.Linear(input_width, width, bias=False)
        self.v = nn.Parameter(torch.randn(width) * width**-0.5)

    def forward(self, states: torch.Tensor, dropout: float = 0.0) -> torch.Tensor:
        """Score `states` [B, N + 1, width] as [B, dependent, head]."""
        dependents, heads = self.dependent(states), self.head(states)
        size, width = heads.shape[1:]
        # A few sentences at a time, or part of a long one, so that the hidden layer stays in cache.
        rows = max((_CELLS_AT_ONCE if states.is_cpu else 1 << 26) // (size * width), 1)
        sentences = max(rows // size, 1)
        scores = [
            ((block[:, :, None] + own_heads[:, None]).tanh_() @ self.v).flatten(0, 1)
            for group, own_heads in zip(
                dependents.split(sentences), heads.split(sentences), strict=True
            )
            for block in group.split(rows, dim=1)
        ]
        return torch.cat(scores).view(-1, size, size)

    def score_arcs(self, states: torch.Tensor, arcs: Arcs, dropout: float = 0.0) -> torch.Tensor:
        """Score the candidates alone, as [count]."""
        table = torch.cat([self.dependent(states), self.head(states)]).flatten(0, 1)
        first = arcs.sentences * states.shape[1]
        rows = torch.stack([first + arcs.dependents, first + arcs.heads + len(table) // 2], dim=1)
        return tanh_rows(table, self.v, rows)


def score_allowed(
    scorer: nn.Module, states: torch.Tensor, allowed: np.ndarray, dropout: float = 0.0
) -> torch.Tensor:
    """Score only the arcs in `allowed`, bool [B, dependent, head]. The others are -inf."""
    size = allowed.shape[1]
    cells = torch.as_tensor(np.flatnonzero(allowed), device=states.device)
    rows = cells // size
    sentences = rows // size
    arcs = Arcs(sentences, rows - sentences * size, cells - rows * size)
    scores = scorer.score_arcs(states, arcs, dropout)  # type: ignore[operator]
    return (
        scores.new_full((allowed.size,), -torch.inf)
        .index_copy_(0, cells, scores)
        .view(allowed.shape)
    )
