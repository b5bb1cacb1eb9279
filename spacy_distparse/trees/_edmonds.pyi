import numpy as np

def decode(
    scores: np.ndarray,
    lengths: np.ndarray,
    penalties: np.ndarray | None,
    heads: np.ndarray,
    doubtful: np.ndarray | None,
) -> int: ...
