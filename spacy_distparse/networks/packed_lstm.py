"""A BiLSTM layer for training on a CPU, over sentences of any lengths and without padding.

torch's LSTM is fast only on a padded batch, which needs sentences of like length. Running text
does not have them.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from .lstm_kernels import Cells

_ROWS_A_SHAPE = 256


class Packing:
    """One row for each place in each sequence: first all the places 0, then the places 1, ...

    `lengths` is int [sequences], longest first.
    """

    def __init__(self, lengths: np.ndarray) -> None:
        self.places, self.sequences = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        self.counts: list[int] = np.bincount(self.places).tolist()
        self.starts = np.cumsum([0, *self.counts])
        none = len(self.places)
        has_next = self.places + 1 < lengths[self.sequences]
        self.following = (
            np.where(has_next, self.starts[self.places + 1] + self.sequences, none),
            np.where(self.places > 0, self.starts[self.places - 1] + self.sequences, none),
        )

    def steps(self, backwards: bool, *tables: Tensor) -> list[tuple]:
        """For each place in a direction's order: its first row, its end, and those of `tables`."""
        bounds = self.starts.tolist()
        blocks = (table.split(self.counts) for table in tables)
        steps = list(zip(bounds[:-1], bounds[1:], *blocks, strict=True))
        return steps[::-1] if backwards else steps


def bilstm_layer(inputs: Tensor, packing: Packing, forwards: nn.LSTM, backwards: nn.LSTM) -> Tensor:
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
        gates, width = gates.detach(), weights.shape[2]
        hidden = gates.new_empty(len(gates), 2 * width)
        incoming = gates.new_zeros(2, len(gates) + 1, width)
        ctx.cells = []
        sides = zip(gates.chunk(2, 1), hidden.chunk(2, 1), strict=True)
        for side, (own, states) in enumerate(sides):
            cells = Cells(own.numpy(), packing.following[side])
            arrays = biases[side].detach().numpy(), incoming[side].numpy(), states.numpy()
            weight = weights[side].T.contiguous()
            for start, end, products, before in packing.steps(side == 1, own, incoming[side, :-1]):
                products.addmm_(before, weight)
                cells.forward(start, end, *arrays)
            ctx.cells.append(cells)
        ctx.saved = gates, weights.detach(), incoming, packing
        return hidden

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_hidden: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        gates, weights, incoming, packing = ctx.saved
        del ctx.saved  # The activations are used up.
        d_weights, d_biases = torch.empty_like(weights), weights.new_zeros(weights.shape[:2])
        d_incoming = torch.empty_like(incoming[0])
        d_incoming[-1] = 0
        sides = zip(ctx.cells, gates.chunk(2, 1), d_hidden.contiguous().chunk(2, 1), strict=True)
        for side, (cells, own, d_states) in enumerate(sides):
            arrays = d_biases[side].numpy(), d_incoming.numpy(), d_states.numpy()
            weight = weights[side]
            for start, end, d_products, d_before in packing.steps(side == 0, own, d_incoming[:-1]):
                cells.backward(start, end, *arrays)
                torch.mm(d_products, weight, out=d_before)
            torch.mm(own.T, incoming[side, :-1], out=d_weights[side])
        return gates, d_weights, d_biases, None
