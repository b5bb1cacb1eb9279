"""Training the stages in order, each tuned on held-out sentences to its share of the coverage."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from ..errors import needs_train
from . import features
from .arcs import TaggedSentences
from .cascade import Cascade, check_settings, slot_of
from .latent import Latent, fit_latent, tune_latent
from .linear import WordSplit, held_out_evidence, tune_linear
from .quadratic import ArcSplit, tune_quadratic
from .tag_stages import TagCounts, tune_rules, tune_vine

# Each stage's share of the gold arcs that may be lost. Later stages remove more for each arc that
# they lose; earlier ones remove it sooner.
_SHARES = {"tag_vine": 0.15, "rules": 0.1, "linear": 0.25, "quadratic": 0.65}
# A threshold that rests on this many lost arcs loses about a tenth more or fewer on new text.
_ENOUGH_LOST = 100
FOLDS = 5


class _Split:
    """Sentences to learn from, sentences to tune on, and the stages learned so far."""

    def __init__(
        self, train: TaggedSentences, dev: TaggedSentences, tags: Sequence[str], projective: bool
    ) -> None:
        self.train, self.dev = train, dev
        self.cascade = Cascade(tuple(tags), features.clausal_tags(train, len(tags)), projective)

    @cached_property
    def counts(self) -> TagCounts:
        return TagCounts.of(self.train, len(self.cascade.tags))

    def _words(self, sentences: TaggedSentences) -> np.ndarray:
        columns = features.word_columns(sentences, self.cascade.clausal)
        return features.word_features(sentences, columns)

    def for_words(self) -> WordSplit:
        train, dev = self.train, self.dev
        return WordSplit(train, self._words(train), dev, self._words(dev), self.cascade(dev))

    def for_arcs(self) -> ArcSplit:
        train, dev, cascade = self.train, self.dev, self.cascade
        train_evidence = dev_evidence = train_scores = None
        if linear := cascade.linear:
            words, fit = self._words(train), None
            if isinstance(linear, Latent):
                fit = partial(fit_latent, limits=cascade.limits, projective=cascade.projective)
            train_evidence = held_out_evidence(linear, train, words, fit)
            dev_evidence = linear.evidence(linear.scores(self._words(dev)))
            train_scores = linear.scores(words)
        train_features, dev_features = (
            features.arc_features(
                own, features.word_columns(own, cascade.clausal), cascade.clausal, evidence
            )
            for own, evidence in ((train, train_evidence), (dev, dev_evidence))
        )
        train_arcs = cascade.after_linear(train, train_scores)
        return ArcSplit(train, train_features, train_arcs, dev, dev_features, cascade(dev))


def _allowed_loss(coverage: float, held_out: Sequence[TaggedSentences]) -> float:
    return (1 - coverage) * sum(int((part.gold >= 0).sum()) for part in held_out) + 1e-6


def held_out_pairs(
    train: TaggedSentences, dev: TaggedSentences, coverage: float, folds: int
) -> list[tuple[TaggedSentences, TaggedSentences]]:
    """(train, dev), and then folds of `train` until enough gold arcs may be lost.

    A fold is a stretch of neighbouring sentences, as new text comes from other documents.
    """
    pairs = [(train, dev)]
    fold_of = np.arange(len(train.lengths)) * folds // len(train.lengths)
    for fold in range(folds):
        if _allowed_loss(coverage, [held_out for _, held_out in pairs]) >= _ENOUGH_LOST:
            break
        inside = fold_of == fold
        if inside.any() and not inside.all():
            pairs.append((train.select(~inside), train.select(inside)))
    return pairs


def _budgets(stages: Sequence[str], allowed: float) -> dict[str, int]:
    """How many held-out gold arcs each slot and those before it may lose."""
    present = [slot for slot in _SHARES if slot in map(slot_of, stages)]
    shares = np.cumsum([_SHARES[slot] for slot in present])
    return dict(zip(present, (shares / shares[-1] * allowed).astype(int).tolist(), strict=True))


def _tune(stage: str, splits: list[_Split], budget: int, projective: bool) -> Sequence[object]:
    if stage == "tag_vine":
        return tune_vine([(split.counts, split.dev) for split in splits], budget)
    if stage == "rules":
        return tune_rules([(s.counts, s.dev, s.cascade.limits) for s in splits], budget)
    if stage == "quadratic":
        return tune_quadratic([split.for_arcs() for split in splits], budget)
    words = [split.for_words() for split in splits]
    if stage == "linear":
        return tune_linear(words, budget=budget, projective=projective)
    limits = [split.cascade.limits for split in splits]
    return tune_latent(words, limits, budget=budget, projective=projective)


def train_cascade(
    train: TaggedSentences,
    dev: TaggedSentences,
    tags: Sequence[str],
    *,
    stages: Sequence[str],
    coverage: float,
    projective: bool,
    folds: int = 0,
) -> Cascade:
    """Learn `stages` from `train`, tuned so that together they keep `coverage` of held-out arcs.

    Those are dev's. With `folds`, a dev that is too small is joined by cross-validation: every
    fold gets its own cascade, and all share the settings and thresholds that are tuned.
    """
    check_settings(stages, coverage)
    if {"linear", "quadratic"} & set(stages):
        needs_train("Training an arc filter", "scipy", "sklearn")
    pairs = held_out_pairs(train, dev, coverage, folds)
    splits = [_Split(*pair, tags, projective) for pair in pairs]
    named = {slot_of(stage): stage for stage in stages}
    for slot, budget in _budgets(stages, _allowed_loss(coverage, [s.dev for s in splits])).items():
        learned = _tune(named[slot], splits, budget, projective)
        for split, stage in zip(splits, learned, strict=True):
            split.cascade = replace(split.cascade, **{slot: stage})  # type: ignore[arg-type]
    return splits[0].cascade
