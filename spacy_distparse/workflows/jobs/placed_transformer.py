"""Running the transformer of a pipeline such as en_core_web_trf on a torch device.

The rest of that pipeline stays on the CPU, so it needs no CuPy and many workers can share a GPU.
"""

from typing import Any

import torch
from spacy.language import Language
from thinc.api import Model, PyTorchShim
from torch import nn

from ...networks.precision import bfloat16_products


class _Placed(nn.Module):
    """Takes word pieces from the CPU, and hands the last layer back."""

    def __init__(self, transformer: nn.Module, device: str) -> None:
        super().__init__()
        self.device = torch.device(device)
        self.transformer = transformer.to(self.device)

    def forward(self, pieces: torch.Tensor) -> Any:
        with bfloat16_products(self.device, True):
            output = self.transformer(pieces.to(self.device))
        # Thinc would copy it one span at a time.
        output.all_outputs[-1] = output.all_outputs[-1].float().cpu()
        return output


def place_transformers(nlp: Language, device: str) -> bool:
    """Move those of spacy-curated-transformers for inference, and say whether there were any."""
    models = (getattr(component, "model", None) for _, component in nlp.pipeline)
    shims = [
        shim
        for model in models
        if isinstance(model, Model)
        for node in model.walk()
        for shim in node.shims
        # Thinc has no other way to the torch module.
        if isinstance(shim, PyTorchShim) and hasattr(shim._model, "curated_encoder")
    ]
    for shim in shims:
        shim._model = _Placed(shim._model, device)
    return bool(shims)
