import numpy as np

def decode(
    scores: np.ndarray,
    lengths: np.ndarray,
    penalties: np.ndarray | None,
    triples: np.ndarray,
    triple_scores: np.ndarray,
    heads: np.ndarray,
) -> int: ...
def list_triples(
    allowed: np.ndarray | None, lengths: np.ndarray, triples: np.ndarray | None
) -> np.ndarray: ...
