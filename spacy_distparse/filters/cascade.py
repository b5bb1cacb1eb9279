"""The stages in order: applying them, and training them to a coverage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..errors import DistparseError
from . import features
from .arcs import Arcs, TaggedSentences
from .linear import Linear, held_out_evidence, train_linear
from .quadratic import Quadratic, train_quadratic
from .tag_stages import Rules, TagCounts, TagLimits, train_rules, train_vine

# In the order that they run, each with its share of the gold arcs that may be lost. Later stages
# remove more for each arc that they lose; earlier ones remove it sooner.
_SHARES = {"tag_vine": 0.15, "rules": 0.1, "linear": 0.25, "quadratic": 0.65}
STAGES = tuple(_SHARES)


@dataclass(frozen=True)
class Cascade:
    """A trained filter. Any stage may be absent.

    tags: the name of each tag number; number 0 stands for every other tag.
    clausal: bool [tags], see `features.clausal_tags`.
    projective: whether a word taken for the root forbids the arcs across it.
    """

    tags: tuple[str, ...]
    clausal: np.ndarray
    projective: bool
    tag_vine: TagLimits | None = None
    rules: Rules | None = None
    linear: Linear | None = None
    quadratic: Quadratic | None = None

    @property
    def stages(self) -> list[str]:
        return [stage for stage in STAGES if getattr(self, stage) is not None]

    def up_to(self, stage: str) -> "Cascade":
        """This cascade without the stages after `stage`."""
        return replace(self, **dict.fromkeys(STAGES[STAGES.index(stage) + 1 :]))  # type: ignore[arg-type]

    @cached_property
    def limits(self) -> TagLimits:
        limits = self.tag_vine or TagLimits.none(len(self.tags))
        return limits & self.rules.limits if self.rules else limits

    def __call__(self, sentences: TaggedSentences) -> Arcs:
        """The arcs that survive every stage."""
        arcs, scores = self.scored_arcs(sentences)
        if self.quadratic is None or scores is None:
            return arcs
        return arcs.select(scores >= self.quadratic.threshold)

    def scored_arcs(self, sentences: TaggedSentences) -> tuple[Arcs, np.ndarray | None]:
        """The arcs that reach the quadratic stage, and its scores for them if there is one."""
        if self.linear is None and self.quadratic is None:
            return self.limits.survivors(sentences), None
        columns = features.word_columns(sentences, self.clausal)
        word_scores = evidence = None
        if self.linear:
            word_scores = self.linear.scores(features.word_features(sentences, columns))
            evidence = self.linear.evidence(word_scores)
        arcs = self.after_linear(sentences, word_scores)
        if self.quadratic is None:
            return arcs, None
        per_arc = features.arc_features(sentences, columns, self.clausal, evidence)
        return arcs, self.quadratic.scores(sentences, per_arc, arcs)

    def after_linear(self, sentences: TaggedSentences, word_scores: np.ndarray | None) -> Arcs:
        """The arcs left by the tag stages and by the linear stage's `word_scores` [words, 8]."""
        margins = None
        if self.linear and word_scores is not None:
            margins = word_scores - self.linear.thresholds
        return self.limits.survivors(sentences, margins, projective=self.projective)


def check_settings(stages: Sequence[str], coverage: float) -> None:
    if not stages or isinstance(stages, str) or not set(stages) <= set(STAGES):
        raise DistparseError(
            f"The filter's stages must be a list of one or more of {', '.join(STAGES)}, "
            f"not {stages!r}."
        )
    if not 0.5 <= coverage <= 1:
        raise DistparseError(
            f"The filter's coverage is the share of gold arcs to keep, from 0.5 to 1 "
            f"(such as 0.995), not {coverage}."
        )


def _budgets(stages: Sequence[str], coverage: float, dev: TaggedSentences) -> dict[str, int]:
    """How many gold arcs of dev each stage and those before it may lose."""
    present = [stage for stage in STAGES if stage in stages]
    shares = np.cumsum([_SHARES[stage] for stage in present])
    allowed = (1 - coverage) * (dev.gold >= 0).sum() + 1e-6
    return dict(zip(present, (shares / shares[-1] * allowed).astype(int).tolist(), strict=True))


def train_cascade(
    train: TaggedSentences,
    dev: TaggedSentences,
    tags: Sequence[str],
    *,
    stages: Sequence[str],
    coverage: float,
    projective: bool,
) -> Cascade:
    """Learn `stages` from `train`, tuned so that together they keep `coverage` of dev's arcs."""
    check_settings(stages, coverage)
    budgets = _budgets(stages, coverage, dev)
    cascade = Cascade(tuple(tags), features.clausal_tags(train, len(tags)), projective)
    if "tag_vine" in budgets or "rules" in budgets:
        counts = TagCounts.of(train, len(tags))
        if "tag_vine" in budgets:
            cascade = replace(cascade, tag_vine=train_vine(counts, dev, budgets["tag_vine"]))
        if "rules" in budgets:
            rules = train_rules(counts, dev, cascade.limits, budgets["rules"])
            cascade = replace(cascade, rules=rules)

    train_columns = features.word_columns(train, cascade.clausal)
    dev_columns = features.word_columns(dev, cascade.clausal)
    train_evidence = dev_evidence = train_scores = None
    if "linear" in budgets:
        train_words = features.word_features(train, train_columns)
        dev_words = features.word_features(dev, dev_columns)
        linear = train_linear(
            train,
            train_words,
            dev,
            dev_words,
            cascade(dev),
            budget=budgets["linear"],
            projective=projective,
        )
        cascade = replace(cascade, linear=linear)
        if "quadratic" in budgets:
            train_evidence = held_out_evidence(linear, train, train_words)
            dev_evidence = linear.evidence(linear.scores(dev_words))
            train_scores = linear.scores(train_words)

    if "quadratic" in budgets:
        quadratic = train_quadratic(
            train,
            features.arc_features(train, train_columns, cascade.clausal, train_evidence),
            cascade.after_linear(train, train_scores),
            dev,
            features.arc_features(dev, dev_columns, cascade.clausal, dev_evidence),
            cascade(dev),
            budget=budgets["quadratic"],
        )
        cascade = replace(cascade, quadratic=quadratic)
    return cascade
