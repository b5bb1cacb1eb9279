"""Linear support vector machines with a per-class cost, through LIBLINEAR."""

import warnings
from typing import NamedTuple

import numpy as np

_PASSES = 6


class Setting(NamedTuple):
    """LIBLINEAR's C, and j: how many times worse it is to filter wrongly than to miss a chance."""

    C: float
    j: float


class Rows:
    """Feature vectors in compressed sparse row form, over a table of `width` weights.

    Features are renumbered from the commonest down. LIBLINEAR waits on memory more than it
    computes, and this keeps the weights that it uses most in the cache.
    """

    def __init__(
        self, data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, width: int
    ) -> None:
        counts = np.bincount(indices, minlength=width)
        self.features = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        numbers = np.zeros(width, dtype=np.int32)
        numbers[self.features] = np.arange(len(self.features))
        self.arrays, self.width = (data, numbers[indices], indptr), width


def table_size(words: int, most: int) -> int:
    """Rows for a hashed weight table: a power of two that grows with the training data."""
    return min(most, max(1 << 12, 1 << (16 * words).bit_length()))


def fit_svm(
    rows: Rows, positive: np.ndarray, costs: tuple[float, float], known: np.ndarray | None = None
) -> np.ndarray:
    """Weights, float32 [width]. `costs` are C for the negative rows and for the positive ones.

    `positive` and `known` are bool [rows]. Rows that are not known are left out.
    """
    # Only training needs these, and they take a second to import.
    from scipy.sparse import csr_array
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    weights = np.zeros(rows.width, dtype=np.float32)
    matrix = csr_array(rows.arrays, shape=(len(positive), len(rows.features)))
    if known is not None and not known.all():
        matrix, positive = matrix[known], positive[known]
    if positive.all() or not positive.any():
        return weights
    # A threshold is tuned afterwards, so a rough optimum filters as well as an exact one.
    svm = LinearSVC(
        dual=True,
        tol=0.1,
        max_iter=_PASSES,
        fit_intercept=False,
        class_weight=dict(enumerate(costs)),
        random_state=0,
    )
    with warnings.catch_warnings(), config_context(assume_finite=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        svm.fit(matrix, positive.astype(np.int8))
    weights[rows.features] = svm.coef_[0]
    return weights
