"""Probabilities from scores, and the temperatures that calibrate them."""

from typing import NamedTuple

import numpy as np

CANDIDATES = 4


class Temperatures(NamedTuple):
    """What head scores and label scores are divided by before their softmax."""

    heads: float = 1.0
    labels: float = 1.0
    trees: float = 1.0  # a factor on `heads`, for sums over whole trees


def softmax(scores: np.ndarray, temperature: float) -> np.ndarray:
    """Over the last axis. Each row needs a finite score."""
    shares = np.exp((scores - scores.max(axis=-1, keepdims=True)) / np.float32(temperature))
    return shares / shares.sum(axis=-1, keepdims=True)


def likeliest(shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The CANDIDATES best columns of `shares` [words, heads] and their values, which it zeroes."""
    rows = np.arange(len(shares))
    columns = np.empty((len(shares), CANDIDATES), dtype=np.int32)
    values = np.empty(columns.shape, dtype=np.float32)
    for rank in range(CANDIDATES):
        columns[:, rank] = best = shares.argmax(axis=1)
        values[:, rank] = shares[rows, best]
        shares[rows, best] = 0
    return columns, values


def fit_temperature(scores: list[np.ndarray], chosen: np.ndarray, right: np.ndarray) -> float:
    """The temperature at which the confidence in each choice best predicts whether it is right.

    `scores` are blocks of [words, classes]; `chosen` and `right` run over all their words.
    """
    columns = np.split(chosen[:, None], np.cumsum([len(block) for block in scores])[:-1])

    def loss(temperature: float) -> float:
        pairs = zip(scores, columns, strict=True)
        shares = np.concatenate(
            [np.take_along_axis(softmax(block, temperature), at, 1)[:, 0] for block, at in pairs]
        ).clip(1e-6)
        return -float(np.log(np.where(right, shares, 1 - shares).clip(1e-30)).sum(dtype=np.float64))

    coarse = min(np.geomspace(0.05, 10, 16), key=loss)
    return float(min(coarse * np.geomspace(1 / 1.4, 1.4, 21), key=loss))
