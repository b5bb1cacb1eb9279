"""Training with 16-bit products, on hardware where they are faster than float32."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from . import int16

_FEWEST_ROWS = 200  # With fewer, rounding the weights takes longer than it saves.
_IN_INT16 = ContextVar("distparse_int16", default=False)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies it. Emulated, it is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _suits_int16(device: torch.device) -> bool:
    """The kernels need AVX2. They run on one thread, so they are left out where torch has more."""
    return device.type == "cpu" and int16.supported() and torch.get_num_threads() == 1


@contextmanager
def int16_products(device: torch.device, wanted: bool) -> Iterator[None]:
    """A context in which layers multiply 16-bit integers, if `wanted` and the device suits."""
    is_new = not _IN_INT16.get()
    token = _IN_INT16.set(wanted and _suits_int16(device))
    try:
        with _Int16Layers() if is_new and _IN_INT16.get() else nullcontext():
            yield
    finally:
        _IN_INT16.reset(token)


@contextmanager
def narrow_products(device: torch.device, wanted: bool, *, is_lstm: bool = False) -> Iterator[None]:
    """For an encoder: bfloat16 where the hardware has it, and otherwise `int16_products`.

    For an LSTM's small products, int16 also beats the bfloat16 of a CPU without AMX.
    """
    prefers_int16 = is_lstm and _suits_int16(device) and not torch.cpu._is_amx_tile_supported()
    in_bfloat16 = wanted and has_bfloat16(device) and not prefers_int16
    with (
        int16_products(device, wanted and not in_bfloat16),
        torch.autocast(device.type, torch.bfloat16, enabled=in_bfloat16),
    ):
        yield


class _FloatFactor:
    """What `int16.RightFactor` does, without rounding."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix = torch.from_numpy(matrix)

    def multiply(self, left: np.ndarray, out: np.ndarray, adds: bool = False) -> None:
        torch.from_numpy(out).addmm_(torch.from_numpy(left), self.matrix, beta=adds)


def right_factor() -> Callable[[np.ndarray], Any]:
    """The class that multiplies by a matrix at the precision of the current context."""
    return int16.RightFactor if _IN_INT16.get() else _FloatFactor


def _product(left: Tensor, right: Tensor) -> Tensor:
    out = left.new_empty(len(left), right.shape[1])
    int16.RightFactor(right.detach().numpy()).multiply(left.detach().numpy(), out.numpy())
    return out


def rough_product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right` in float32, to two or three digits and without a gradient."""
    if _suits_int16(left.device):
        return _product(left, right)
    if has_bfloat16(left.device):
        return (left.bfloat16() @ right.bfloat16()).float()
    return left @ right


class _Int16Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(rows, weight)
        out = _product(rows, weight.T)
        return out if bias is None else out.add_(bias)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        rows, weight = ctx.saved_tensors
        gradient, needed = gradient.contiguous(), ctx.needs_input_grad
        return (
            _product(gradient, weight) if needed[0] else None,
            _product(gradient.T, rows) if needed[1] else None,
            gradient.sum(0) if needed[2] else None,
        )


class _Int16Layers(TorchFunctionMode):
    """Takes over the linear layers of any module."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.nn.functional.linear and not kwargs and _IN_INT16.get():
            inputs, weight = args[:2]
            bias = args[2] if len(args) > 2 else None
            if inputs.numel() >= _FEWEST_ROWS * inputs.shape[-1] and weight.dtype == torch.float32:
                rows = inputs.flatten(0, -2).contiguous()
                out = _Int16Linear.apply(rows, weight.contiguous(), bias)
                return out.unflatten(0, inputs.shape[:-1])
        return func(*args, **kwargs or {})
