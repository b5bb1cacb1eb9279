"""A saved model with 8-bit weights, run by compiled kernels. Quantising happens on load."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..model.inputs import Batch, Words
from ..model.saved import SavedModel
from ..model.table_rows import TableRows
from ..model.weights import Weights
from . import readout
from .bilstm.encoder import QuantisedBiLSTM, Reading, over_states
from .bilstm.lstm import Encoder, encode
from .encoders import TWINS
from .kernels.instructions import best_instructions
from .kernels.matrices import FloatLayer, QuantisedLayer, RoundingLayer
from .kernels.quantise import pad, round_up
from .segmenter import FastSegmenter
from .shapes import check_shapes
from .whole_batch import BatchParser
from .word_types.cache import CAPACITY, TypeCache, TypeRows
from .word_types.loops import embed, embedding_rows, store_products

_NORM_EPSILON = 1e-5  # torch's
# Wider summaries are those of large models. Rounding their heads would gain them no speed.
_WIDEST_ROUNDED = 128


def obstacle(network: Any) -> str | None:
    """What keeps a torch network or a `SavedModel` off the fast path, or None if nothing does."""
    description = network.description
    architecture = description.architecture
    twin = TWINS.get(architecture["encoder"]["kind"])
    if lack := twin.obstacle(architecture["encoder"]) if twin else "its encoder has no int8 twin":
        return lack
    if architecture["embedding"]["tag_width"] or description.vector_input:
        return "it reads tags or outside vectors"
    if architecture["embedding"].get("composed"):
        return "its embeddings are composed"
    if architecture["scorer"]["kind"] != "biaffine":
        return "its scorer is not biaffine"
    if architecture["labeller"]["activation"] != "relu":
        return "its labeller does not use ReLU"
    if hasattr(network, "summary") and not network.summary.weight.is_cpu:
        return "it is not on the CPU"
    return None


def classifier(layer: Any, instructions: str | None = None) -> FloatLayer:
    """A `SavedModel` of one layer, or a torch one: `.best(rows)` is each row's class."""
    weights = layer.weights if isinstance(layer, SavedModel) else Weights.of_network(layer)
    kind = RoundingLayer if weights["weight"].shape[1] <= _WIDEST_ROUNDED else FloatLayer
    return kind(weights["weight"], weights["bias"], instructions or best_instructions(), -np.inf)


def _float_layer(
    weights: Mapping[str, np.ndarray], prefix: str, instructions: str, padding: float = 0.0
) -> FloatLayer:
    return FloatLayer(weights[f"{prefix}weight"], weights[f"{prefix}bias"], instructions, padding)


class FastNetwork:
    """A frozen copy of a model for which `obstacle` is None. Safe to share between threads.

    Every result for a sentence is the same to the last bit, alone or in any batch. Results for
    words are packed: sentence after sentence, without roots or padding.
    """

    def __init__(
        self, network: Any, *, instructions: str | None = None, capacity: int = CAPACITY
    ) -> None:
        """`network` is a `SavedModel` or a torch `FogNetwork`."""
        model = SavedModel.of(network)
        check_shapes(model)
        weights = model.weights
        self.instructions = kernels = instructions or best_instructions()

        def quantised(name: str) -> QuantisedLayer:
            matrix = weights[f"{name}.weight"]
            bias = weights.get(f"{name}.bias", np.zeros(len(matrix)))
            return QuantisedLayer(over_states(matrix), bias, kernels)

        encoder = model.description.architecture["encoder"]
        self.encoder = TWINS[encoder["kind"]](encoder, weights, kernels)
        self._scorer = (
            quantised("scorer.dependent"),
            quantised("scorer.head"),
            _float_layer(weights, "scorer.bilinear.", kernels),
            weights["scorer.distance"].copy(),
        )
        distance = weights["labeller.distance"]
        self._labeller = (
            quantised("labeller.dependent"),
            quantised("labeller.head"),
            pad(distance, len(distance), round_up(distance.shape[1])),
            _float_layer(weights, "labeller.output.", kernels, -np.inf),
        )
        self._summary = quantised("summary")
        self._summary_width = len(weights["summary.bias"])
        self.upos = _float_layer(weights, "upos.", kernels, -np.inf)
        self.parse_batch = BatchParser(
            Encoder(self.encoder.layers),
            readout.ArcScorer(*self._scorer),
            readout.Labeller(*self._labeller),
            self._summary,
            self.upos,
        )
        self._types = types = _TypeEncoder(model, self.encoder, kernels)
        self.cache = TypeCache(
            types.compute, self.encoder.root_row, types.segmenter.outside, capacity
        )

    def look_up(self, words: Words) -> TypeRows:
        """The words' cached rows, which the segmenter and the encoder read."""
        return self.cache.look_up(words.ids, words.strings)

    def score_boundaries(self, words: Words, types: TypeRows, reading: Reading) -> np.ndarray:
        """Log-odds [n] that a sentence starts at each word."""
        return self._types.segmenter.score(
            words, types, reading.boundary_scores, lambda windows: self.encode(reading, windows)
        )

    def encode(self, reading: Reading, batch: Batch) -> np.ndarray:
        """The encoder's states as uint8 [B, N + 1, width], for the methods below."""
        starts = batch.starts.astype(np.int64, copy=False)
        return encode(self.encoder.layers, reading.gates, reading.slots, starts, batch.lengths)

    def score_arcs(
        self, states: np.ndarray, lengths: np.ndarray, allowed: np.ndarray | None = None
    ) -> np.ndarray:
        """float32 [B, dependent, head]. Self-loops, padding and the root's row are -inf.

        With `allowed`, a bool array of that shape, no other arc is scored.
        """
        mask = None if allowed is None else np.ascontiguousarray(allowed).view(np.uint8)
        return readout.score_arcs(states, lengths, *self._scorer, mask)

    def score_labels(
        self, states: np.ndarray, lengths: np.ndarray, heads: np.ndarray
    ) -> np.ndarray:
        """float32 [words, labels] for the arcs in `heads`, int32 [B, N + 1]."""
        scores = readout.score_labels(states, lengths, heads, *self._labeller)
        return scores[:, : self._labeller[-1].outputs]

    def summarize(self, states: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """[words, summary width], from which tags, features and lemmas are read."""
        summaries = readout.summarize(states, lengths, self._summary)
        return np.ascontiguousarray(summaries[:, : self._summary_width])


class _TypeEncoder:
    """Computes a word type's rows of the cache."""

    def __init__(self, model: SavedModel, encoder: QuantisedBiLSTM, instructions: str) -> None:
        weights, vocabulary = model.weights, model.description.vocabulary
        buckets = model.description.architecture["embedding"]["buckets"]
        self._rows = TableRows(vocabulary.words, buckets)
        self._steps = weights.steps("embedding.table")
        self._table = (weights if self._steps is None else weights.stored)["embedding.table"]
        self._gain, self._shift = weights["embedding.norm.weight"], weights["embedding.norm.bias"]
        self._gates = encoder.type_layer
        own = {n: weights[n] for n in weights if n.startswith(("segmenter.", "embedding.norm."))}
        self.segmenter = FastSegmenter(own, instructions, vocabulary.word_counts())

    def compute(self, words: list[str], gates: np.ndarray, windows: np.ndarray) -> None:
        vectors = embed(embedding_rows(words, self._rows), self._table, _NORM_EPSILON, self._steps)
        vectors *= self._gain
        vectors += self._shift
        store_products(self._gates, vectors, gates)
        self.segmenter.compute(words, vectors, windows)
