import numpy as np

def boundary_factors(
    scores: np.ndarray,
    preset: np.ndarray,
    paragraph_starts: np.ndarray,
    starts: np.ndarray,
    heads: np.ndarray,
) -> np.ndarray | None:
    """float32 [n]: the probability that the boundaries let each arc stand. None if all are sure.

    An arc needs no sentence to start under it. A root needs its sentence's two ends, but as one of
    two sentences that are joined keeps its root, each end counts half. The first three arrays are
    those of `likely_starts`. `heads`, int64 [n], are as in a `Parse`.
    """
