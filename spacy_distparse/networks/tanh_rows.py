"""v . tanh(a sum of rows), for a long list of arcs or sibling triples."""

from typing import Any

import torch
from torch.nn import functional

CELLS_IN_CACHE = 1 << 16


def _hidden(table: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    return functional.embedding_bag(rows, table, mode="sum").tanh_()


class _TanhRows(torch.autograd.Function):
    """Keeps no hidden layer. Under a hinge loss nearly every item has a zero gradient, so the
    backward pass works out again the few that it needs."""

    @staticmethod
    def forward(ctx: Any, table: torch.Tensor, v: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        ctx.save_for_backward(table, v, rows)
        table = table.detach()
        scores = table.new_empty(len(rows))
        step = max(CELLS_IN_CACHE // len(v), 1) if table.is_cpu else 1 << 18
        for start in range(0, len(rows), step):
            torch.mv(
                _hidden(table, rows[start : start + step]), v, out=scores[start : start + step]
            )
        return scores

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, None]:
        table, v, rows = ctx.saved_tensors
        needed = gradient.nonzero()[:, 0]
        rows, gradient = rows[needed], gradient[needed]
        hidden = _hidden(table.detach(), rows)
        inner = gradient[:, None] * v * (1 - hidden.square())
        table_gradient = torch.zeros_like(table)
        for column in rows.unbind(1):
            table_gradient.index_add_(0, column.long(), inner)
        return table_gradient, gradient @ hidden, None


def tanh_rows(table: torch.Tensor, v: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    """table: [R, width]. v: [width]. rows: int [count, parts], indices into `table` -> [count]."""
    return _TanhRows.apply(table.to(v.dtype), v, rows)
