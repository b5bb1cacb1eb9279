"""A BiLSTM layer for training on a CPU, over sentences of any lengths and without padding.

torch's LSTM is fast only on a padded batch, which needs sentences of like length. Running text
does not have them.
"""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from .lstm_kernels import Cells
from .precision import right_factor

_ROWS_A_SHAPE = 256


class Packing:
    """One row for each place in each sequence: first all the places 0, then the places 1, ...

    `lengths` is int [sequences], longest first.
    """

    def __init__(self, lengths: np.ndarray) -> None:
        self.places, self.sequences = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        self.starts = np.append(0, np.bincount(self.places).cumsum())
        none = len(self.places)
        has_next = self.places + 1 < lengths[self.sequences]
        self.following = (
            np.where(has_next, self.starts[self.places + 1] + self.sequences, none),
            np.where(self.places > 0, self.starts[self.places - 1] + self.sequences, none),
        )

    def steps(self, backwards: bool) -> list[tuple[int, int]]:
        """The first row and the end of each place, in a direction's order."""
        return list(pairwise(self.starts.tolist()))[:: -1 if backwards else 1]


def bilstm_layer(
    inputs: Tensor, packing: Packing, forwards: nn.Module, backwards: nn.Module
) -> Tensor:
    """What the two LSTMs make of `inputs` [rows, input width], as [rows, 2 * width]."""
    pair: Any = forwards, backwards
    rows = len(inputs)
    weight = torch.cat([lstm.weight_ih_l0 for lstm in pair])
    if torch.is_autocast_enabled("cpu"):
        # oneDNN compiles a bfloat16 product anew for each shape.
        inputs = nn.functional.pad(inputs, (0, 0, 0, -rows % _ROWS_A_SHAPE))
        gates = nn.functional.linear(inputs, weight)[:rows].float()
    else:
        gates = nn.functional.linear(inputs, weight)
    recurrent = torch.stack([lstm.weight_hh_l0 for lstm in pair])
    biases = torch.stack([lstm.bias_ih_l0 + lstm.bias_hh_l0 for lstm in pair])
    with torch.autocast("cpu", enabled=False):
        return _Recurrence.apply(gates, recurrent, biases, packing)


class _Recurrence(torch.autograd.Function):
    """Both directions. It works in the memory of `gates` [rows, 2 * 4 * width]."""

    @staticmethod
    def forward(
        ctx: Any, gates: Tensor, weights: Tensor, biases: Tensor, packing: Packing
    ) -> Tensor:
        rows, width = len(gates), weights.shape[2]
        sides = np.hsplit(gates.detach().numpy(), 2)
        hidden = np.empty((rows, 2 * width), dtype=np.float32)
        incoming = np.zeros((2, rows + 1, width), dtype=np.float32)
        cells = [*map(Cells, sides, packing.following)]
        factor, matrices = right_factor(), weights.detach().numpy()
        for side, states in enumerate(np.hsplit(hidden, 2)):
            own, before, bias = sides[side], incoming[side], biases[side].detach().numpy()
            weight = factor(matrices[side].T)
            for start, end in packing.steps(backwards=side == 1):
                weight.multiply(before[start:end], own[start:end], adds=True)
                cells[side].forward(start, end, bias, before, states)
        ctx.saved = gates.detach(), matrices, incoming, cells, packing, factor
        return torch.from_numpy(hidden)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_hidden: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        gates, matrices, incoming, cells, packing, factor = ctx.saved
        del ctx.saved  # The activations are used up.
        d_weights, d_biases = np.empty_like(matrices), np.zeros_like(matrices[:, :, 0], order="C")
        d_before = np.zeros_like(incoming[0])
        sides = np.hsplit(gates.numpy(), 2)
        for side, d_states in enumerate(np.hsplit(d_hidden.contiguous().numpy(), 2)):
            own, weight, d_bias = sides[side], factor(matrices[side]), d_biases[side]
            for start, end in packing.steps(backwards=side == 0):
                cells[side].backward(start, end, d_bias, d_before, d_states)
                weight.multiply(own[start:end], d_before[start:end])
            factor(incoming[side, :-1]).multiply(own.T, d_weights[side])
        return gates, torch.from_numpy(d_weights), torch.from_numpy(d_biases), None
