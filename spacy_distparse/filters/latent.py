"""The latent stage: the linear stage's eight classifiers, trained as one latent SVM over arcs.

With s(z) the score of one word's decision z, and Z(a) the decisions that remove the arc a:

    loss = Σ_false a  max(0, 1 - max_{true z ∈ Z(a)} s(z))²
         + j Σ_gold a  Σ_{z ∈ Z(a)} max(0, 1 + s(z))²

A false arc needs only one decision to remove it, and which one is the latent variable. A gold arc
needs all of them to spare it. So no classifier spends its errors on arcs that another removes,
and a decision counts for as many arcs as it removes. Feature dropout and averaging regularise.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from . import kernels, latent_kernels
from .arcs import TaggedSentences, lost_arcs
from .linear import DECISIONS, LEAF, ROOT, Linear, WordSplit, scaling_of, targets
from .svm import table_size
from .tag_stages import TagLimits

# Chosen on the dev split of English-EWT.
_J = 80
_RATE = 0.05
_FIRST_SQUARES = 1e4  # AdaGrad starts from these, so that a rare feature's first step is small.
_KEPT = 0.85  # the share of a word's features that a step sees
_PASSES = 6
_SNAPSHOTS = 4  # in each pass; those of the later half of the passes are averaged
_THRESHOLDS = np.append(np.arange(-1, 4, 0.005), np.inf).astype(np.float32)


@dataclass(frozen=True)
class Latent(Linear):
    """Runs as `Linear` does. The eight thresholds are equal, and `settings` holds j alone."""

    name = "latent"


def gold_arcs_lost(sentences: TaggedSentences) -> np.ndarray:
    """int [words, 8]: the gold arcs that each decision would remove, if it is known to be wrong.

    A wrong root counts for its own arc and the true root's, and for one arc across it.
    """
    truth, known = targets(sentences)
    heads = (sentences.offsets[sentences.sentence] + sentences.gold - 1)[sentences.gold > 0]
    lost = (known & ~truth).astype(int)
    lost[LEAF] *= np.bincount(heads, minlength=len(sentences))
    lost[ROOT] *= 3
    return lost.T


def fit_latent(
    train: TaggedSentences, features: np.ndarray, *, limits: TagLimits, projective: bool
) -> np.ndarray:
    """Weights, float32 [rows, 8], for removing the arcs that `limits` leave."""
    arcs = limits.survivors(train)
    right = np.ascontiguousarray(np.logical_and(*targets(train)).T, dtype=np.uint8)
    costs = np.ascontiguousarray(_J * gold_arcs_lost(train), dtype=np.float32)
    weights = np.zeros((table_size(len(train), 1 << 18), len(DECISIONS)), dtype=np.float32)
    squares, total = np.full_like(weights, _FIRST_SQUARES), np.zeros_like(weights)
    random = np.random.default_rng(0)
    for done in range(_PASSES):
        shown = random.integers(256, size=features.shape, dtype=np.uint8) < 256 * _KEPT
        shown[:, 0] = True  # the bias
        for order in np.array_split(random.permutation(len(train.lengths)), _SNAPSHOTS):
            latent_kernels.descend(
                *(weights, squares, features, shown.view(np.uint8), train.offsets, order),
                *(arcs.starts, arcs.heads, right, costs, projective, _RATE),
            )
            if done >= _PASSES // 2:
                total += weights
    # With every feature shown, each must count for as much as it did on average.
    bias = features[:1, 0] & (len(total) - 1)
    total[bias] /= _KEPT
    return total * np.float32(_KEPT / (_SNAPSHOTS * (_PASSES - _PASSES // 2)))


def tune_latent(
    splits: Sequence[WordSplit], limits: Sequence[TagLimits], *, budget: int, projective: bool
) -> list[Linear]:
    """Classifiers for each split, behind its `limits`, with the lowest threshold at which
    `budget` held-out gold arcs are lost in all."""
    weights = [
        fit_latent(split.train, split.train_features, limits=own, projective=projective)
        for split, own in zip(splits, limits, strict=True)
    ]
    scores = [kernels.word_scores(s.dev_features, w) for s, w in zip(splits, weights, strict=True)]

    def is_safe(threshold: float) -> bool:
        return budget >= sum(
            lost_arcs(own.survivors(split.dev, score - threshold, projective=projective), split.dev)
            for split, own, score in zip(splits, limits, scores, strict=True)
        )

    threshold = _THRESHOLDS.take(bisect_left(_THRESHOLDS, True, key=is_safe), mode="clip")
    thresholds = np.full(len(DECISIONS), threshold)
    return [
        Latent(table, thresholds, np.array([_J]), scaling_of(score, split.dev))
        for table, score, split in zip(weights, scores, splits, strict=True)
    ]
