"""Fitting the parser's confidence, and its readiness to end a sentence, to held-out data."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry, resolve_dot_names

from ...model.description import Calibration
from .targets import Annotated


def fit_calibration(backbone: Any, examples: Iterable[Example]) -> Calibration:
    """What suits a `Backbone`'s mistakes on the references."""
    gold = Annotated.read(list(examples))
    answers = gold.sentences, gold.heads, gold.label_classes(backbone.labels), gold.reference.starts
    return backbone.apply(gold.packed, lambda words: backbone.parser.calibrate(words, *answers))


@registry.callbacks("distparse.Calibrate.v1")
def create_calibration() -> Callable[[Language], Language]:
    """For [training.before_to_disk]: calibrates the components in training on the dev corpus."""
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
