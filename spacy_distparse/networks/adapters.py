"""Low-rank adapters: a transformer learns beside weights that stay fixed (Hu et al. 2022)."""

import torch
from torch import Tensor, nn


class AdaptedLinear(nn.Module):
    """A linear layer whose weights are `weight + up @ down`. It starts as `layer`."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        self.down = nn.Parameter(torch.randn(rank, layer.in_features) / layer.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        fixed = nn.functional.linear(inputs, self.weight, self.bias)
        return fixed + inputs @ self.down.T @ self.up.T

    @torch.no_grad()
    def merged(self) -> nn.Linear:
        """A plain layer that computes the same."""
        layer = nn.Linear(1, 1)
        layer.out_features, layer.in_features = self.weight.shape
        layer.weight = nn.Parameter(self.weight + self.up @ self.down)
        layer.register_parameter("bias", None if self.bias is None else nn.Parameter(self.bias))
        return layer


def add_adapters(model: nn.Module, rank: int) -> None:
    """Fix all the model's weights, and give each of its linear layers an adapter."""
    model.requires_grad_(False)
    for name, layer in list(model.named_modules()):
        if type(layer) is nn.Linear:
            model.set_submodule(name, AdaptedLinear(layer, rank).train(layer.training))


def merge_adapters(model: nn.Module) -> None:
    """Make every adapted layer a plain one. The model no longer fits its description."""
    for name, layer in list(model.named_modules()):
        if isinstance(layer, AdaptedLinear):
            model.set_submodule(name, layer.merged())
