"""The first-order graph-based parser's network, built from a JSON description."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from ..errors import DistparseError
from .bilstm import BiLSTMEncoder
from .embedding import ExtraInputs, WordEmbedding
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


def _build(kinds: dict[str, Callable[..., Any]], input_width: int, part: dict[str, Any]) -> Any:
    options = dict(part)
    kind = options.pop("kind")
    if kind not in kinds:
        raise DistparseError(f"This version has no network part {kind!r}. Upgrade spacy-distparse.")
    return kinds[kind](input_width, **options)


class FogNetwork(nn.Module):
    """All the parser's weights. Callers run the parts in the order that they need.

    `description` holds the `architecture`, and what was found in the training data: `words`
    with their counts, `tags` that are read, `upos` and `labels` that are predicted (the root's
    label first), the `vector_input` width, the `decoder`, and the calibration: `temperatures`
    and, if there is one, a `boundary_bias`.
    """

    def __init__(self, description: dict[str, Any]) -> None:
        super().__init__()
        self.description = description
        architecture = description["architecture"]
        inputs = architecture["embedding"]
        self.embedding = WordEmbedding(
            description["words"], width=inputs["width"], buckets=inputs["buckets"]
        )
        self.extra_inputs = ExtraInputs(
            description["tags"],
            tag_width=inputs["tag_width"],
            vector_input=description["vector_input"],
            vector_width=inputs["vector_width"],
        )
        self.segmenter = Segmenter(
            inputs["width"], description["words"], **architecture["segmenter"]
        )
        input_width = inputs["width"] + self.extra_inputs.width
        self.encoder = _build(ENCODERS, input_width, architecture["encoder"])
        width = self.encoder.output_width
        self.scorer = _build(SCORERS, width, architecture["scorer"])
        self.labeller = Labeller(width, len(description["labels"]), **architecture["labeller"])
        self.summary = nn.Linear(width, architecture["summary_width"])
        # A treebank may have no tags, and a layer needs a row.
        self.upos = nn.Linear(architecture["summary_width"], max(len(description["upos"]), 1))

    def summarize(self, states: torch.Tensor) -> torch.Tensor:
        """The narrow vector of each word, from which tags, features and lemmas are read."""
        return self.summary(states).relu()
