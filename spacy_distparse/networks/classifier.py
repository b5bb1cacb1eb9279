"""A linear classifier over the parser's word summaries."""

from typing import Any

import numpy as np
import torch
from torch import nn

_HANDICAP = 2.0  # how far a new class's score starts below that of a known one


class WordClassifier(nn.Linear):
    """`description` holds the input `width` and the `classes`.

    It has a row for each class or, if classes are made of `values`, for each of those.
    """

    def __init__(self, description: dict[str, Any]) -> None:
        # A treebank may leave a column empty, and a layer needs a row.
        rows = description.get("values", description["classes"])
        super().__init__(description["width"], max(len(rows), 1))
        self.description = description


@torch.no_grad()
def grow(layer: nn.Linear, classes: int, *, from_zero: bool = False) -> None:
    """Add rows until there are so many. Each starts below the mean of the rest, so never wins.

    That can be so far below the best that learning it harms the layers before. `from_zero` starts
    it just below 0 instead, which suits a layer whose best scores are above that.
    """
    if (count := classes - layer.out_features) > 0:
        row, bias = (weights.mean(0) * (not from_zero) for weights in (layer.weight, layer.bias))
        layer.weight = nn.Parameter(torch.cat([layer.weight, row.expand(count, -1)]))
        layer.bias = nn.Parameter(torch.cat([layer.bias, (bias - _HANDICAP).expand(count)]))
        layer.out_features = classes


@torch.no_grad()
def start_near_rival(layer: nn.Linear, row: int, inputs: torch.Tensor, classes: np.ndarray) -> None:
    """Put a new class just below the one that its `inputs` [n, width] get now."""
    rival = layer(inputs[torch.as_tensor(classes == row)]).argmax(1).mode().values
    layer.weight[row], layer.bias[row] = layer.weight[rival].clone(), layer.bias[rival] - _HANDICAP
