"""Answers by enumeration, which share no code with the algorithms under test."""

import functools
import itertools

import numpy as np
import pytest

from spacy_distparse.trees.constraints import Constraints


def reaches_root(heads):
    nodes = list(heads)
    for _ in heads:
        nodes = [heads[node - 1] if node else 0 for node in nodes]
    return not any(nodes)


def has_crossing(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for a, b in arcs for c, d in arcs)


@functools.cache
def enumerate_trees(length, projective):
    return np.array(
        [
            heads
            for heads in itertools.product(range(length + 1), repeat=length)
            if heads.count(0) == 1
            and reaches_root(heads)
            and not (projective and has_crossing(heads))
        ]
    )


class Problem:
    """Random scores and constraints for one sentence, with every tree that they allow."""

    def __init__(self, rng, projective, scale, constrained):
        self.length = length = int(rng.integers(1, 7))
        self.lengths = np.array([length])
        shape = (1, length + 1, length + 1)
        # Small integers times a power of two: many ties, and every sum is exact.
        values = rng.normal(size=shape) * 3 if scale is None else rng.integers(-3, 4, shape) * scale
        self.scores = values.astype(np.float32)
        self.scores[rng.random(shape) < rng.choice([0, 0.1, 0.4])] = -np.inf
        self.constraints = None
        trees = enumerate_trees(length, projective)
        trees = trees[self.along(self.scores, trees) > -np.inf]
        if constrained:
            spans = [
                tuple(sorted(rng.integers(1, length + 1, 2).tolist()))
                for _ in range(rng.integers(3))
            ]
            forbidden = rng.random(shape) < 0.1
            filtered = rng.random(shape) < rng.choice([0, 0.3, 0.8])
            self.constraints = Constraints(forbidden, filtered, [spans])
            trees = trees[self.along(forbidden, trees) == 0]
            for first, last in spans:
                inside = trees[:, first - 1 : last]
                trees = trees[((inside < first) | (inside > last)).sum(axis=1) == 1]
            counts = self.along(filtered, trees)
            trees = trees[counts == counts.min(initial=length)]
        self.trees = trees
        self.totals = self.along(self.scores, trees)

    def along(self, table, trees):
        return table[0, np.arange(1, self.length + 1), trees].sum(axis=-1, dtype=np.float64)

    def index(self, heads):
        (found,) = np.flatnonzero((self.trees == heads).all(axis=1))
        return found

    @property
    def probabilities(self):
        weights = np.exp(self.totals - self.totals.max())
        return weights / weights.sum()


@pytest.fixture(scope="session")
def all_trees():
    return enumerate_trees


@pytest.fixture(
    params=itertools.product([None, 1.0, 2.0**100], [False, True]),
    ids=lambda case: f"scale={case[0]}-constrained={case[1]}",
)
def problems(request):
    def generate(projective, count=100):
        rng = np.random.default_rng(0)
        return [Problem(rng, projective, *request.param) for _ in range(count)]

    return generate
