"""Training one pipeline on many treebanks, and taking one treebank's parser from it."""

import math
from collections.abc import Container
from dataclasses import replace

from spacy.language import Language
from spacy.util import fix_random_seed, load_model_from_config
from thinc.api import Config

from ...model.saved import SavedModel
from ...model.weights import Weights
from ..train.loop import Plan
from ..train.run import Run
from .corpus import JointCorpus

_EVALUATIONS = 12
_FEWEST_STEPS = 300  # between two of them


def train_joint(
    run: Run, config: Config, corpus: JointCorpus, words: int, device: str = "cpu"
) -> Language:
    """Train the config's pipeline on about so many words, and return it with its last weights."""
    training = config["training"]
    training["max_steps"] = math.ceil(words / training["batcher"]["size"])
    training["eval_frequency"] = max(training["max_steps"] // _EVALUATIONS, _FEWEST_STEPS)
    corpus = replace(corpus, seed=config["system"]["seed"])
    fix_random_seed(corpus.seed)
    nlp = load_model_from_config(config, auto_fill=True)
    examples = corpus.whole(nlp)
    nlp.initialize(lambda: examples)
    examples.clear()
    run.train(nlp, device, Plan.from_config(nlp, train=corpus, dev=corpus.dev_examples))
    return nlp


def parser_for(joint: SavedModel, treebank: str | None, labels: Container[str]) -> SavedModel:
    """An ordinary parser with these labels, which reads text as that treebank's or as none's.

    The treebank's vector is added to every word's embedding, so it becomes part of a bias.
    """
    vocabulary, stored = joint.description.vocabulary, dict(joint.weights.stored)
    row = 1 + vocabulary.treebanks.index(treebank) if treebank else 0
    vector = stored.pop("treebanks.weight")[row]
    stored["embedding.norm.bias"] = joint.weights["embedding.norm.bias"] + vector
    kept = [place for place, label in enumerate(vocabulary.labels) if not place or label in labels]
    for name in "labeller.output.weight", "labeller.output.bias":
        stored[name] = stored[name][kept]
    vocabulary = replace(vocabulary, labels=[vocabulary.labels[i] for i in kept], treebanks=[])
    return SavedModel(replace(joint.description, vocabulary=vocabulary), Weights(stored))
