"""8-bit stand-ins for the linear layers of any torch module, such as a transformer."""

import numpy as np
import torch
from torch import nn

from .instructions import best_instructions
from .matrices import ByteLayer
from .quantise import PANEL, STATE_STEPS


class ByteLinear(nn.Module):
    """For inference on the CPU. Each input row has its own scale, so batches do not matter."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weights = layer.weight.detach().numpy()
        self._product = ByteLayer(weights, np.zeros(len(weights)), best_instructions())
        self._bias = torch.zeros(len(weights)) if layer.bias is None else layer.bias.detach()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.flatten(0, -2)
        scales = torch.maximum(rows.amax(1, True), -rows.amin(1, True)).clamp_(min=1e-12)
        # The cast cuts the fraction off, so half a step is added to round.
        states = (rows * (STATE_STEPS / scales)).add_(128.5).to(torch.uint8)
        outputs = torch.from_numpy(self._product(states.numpy()))
        outputs = torch.addcmul(self._bias, outputs, scales, out=outputs)
        return outputs.unflatten(0, inputs.shape[:-1])


def use_byte_layers(module: nn.Module) -> None:
    """Replace the module's linear layers. It can then be neither trained nor saved."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear) and not (np.array(child.weight.shape) % PANEL).any():
            setattr(module, name, ByteLinear(child))
        else:
            use_byte_layers(child)
