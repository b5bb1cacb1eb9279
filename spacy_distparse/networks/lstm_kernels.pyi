import numpy as np

class Cells:
    def __init__(self, gates: np.ndarray, following: np.ndarray) -> None: ...
    def forward(
        self, start: int, end: int, bias: np.ndarray, incoming: np.ndarray, hidden: np.ndarray
    ) -> None: ...
    def backward(
        self, start: int, end: int, d_bias: np.ndarray, d_incoming: np.ndarray, d_hidden: np.ndarray
    ) -> None: ...
