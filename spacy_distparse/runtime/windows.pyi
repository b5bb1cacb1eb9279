import numpy as np

from .matrices import FloatLayer

def score_boundaries(
    table: np.ndarray,
    slots: np.ndarray,
    spaces: np.ndarray,
    paragraph_starts: np.ndarray,
    spaced: np.ndarray,
    outside: np.ndarray,
    hidden: FloatLayer,
    output: FloatLayer,
) -> np.ndarray: ...
