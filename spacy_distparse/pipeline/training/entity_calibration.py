"""Fitting the confidence of entities to held-out data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from operator import itemgetter
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span, Token
from spacy.training import Example

_IOB = Token.iob_strings()
_TEMPERATURES = (1.0, 1.25, 1.5, 2.0, 2.5, 3.0)
_PRIOR = 2.0  # the precision of a Gaussian around "no change", which a small dev set needs
_NEWTON_STEPS = 20


class SpanCalibration(NamedTuple):
    """A span's marginal is taken of the scores over `temperature`.

    `slope` and an offset then map its log-odds to those of being right (Platt scaling). Labels
    differ much in how often they are right, so each adds an offset of its own to the shared one.
    """

    temperature: float = 1.0
    slope: float = 1.0
    offset: float = 0.0
    label_offsets: Mapping[str, float] = MappingProxyType({})

    def for_labels(self, labels: Sequence[str]) -> tuple[float, float, np.ndarray]:
        """As `best_spans` takes it."""
        offsets = [self.offset + self.label_offsets.get(label, 0) for label in labels]
        return self.temperature, self.slope, np.array(offsets, dtype=np.float64)


class Verdict(NamedTuple):
    token: int  # the entity's first, in the examples end to end
    label: int
    is_right: bool


def judge_entities(examples: Sequence[Example], entities: np.ndarray) -> Iterator[Verdict]:
    """For those of `entities`, the ENT_IOB and ENT_TYPE [2, tokens], that the references judge."""
    offset = 0
    for example in examples:
        states, labels = entities[:, offset : offset + len(example.predicted)].tolist()
        edges = [token for token, state in enumerate(states) if _IOB[state] != "I"]
        for start, end in pairwise([*edges, len(states)]):
            if (
                labels[start]
                and (right := is_right(example, start, end, labels[start])) is not None
            ):
                yield Verdict(offset + start, labels[start], right)
        offset += len(states)


def is_right(example: Example, start: int, end: int, label: int) -> bool | None:
    """Whether the reference has this entity of the predicted tokens. None if it does not say."""
    places = example.alignment.x2y[start:end]
    if not len(places):
        return None
    gold: Span = example.reference[places[0] : places[-1] + 1]
    if not all(token.ent_iob for token in gold):
        return None
    tags = [(token.ent_iob_, token.ent_type) for token in gold]
    goes_on = gold.end < len(gold.doc) and gold.doc[gold.end].ent_iob_ == "I"
    return tags == [("B", label)] + [("I", label)] * (len(gold) - 1) and not goes_on


def fit_span_calibration(
    marginals: Callable[[float], np.ndarray], labels: Sequence[str], right: Sequence[bool]
) -> SpanCalibration:
    """The one that best predicts which spans are `right`, from their labels and `marginals`.

    Those are a function of the temperature.
    """
    names, places = np.unique(labels, return_inverse=True)
    constants = np.column_stack([np.ones(len(places)), np.eye(len(names))[places]])

    def fit(temperature: float) -> tuple[float, SpanCalibration]:
        shares = marginals(temperature)
        inputs = np.column_stack([np.log(shares / (1 - shares)), constants])
        loss, weights = _logistic_regression(inputs, np.array(right, dtype=float))
        slope, offset, *own = weights.round(3).tolist()
        offsets = dict(zip(names.tolist(), own, strict=True))
        penalty = _PRIOR * np.log(temperature) ** 2 / 2
        return loss + penalty, SpanCalibration(temperature, slope, offset, offsets)

    return min(map(fit, _TEMPERATURES), key=itemgetter(0))[1]


def _logistic_regression(inputs: np.ndarray, answers: np.ndarray) -> tuple[float, np.ndarray]:
    """The loss and the weights, by Newton's method. The prior passes the first input unchanged."""
    identity = np.eye(inputs.shape[1])

    def loss(weights: np.ndarray) -> float:
        scores, penalty = inputs @ weights, _PRIOR * np.square(weights - identity[0]).sum() / 2
        return float((np.logaddexp(0, scores) - answers * scores).sum() + penalty)

    weights = identity[0]
    for _ in range(_NEWTON_STEPS):
        shares = np.exp(-np.logaddexp(0, -inputs @ weights))
        gradient = inputs.T @ (shares - answers) + _PRIOR * (weights - identity[0])
        curvature = (inputs.T * shares * (1 - shares)) @ inputs + _PRIOR * identity
        step = np.linalg.solve(curvature, gradient)
        # A whole step can overshoot far where the first guess is sure and wrong.
        weights = min((weights - step / 2**halvings for halvings in range(8)), key=loss)
    return loss(weights), weights
