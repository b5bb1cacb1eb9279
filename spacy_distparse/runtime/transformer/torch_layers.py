"""The 8-bit products inside the torch modules of any transformer."""

import torch
from torch import nn

from ...networks.adapters import merge_adapters
from ..kernels.instructions import best_instructions
from .linear import Rounded, suits_kernels


class QuantisedLinear(nn.Module):
    """For inference on the CPU. Each input row has its own scale, so batches do not matter."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        bias = None if layer.bias is None else layer.bias.detach().numpy()
        self._layer = Rounded.of(layer.weight.detach().numpy()).linear(bias, best_instructions())

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs = self._layer(inputs.flatten(0, -2).contiguous().numpy())
        return torch.from_numpy(outputs).unflatten(0, inputs.shape[:-1])


def quantise_linear_layers(module: nn.Module) -> None:
    """Replace the module's linear layers. It can then be neither trained nor saved."""
    merge_adapters(module)
    for name, layer in list(module.named_modules()):
        if isinstance(layer, nn.Linear) and suits_kernels(*layer.weight.shape):
            module.set_submodule(name, QuantisedLinear(layer))
