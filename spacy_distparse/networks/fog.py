"""The first-order graph-based parser's network, in torch."""

from collections.abc import Callable, Mapping
from importlib.metadata import entry_points
from typing import Any

import torch
from torch import nn

from ..errors import DistparseError
from ..model.description import Description, Part
from ..model.encoders import options_of
from ..model.inputs import Words
from .bilstm import BiLSTMEncoder
from .embedding import input_layers
from .labeller import Labeller
from .scorers import BiaffineScorer, TanhScorer
from .segmenter import Segmenter
from .siblings import SiblingScorer
from .transformer import TransformerEncoder

ENCODERS: dict[str, Callable[..., Any]] = {
    "bilstm": BiLSTMEncoder,
    "transformer": TransformerEncoder,
}
SCORERS: dict[str, Callable[..., Any]] = {
    "biaffine": BiaffineScorer,
    "tanh": TanhScorer,
    "siblings": lambda input_width, arcs, width: SiblingScorer(
        input_width, arcs=_build(SCORERS, input_width, arcs), width=width
    ),
}


def _class_of(kinds: dict[str, Callable[..., Any]], kind: str) -> Callable[..., Any]:
    if kinds is ENCODERS and kind not in kinds:
        for entry in entry_points(group="spacy_distparse.encoders", name=kind):
            kinds[kind] = entry.load()
    if kind not in kinds:
        raise DistparseError(
            f"This version has no network part {kind!r}. Upgrade spacy-distparse, or install the "
            "package that brings it."
        )
    return kinds[kind]


def _build(kinds: dict[str, Callable[..., Any]], input_width: int, part: Part) -> Any:
    return _class_of(kinds, part["kind"])(input_width, **options_of(part))


class FogNetwork(nn.Module):
    """All the parser's weights. Callers run the parts in the order that they need.

    The names of its weights are part of the stored format, and the int8 engine reads them.
    """

    def __init__(self, description: Description | Mapping[str, Any]) -> None:
        super().__init__()
        self.description = Description.of(description)
        architecture, vocabulary = self.description.architecture, self.description.vocabulary
        inputs, counts = architecture["embedding"], vocabulary.word_counts()
        self.embedding, self.extra_inputs = input_layers(
            inputs, counts, vocabulary.tags, self.description.vector_input
        )
        input_width = inputs["width"] + self.extra_inputs.width
        self.encoder = _build(ENCODERS, input_width, architecture["encoder"])
        width = self.encoder.output_width
        self.segmenter = Segmenter(inputs["width"], counts, width, **architecture["segmenter"])
        self.scorer = _build(SCORERS, width, architecture["scorer"])
        self.labeller = Labeller(width, len(vocabulary.labels), **architecture["labeller"])
        self.summary = nn.Linear(width, architecture["summary_width"])
        # A treebank may have no tags, and a layer needs a row.
        self.upos = nn.Linear(architecture["summary_width"], max(len(vocabulary.upos), 1))
        if vocabulary.treebanks:
            # Added to the embedding of each word, in training. Row 0 is no treebank, and stays 0.
            self.treebanks = nn.Embedding(1 + len(vocabulary.treebanks), inputs["width"], 0)

    def read(
        self, words: Words, embedded: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """The encoder's inputs [n, width]. One that reads whole passages also scores their gaps."""
        inputs = self.extra_inputs(words, embedded)
        if hasattr(self.encoder, "read_passages"):
            return self.encoder.read_passages(words, inputs)
        return inputs, None

    def summarize(self, states: torch.Tensor) -> torch.Tensor:
        """The narrow vector of each word, from which tags, features and lemmas are read."""
        return self.summary(states).relu()


def untrained_network(description: Description) -> FogNetwork:
    """A network with the weights that training starts from. Its encoder may have two hooks.

    The static `fetch(**options)` completes the options, and gives any of the encoder's weights.
    `initialise(network)` changes the starting weights of any part.
    """
    part, weights = description.architecture["encoder"], {}
    if fetch := getattr(_class_of(ENCODERS, part["kind"]), "fetch", None):
        options, weights = fetch(**options_of(part))
        description.architecture = description.architecture | {
            "encoder": {"kind": part["kind"]} | options
        }
    network = FogNetwork(description)
    network.encoder.load_state_dict(weights, strict=False)
    if initialise := getattr(network.encoder, "initialise", None):
        initialise(network)
    return network
