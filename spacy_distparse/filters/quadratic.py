"""The quadratic stage: a light classifier for each arc that the earlier stages left."""

from dataclasses import dataclass

import numpy as np

from . import kernels
from .arcs import Arcs, TaggedSentences, lost_arcs
from .svm import Rows, Setting, fit_svm, table_size

GRID = (Setting(0.0005, 30), Setting(0.00005, 150), Setting(0.0002, 150))
_RIVALRIES = (0.0, 0.25, 0.5, 0.75)
_MAX_WRONG_ARCS = 500_000  # Beyond this they are sampled, which bounds time and memory.


@dataclass(frozen=True)
class Quadratic:
    """An arc stays if its score, less `rivalry` times its word's best, reaches `threshold`.

    weights: float32 [rows]. setting: [2], the C and j that were chosen.
    """

    weights: np.ndarray
    threshold: float
    rivalry: float
    setting: np.ndarray

    def scores(
        self, sentences: TaggedSentences, features: kernels.ArcFeatures, arcs: Arcs
    ) -> np.ndarray:
        """float32 [arcs], to compare with the threshold."""
        scores = features.scores(arcs.starts, arcs.heads, self.weights)
        return kernels.relative_scores(
            scores, sentences.offsets, arcs.starts, arcs.heads, self.rivalry
        )


def threshold_for(gold_scores: np.ndarray, spare: int) -> float:
    """The highest threshold that loses at most `spare` of the gold arcs."""
    at_risk = np.sort(gold_scores[np.isfinite(gold_scores)])
    return float(at_risk[min(max(spare, 0), len(at_risk) - 1)]) if len(at_risk) else -np.inf


def train_quadratic(
    train: TaggedSentences,
    train_features: kernels.ArcFeatures,
    train_arcs: Arcs,
    dev: TaggedSentences,
    dev_features: kernels.ArcFeatures,
    dev_arcs: Arcs,
    *,
    budget: int,
) -> Quadratic:
    """The classifier that removes most of `dev_arcs` while `budget` gold arcs are lost in all."""
    gold = train_arcs.is_gold(train)
    wrong = train_arcs.is_labelled(train) & ~gold
    share = min(1.0, _MAX_WRONG_ARCS / max(int(wrong.sum()), 1))
    sampled = gold | (wrong & (np.random.default_rng(0).random(len(gold)) < share))
    sample = train_arcs.select(sampled)
    size = table_size(len(train), 1 << 20)
    rows = Rows(*train_features.matrix(sample.starts, sample.heads, size), size)

    dev_gold, spare = dev_arcs.is_gold(dev), budget - lost_arcs(dev_arcs, dev)
    tried = []
    for c, j in GRID:
        weights = fit_svm(rows, gold[sampled], (c / share, c * j))
        raw = dev_features.scores(dev_arcs.starts, dev_arcs.heads, weights)
        for rivalry in _RIVALRIES:
            scores = kernels.relative_scores(
                raw, dev.offsets, dev_arcs.starts, dev_arcs.heads, rivalry
            )
            threshold = threshold_for(scores[dev_gold], spare)
            stage = Quadratic(weights, threshold, rivalry, np.array([c, j]))
            tried.append((int((scores >= threshold).sum()), stage))
    return min(tried, key=lambda pair: pair[0])[1]
