"""A `FogNetwork` with 8-bit weights, run by compiled kernels. Quantising happens on load."""

import numpy as np
import torch
from torch import nn

from ..model.inputs import Batch, Words
from ..networks.bilstm import BiLSTMEncoder
from ..networks.fog import FogNetwork
from ..networks.scorers import BiaffineScorer
from . import readout
from .bilstm import encode
from .instructions import best_instructions
from .matrices import ByteLayer, FloatLayer
from .quantise import pad, round_up
from .segmenter import FastSegmenter
from .type_cache import CAPACITY, TypeCache, TypeRows
from .word_types import embed, embedding_rows, store_products


def obstacle(network: FogNetwork) -> str | None:
    """What keeps this network off the fast path, or None if nothing does."""
    if not isinstance(network.encoder, BiLSTMEncoder):
        return "its encoder is not a BiLSTM"
    if network.extra_inputs.width:
        return "it reads tags or outside vectors"
    if type(network.scorer) is not BiaffineScorer:
        return "its scorer is not biaffine"
    if network.labeller.activation != "relu":
        return "its labeller does not use ReLU"
    if network.summary.weight.device.type != "cpu":
        return "it is not on the CPU"
    return None


def _array(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()


def classifier(layer: nn.Linear, instructions: str | None = None) -> FloatLayer:
    """`layer` for inference: `.best(rows)` is each row's class, whatever the batch."""
    weights, bias = _array(layer.weight), _array(layer.bias)
    return FloatLayer(weights, bias, instructions or best_instructions(), padding=-np.inf)


def _gates(tensor: torch.Tensor) -> np.ndarray:
    """An LSTM's [4 * width, ...] with each gate padded, and the sigmoids' inputs halved."""
    gates = _array(tensor).reshape(4, len(tensor) // 4, -1)
    gates = gates * np.array([0.5, 0.5, 1.0, 0.5], dtype=np.float32)[:, None, None]
    gates = pad(gates, 4, round_up(gates.shape[1]), gates.shape[2])
    return gates.reshape(-1, *tensor.shape[1:])


def _over_states(weights: np.ndarray) -> np.ndarray:
    """[outputs, 2 * width] with each direction's inputs padded, as the states are."""
    halves = weights.reshape(len(weights), 2, -1)
    return pad(halves, len(weights), 2, round_up(halves.shape[2])).reshape(len(weights), -1)


class FastNetwork:
    """A frozen copy of a network for which `obstacle` is None. Safe to share between threads.

    Every result for a sentence is the same to the last bit, alone or in any batch. Results for
    words are packed: sentence after sentence, without roots or padding.
    """

    def __init__(
        self, network: FogNetwork, *, instructions: str | None = None, capacity: int = CAPACITY
    ) -> None:
        self.instructions = instructions or best_instructions()
        scorer, labeller = network.scorer, network.labeller
        self._layers = self._convert_encoder(network.encoder)
        self._arc_dependent = self._byte_layer(scorer.dependent)
        self._arc_head = self._byte_layer(scorer.head)
        self._bilinear = self._float_layer(scorer.bilinear)
        self._arc_distance = _array(scorer.distance).copy()
        self._label_dependent = self._byte_layer(labeller.dependent)
        self._label_head = self._byte_layer(labeller.head)
        classes, width = labeller.distance.shape
        self._label_distance = pad(_array(labeller.distance), classes, round_up(width))
        self._label_output = self._float_layer(labeller.output, padding=-np.inf)
        self._summary = self._byte_layer(network.summary)
        self._summary_width = network.summary.out_features
        self.upos = classifier(network.upos, self.instructions)
        self._types = types = _TypeEncoder(network, self.instructions)
        self.cache = TypeCache(types.compute, types.root_gates, types.segmenter.outside, capacity)

    def _convert_encoder(self, encoder: BiLSTMEncoder) -> list[tuple[ByteLayer | None, ByteLayer]]:
        layers = []
        for depth, pair in enumerate(zip(encoder.forwards, encoder.backwards, strict=True)):
            for lstm in pair:
                assert isinstance(lstm, nn.LSTM)
                inputs, recurrent, input_bias, recurrent_bias = map(_gates, lstm.all_weights[0])
                bias = input_bias + recurrent_bias
                entry = ByteLayer(_over_states(inputs), bias, self.instructions) if depth else None
                layers.append((entry, ByteLayer(recurrent, bias * 0, self.instructions)))
        return layers

    def _byte_layer(self, layer: nn.Linear) -> ByteLayer:
        bias = np.zeros(layer.out_features) if layer.bias is None else _array(layer.bias)
        return ByteLayer(_over_states(_array(layer.weight)), bias, self.instructions)

    def _float_layer(self, layer: nn.Linear, padding: float = 0.0) -> FloatLayer:
        return FloatLayer(_array(layer.weight), _array(layer.bias), self.instructions, padding)

    def look_up(self, words: Words) -> TypeRows:
        """The words' cached rows, which the segmenter and the encoder read."""
        return self.cache.look_up(words.ids, words.strings)

    def score_boundaries(self, words: Words, types: TypeRows) -> np.ndarray:
        """Log-odds [n] that a sentence starts at each word."""
        return self._types.segmenter.score(words, types)

    def encode(self, types: TypeRows, batch: Batch) -> np.ndarray:
        """The encoder's states as uint8 [B, N + 1, width], for the methods below."""
        starts = batch.starts.astype(np.int64, copy=False)
        return encode(self._layers, types.gates, types.slots, starts, batch.lengths)

    def score_arcs(
        self, states: np.ndarray, lengths: np.ndarray, allowed: np.ndarray | None = None
    ) -> np.ndarray:
        """float32 [B, dependent, head]. Self-loops, padding and the root's row are -inf.

        With `allowed`, a bool array of that shape, no other arc is scored.
        """
        return readout.score_arcs(
            states,
            lengths,
            self._arc_dependent,
            self._arc_head,
            self._bilinear,
            self._arc_distance,
            None if allowed is None else np.ascontiguousarray(allowed).view(np.uint8),
        )

    def score_labels(
        self, states: np.ndarray, lengths: np.ndarray, heads: np.ndarray
    ) -> np.ndarray:
        """float32 [words, labels] for the arcs in `heads`, int32 [B, N + 1]."""
        scores = readout.score_labels(
            states,
            lengths,
            heads,
            self._label_dependent,
            self._label_head,
            self._label_distance,
            self._label_output,
        )
        return scores[:, : self._label_output.outputs]

    def summarize(self, states: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """[words, summary width], from which tags, features and lemmas are read."""
        summaries = readout.summarize(states, lengths, self._summary)
        return np.ascontiguousarray(summaries[:, : self._summary_width])


class _TypeEncoder:
    """Computes a word type's rows of the cache, in float32."""

    def __init__(self, network: FogNetwork, instructions: str) -> None:
        self._embedding = network.embedding
        self._table = _array(network.embedding.table).copy()
        norm = network.embedding.norm
        self._epsilon = norm.eps
        self._gain, self._shift = _array(norm.weight).copy(), _array(norm.bias).copy()
        first = [
            [_gates(tensor) for tensor in layers[0].all_weights[0]]
            for layers in (network.encoder.forwards, network.encoder.backwards)
        ]
        self._gates = FloatLayer(
            np.concatenate([tensors[0] for tensors in first]),
            np.concatenate([tensors[2] + tensors[3] for tensors in first]),
            instructions,
        )
        weights = {name: _array(tensor) for name, tensor in network.state_dict().items()}
        self.segmenter = FastSegmenter(weights, instructions, network.description["words"])
        self.root_gates = _stored(self._gates, _array(network.encoder.root))

    def compute(self, words: list[str], gates: np.ndarray, windows: np.ndarray) -> None:
        vectors = embed(embedding_rows(words, self._embedding), self._table, self._epsilon)
        vectors *= self._gain
        vectors += self._shift
        store_products(self._gates, vectors, gates)
        self.segmenter.compute(words, vectors, windows)


def _stored(layer: FloatLayer, vector: np.ndarray) -> np.ndarray:
    """`layer(vector)` as a row of the cache."""
    row = np.empty(layer.outputs, dtype=np.int16)
    store_products(layer, vector[None], row[None])
    return row
