"""Labels for arcs that are already chosen."""

import torch
from torch import nn

from .bilstm import drop_channels, drop_values
from .scorers import MAX_DISTANCE, distance_classes

_ACTIVATIONS = {"relu": torch.relu, "tanh": torch.tanh}


class Labeller(nn.Module):
    """One hidden layer over the dependent, its head and the arc's signed length."""

    def __init__(
        self,
        input_width: int,
        label_count: int,
        *,
        width: int,
        activation: str,
        distance: bool = True,
    ) -> None:
        super().__init__()
        self.activation = activation
        self.dependent = nn.Linear(input_width, width)
        self.head = nn.Linear(input_width, width, bias=False)
        self.distance = nn.Parameter(
            torch.zeros(2 * MAX_DISTANCE + 2, width), requires_grad=distance
        )
        self.output = nn.Linear(width, label_count)

    def forward(
        self, states: torch.Tensor, heads: torch.Tensor, dropout: float = 0.0
    ) -> torch.Tensor:
        """Score [B, N + 1, labels] from `states` [B, N + 1, width] and `heads` [B, N + 1]."""
        projected = self.head(states)
        places = torch.arange(states.shape[1], device=states.device)
        hidden = (
            self.dependent(states)
            + projected.gather(1, heads[:, :, None].expand_as(projected))
            + nn.functional.embedding(distance_classes(places, heads), self.distance)
        )
        return self.output(drop_channels(_ACTIVATIONS[self.activation](hidden), dropout))

    def score_rows(
        self, states: torch.Tensor, heads: torch.Tensor, distances: torch.Tensor, dropout: float
    ) -> torch.Tensor:
        """Score [rows, labels] from `states` [rows, width], whatever their sentences.

        `heads` [rows] are rows too, and `distances` [rows] the arcs' `distance_classes`.
        """
        hidden = (
            self.dependent(states)
            + self.head(states).index_select(0, heads)
            + self.distance.index_select(0, distances)
        )
        return self.output(drop_values(_ACTIVATIONS[self.activation](hidden), dropout))
