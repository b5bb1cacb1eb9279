"""Linear support vector machines with a per-class cost, through LIBLINEAR."""

import warnings
from typing import NamedTuple

import numpy as np


class Setting(NamedTuple):
    """LIBLINEAR's C, and j: how many times worse it is to filter wrongly than to miss a chance."""

    C: float
    j: float


class Rows(NamedTuple):
    """Feature vectors in compressed sparse row form."""

    data: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray
    width: int


def table_size(words: int, most: int) -> int:
    """Rows for a hashed weight table: a power of two that grows with the training data."""
    return min(most, max(1 << 12, 1 << (16 * words).bit_length()))


def fit_svm(rows: Rows, positive: np.ndarray, costs: tuple[float, float]) -> np.ndarray:
    """Weights, float32 [width]. `costs` are C for the negative rows and for the positive ones."""
    # Only training needs these, and they take a second to import.
    from scipy.sparse import csr_array
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    if positive.all() or not positive.any():
        return np.zeros(rows.width, dtype=np.float32)
    matrix = csr_array(rows[:3], shape=(len(positive), rows.width))
    # A threshold is tuned afterwards, so a rough optimum filters as well as an exact one.
    svm = LinearSVC(
        dual=True,
        tol=0.1,
        max_iter=12,
        fit_intercept=False,
        class_weight=dict(enumerate(costs)),
        random_state=0,
    )
    with warnings.catch_warnings(), config_context(assume_finite=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(matrix, positive.astype(np.int8))
    return svm.coef_[0].astype(np.float32)
