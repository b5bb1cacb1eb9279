import numpy as np

def likely_starts(
    scores: np.ndarray, preset: np.ndarray, paragraph_starts: np.ndarray
) -> np.ndarray:
    """bool [n], from float64, int8 and bool [n]: as `split_sentences`, without a longest run."""

def runs_from(starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first place, int64, and the length, int32, of each run that `starts`, bool [n], opens."""
