"""What a cascade keeps and removes: stage by stage, and as its thresholds move."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .arcs import Arcs, TaggedSentences, coverage, reduction
from .cascade import Cascade
from .tag_stages import Rules, TagCounts, TagVine

_PRICES = np.geomspace(100, 1e6, 25)


class StageRow(NamedTuple):
    """A row of the slides' first table. Each figure includes the stages before it."""

    stage: str
    coverage: float
    reduction: float
    seconds: float  # of CPU time


def stage_rows(cascade: Cascade, test: TaggedSentences) -> list[StageRow]:
    rows = []
    for stage in cascade.stages:
        shortened, times = cascade.up_to(stage), []
        for _ in range(3):
            started = time.process_time()
            arcs = shortened(test)
            times.append(time.process_time() - started)
        rows.append(StageRow(stage, coverage(arcs, test), reduction(arcs, test), min(times)))
    return rows


def trade_offs(
    cascade: Cascade, train: TaggedSentences, test: TaggedSentences
) -> dict[str, list[tuple[float, float]]]:
    """(reduction, coverage) as each stage gets bolder, with the stages before it as they are."""

    def points(filtered: Iterable[Arcs]) -> list[tuple[float, float]]:
        return sorted((reduction(arcs, test), coverage(arcs, test)) for arcs in filtered)

    counts = TagCounts.of(train, len(cascade.tags))
    vine = TagVine(counts)
    curves = {
        "tag_vine": points(vine.learn(price).survivors(test) for price in _PRICES),
        "rules": points(Rules.learn(counts, price).limits.survivors(test) for price in _PRICES),
    }
    if linear := cascade.linear:
        shifts = np.linspace(-0.5, 1, 31, dtype=np.float32)
        moved = (replace(linear, thresholds=linear.thresholds + shift) for shift in shifts)
        shortened = cascade.up_to("linear")
        curves[linear.name] = points(replace(shortened, linear=each)(test) for each in moved)
    arcs, scores = cascade.scored_arcs(test)
    if cascade.quadratic and scores is not None:
        thresholds = cascade.quadratic.threshold + np.linspace(-0.8, 0.6, 29)
        curves["quadratic"] = points(arcs.select(scores >= limit) for limit in thresholds)
    return curves
