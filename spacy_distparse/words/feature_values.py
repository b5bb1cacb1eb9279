"""Bundles of features, such as "Number=Sing|Person=2", as a value for each feature.

"Person=2" is a value, and so is "Person=", which a bundle without a person has.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np


@lru_cache(maxsize=1 << 14)
def parsed(bundle: str) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in bundle.split("|") if "=" in pair)


def written(pairs: Iterable[tuple[str, str]]) -> str:
    return "|".join(f"{name}={value}" for name, value in sorted(pairs)) or "_"


def _pairs(bundle: str) -> list[str]:
    return [pair for pair in bundle.split("|") if "=" in pair]


def _absent(value: str) -> str:
    return value[: value.index("=") + 1]


def values_of(bundles: Iterable[str]) -> set[str]:
    """Those that the bundles have, and the absence of each of their features."""
    present = {pair for bundle in bundles for pair in _pairs(bundle)}
    return present | set(map(_absent, present))


class FeatureValues:
    """Which of the `values` each of the `bundles` is made of."""

    def __init__(self, values: Sequence[str], bundles: Sequence[str]) -> None:
        places = {value: place for place, value in enumerate(values)}
        absences = [value for value in values if value == _absent(value)]
        # int [values]: the feature of each
        self.features = np.array([absences.index(_absent(value)) for value in values], dtype=int)
        # int [bundles, features]: the value of each feature
        self.rows = np.empty((len(bundles), len(absences)), dtype=int)
        self.rows[:] = [places[value] for value in absences]
        for row, bundle in zip(self.rows, bundles, strict=True):
            own = [places[pair] for pair in _pairs(bundle)]
            row[self.features[own]] = own

    def summed(self, weights: np.ndarray) -> np.ndarray:
        """From `weights` [values, ...] to [bundles, ...], less what all the bundles share.

        That changes no choice, and would take up most of the range when they are rounded.
        """
        sums = np.zeros((max(len(self.rows), 1), *weights.shape[1:]), dtype=weights.dtype)
        for column in self.rows.T:
            if (column != column[:1]).any():
                sums += weights[column]
        return sums - sums.mean(axis=0)
