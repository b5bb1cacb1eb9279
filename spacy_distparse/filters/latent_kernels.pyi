import numpy as np

def descend(
    weights: np.ndarray,
    squares: np.ndarray,
    keys: np.ndarray,
    shown: np.ndarray,
    offsets: np.ndarray,
    order: np.ndarray,
    starts: np.ndarray,
    heads: np.ndarray,
    right: np.ndarray,
    costs: np.ndarray,
    projective: bool,
    rate: float,
) -> None: ...
