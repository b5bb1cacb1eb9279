import numpy as np

def crossing_marks(heads: np.ndarray, starts: np.ndarray, is_mark: np.ndarray) -> np.ndarray:
    """bool [n]: those of the words in `is_mark` that break the rule.

    `heads`, int64 [n], are trees as a `Parse` has them, and `starts` are their first words.
    """
