import numpy as np

def sum_trees(
    scores: np.ndarray,
    lengths: np.ndarray,
    penalties: np.ndarray | None,
    projective: bool,
    log_partitions: np.ndarray,
    marginals: np.ndarray,
) -> None: ...
