"""Fitting the parser's confidence, and its readiness to end a sentence, to held-out data."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.util import registry, resolve_dot_names

from ...parsing.confidence import Temperatures, fit_temperature
from ...parsing.driver import score_batches
from ...parsing.sentences import fit_boundary_bias
from ...parsing.tree_calibration import fit_tree_factor
from .targets import Annotated
from .torch_model import Task

if TYPE_CHECKING:
    from ..components.fog_parser import FogParser


def fit_calibration(parser: "FogParser", examples: Iterable[Example]) -> dict[str, Any]:
    """Parse the reference sentences, and fit these fields of the description to the mistakes."""
    annotated = Annotated.read(list(examples))
    gold_labels = annotated.label_classes(parser.labels)
    settings = parser.settings

    def fit(vectors: object) -> dict[str, Any]:
        embedded = parser.engine.embed(annotated.packed.with_vectors(vectors))  # type: ignore[arg-type]
        heads, labels = [], []
        batches = list(score_batches(embedded, annotated.sentences, settings))
        for scored in batches:
            places = scored.batch.positions[scored.batch.is_word]
            known = annotated.heads[places] >= 0
            right = annotated.heads[places] == scored.heads
            heads.append((scored.arc_scores[known], scored.heads[known], right[known]))
            # `arc_confidence` multiplies by the label's probability given the right head.
            best = scored.label_scores[right].argmax(axis=1)
            labels.append((scored.label_scores[right], best, best == gold_labels[places][right]))
        temperature = _fit(heads)
        factor = fit_tree_factor(batches, annotated.heads, settings, temperature)
        starts = annotated.reference.starts
        gaps = (starts != 0) & ~annotated.packed.words.paragraph_starts
        return {
            "temperatures": list(Temperatures(temperature, _fit(labels), factor)),
            "boundary_bias": fit_boundary_bias(embedded.boundary_scores()[gaps], starts[gaps] > 0),
        }

    return parser.model.predict(Task(list(annotated.packed.docs), fit))


def _fit(blocks: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> float:
    scores, chosen, right = zip(*blocks, strict=True)
    outcomes = np.concatenate(right)
    if outcomes.all() or not outcomes.any():
        return 1.0  # Without both outcomes, the best fit is at an extreme.
    return fit_temperature(list(scores), np.concatenate(chosen), outcomes)


@registry.callbacks("distparse.Calibrate.v1")
def create_calibration() -> Callable[[Language], Language]:
    """For [training.before_to_disk]: calibrates each parser in training on the dev corpus."""
    examples: list[Example] = []

    def calibrate(nlp: Language) -> Language:
        config = nlp.config.interpolate()
        if not examples:
            (corpus,) = resolve_dot_names(config, [config["training"]["dev_corpus"]])
            examples.extend(corpus(nlp))
        waiting = [
            name
            for name, component in nlp.pipeline
            if hasattr(component, "calibrate")
            and name not in config["training"]["frozen_components"]
        ]
        docs = [example.predicted.copy() for example in examples]
        for name, component in nlp.pipeline:
            if name in waiting:
                waiting.remove(name)
                pairs = zip(docs, examples, strict=True)
                component.calibrate(Example(doc, example.reference) for doc, example in pairs)
            if waiting:
                docs = [component(doc) for doc in docs]
        return nlp

    return calibrate
