import numpy as np

def word_keys(
    columns: np.ndarray, offsets: np.ndarray, templates: np.ndarray, seed: int
) -> np.ndarray: ...
def word_scores(keys: np.ndarray, weights: np.ndarray) -> np.ndarray: ...
def survivors(
    tags: np.ndarray,
    offsets: np.ndarray,
    reach: np.ndarray,
    may_be_root: np.ndarray,
    margins: np.ndarray,
    projective: bool,
) -> tuple[np.ndarray, np.ndarray]: ...

class ArcFeatures:
    def __init__(
        self,
        tags: np.ndarray,
        offsets: np.ndarray,
        head_keys: np.ndarray,
        dependent_keys: np.ndarray,
        contexts: np.ndarray,
        marks: np.ndarray,
        word_scores: np.ndarray,
    ) -> None: ...
    def matrix(
        self, starts: np.ndarray, heads: np.ndarray, size: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
    def scores(self, starts: np.ndarray, heads: np.ndarray, weights: np.ndarray) -> np.ndarray: ...

def relative_scores(
    scores: np.ndarray, offsets: np.ndarray, starts: np.ndarray, heads: np.ndarray, rivalry: float
) -> np.ndarray: ...
