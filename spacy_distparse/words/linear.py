"""Logistic regression over named features, as a correction to a score that is given."""

from collections.abc import Iterable, Mapping
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Smaller weights change no decision that matters, and would be most of the saved file.
_SMALLEST_WEIGHT = 0.02


class Sample(NamedTuple):
    features: list[str]
    prior: float
    label: bool
    weight: float = 1.0


def score(weights: Mapping[str, float], features: Iterable[str]) -> float:
    return sum(map(weights.get, features, repeat(0.0)))


def fit(samples: Iterable[Sample], *, penalty: float) -> dict[str, float]:
    """Weights for which `prior + score` is each label's log-odds, under an L2 `penalty`."""
    # Every spaCy pipeline imports this module, and only training needs SciPy.
    from scipy.optimize import minimize
    from scipy.sparse import csr_matrix
    from scipy.special import expit

    numbers: dict[str, int] = {}
    columns: list[int] = []
    ends = [0]
    rows = []
    for features, *row in samples:
        columns.extend([numbers.setdefault(feature, len(numbers)) for feature in features])
        ends.append(len(columns))
        rows.append(row)
    if not columns:
        return {}
    matrix = csr_matrix((np.ones(len(columns)), columns, ends), shape=(len(rows), len(numbers)))
    priors, labels, counts = np.array(rows, dtype=np.float64).T
    # Features occur once or a hundred thousand times. Scaling them lets L-BFGS converge quickly.
    scale = 1 / np.sqrt(penalty + 0.05 * (matrix.T @ counts))

    def objective(scaled: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights = scaled * scale
        logits = priors + matrix @ weights
        loss = counts @ (np.logaddexp(0, logits) - labels * logits)
        gradient = matrix.T @ (counts * (expit(logits) - labels)) + penalty * weights
        return loss + penalty / 2 * (weights @ weights), gradient * scale

    options = {"maxiter": 150, "maxcor": 5, "ftol": 1e-5}
    best = minimize(objective, np.zeros(len(numbers)), jac=True, method="L-BFGS-B", options=options)
    return {
        feature: round(weight, 2)
        for feature, weight in zip(numbers, (best.x * scale).tolist(), strict=True)
        if abs(weight) >= _SMALLEST_WEIGHT
    }
