"""Training in bfloat16, on hardware where that is faster than float32."""

import torch


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies it. Emulated, it is several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def bfloat16_products(device: torch.device, wanted: bool) -> torch.autocast:
    """A context in which layers multiply in bfloat16, if `wanted` and the hardware does it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and has_bfloat16(device))
