"""All arrays are float32, with rows whose width is a multiple of 16."""

import numpy as np

def multiply(
    left: np.ndarray, right: np.ndarray, out: np.ndarray, instructions: str, adds: bool = False
) -> np.ndarray:
    """Write `left @ right` to `out`, or add it. Any may be a slice, and `left` transposed."""

def activate(values: np.ndarray, out: np.ndarray, instructions: str) -> np.ndarray:
    """Write GELU of the `values` to `out`, and replace them with its slopes."""

class AddNorm:
    """One use of LayerNorm(states + dropout(changes)), with fixed weights."""

    def __init__(
        self,
        gain: np.ndarray,
        bias: np.ndarray,
        epsilon: float,
        rate: float,
        seed: int,
        instructions: str,
    ) -> None: ...
    def forward(self, states: np.ndarray, changes: np.ndarray, out: np.ndarray) -> np.ndarray:
        """It keeps the memory of `changes` for `backward`."""

    def backward(self, d_states: np.ndarray, d_changes: np.ndarray) -> None:
        """Replace the two arrays, whose sum is the output's gradient, with the inputs' own."""

class Attention:
    """One use of self-attention, on sequences that lie end to end.

    `inputs` [pieces, 3 * width] holds the queries, keys and values side by side.
    """

    def __init__(
        self, inputs: np.ndarray, lengths: np.ndarray, heads: int, instructions: str
    ) -> None: ...
    def forward(self, out: np.ndarray) -> np.ndarray: ...
    def backward(self, d_out: np.ndarray, d_inputs: np.ndarray) -> np.ndarray: ...
