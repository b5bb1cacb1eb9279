import numpy as np

from .matrices import ByteLayer

def encode(
    layers: list[tuple[ByteLayer | None, ByteLayer]],
    table: np.ndarray,
    slots: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray: ...
