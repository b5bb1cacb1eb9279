"""The BiLSTM's int8 twin, on which other encoders' twins build."""

from typing import NamedTuple

import numpy as np

from ...model.description import Part
from ...model.encoders import BiLSTMDescription, options_of
from ...model.inputs import Words
from ...model.weights import Weights
from ..kernels.matrices import FloatLayer, QuantisedLayer, RoundingLayer
from ..kernels.quantise import pad, round_up
from ..word_types.cache import TypeRows
from ..word_types.loops import store_products

Shapes = dict[str, tuple[int, ...]]
_DIRECTIONS = ("forwards", "backwards")


class Reading(NamedTuple):
    """What an encoder makes of running words, before their sentences are known."""

    gates: np.ndarray  # int16 [rows, 8 * width]: the first LSTM layer's input; row 0 is the root
    slots: np.ndarray  # int32 [n]: each word's row
    boundary_scores: np.ndarray | None = None  # float32 [n], if it has an opinion


class QuantisedBiLSTM:
    """The first layer's input depends on a word's type alone, so the cache of types holds it."""

    prefix = "encoder."  # of the BiLSTM's weights
    uses_threads = False  # in `read`

    layers: list[tuple[QuantisedLayer | None, QuantisedLayer]]  # as `lstm.Encoder` takes them
    type_layer: FloatLayer  # from a word's embedding to its row in the cache of types
    root_row: np.ndarray  # int16: row 0 of that cache

    def __init__(self, part: Part, weights: Weights, instructions: str) -> None:
        description = BiLSTMDescription(**options_of(part))
        self.layers = self._lstm_layers(description.depth, weights, instructions)
        self.type_layer = RoundingLayer(*self._first_layer(weights), instructions)
        self.root_row = stored_row(self.type_layer, weights[f"{self.prefix}root"])

    @staticmethod
    def obstacle(part: Part) -> str | None:
        """What keeps this encoder off the int8 path, if anything does."""
        return None

    @classmethod
    def shapes(cls, part: Part, inputs: int, weights: Weights) -> Shapes:
        """Of the weights that compiled code trusts, for word embeddings `inputs` wide."""
        width, depth = part["width"], part["depth"]
        has_more = f"{cls.prefix}forwards.{depth}.bias_ih_l0" in weights
        if has_more or not 1 <= depth <= len(weights.stored):
            raise ValueError("the encoder does not have as many layers as its description")
        shapes: Shapes = {f"{cls.prefix}root": (inputs,)}
        for number in range(depth):
            for layer in (f"{cls.prefix}{direction}.{number}" for direction in _DIRECTIONS):
                shapes[f"{layer}.weight_ih_l0"] = (4 * width, 2 * width if number else inputs)
                shapes[f"{layer}.weight_hh_l0"] = (4 * width, width)
                shapes[f"{layer}.bias_ih_l0"] = shapes[f"{layer}.bias_hh_l0"] = (4 * width,)
        return shapes

    def read(self, words: Words, types: TypeRows, threads: int = 1) -> Reading:
        return Reading(types.gates, types.slots)

    def _lstm_layers(
        self, depth: int, weights: Weights, instructions: str
    ) -> list[tuple[QuantisedLayer | None, QuantisedLayer]]:
        layers = []
        for number in range(depth):
            for direction in _DIRECTIONS:
                inputs, recurrent, bias = _lstm(weights, f"{self.prefix}{direction}.{number}")
                entry = QuantisedLayer(over_states(inputs), bias, instructions) if number else None
                layers.append((entry, QuantisedLayer(recurrent, bias * 0, instructions)))
        return layers

    def _first_layer(self, weights: Weights) -> tuple[np.ndarray, np.ndarray]:
        """The input weights and the bias of both directions."""
        both = (_lstm(weights, f"{self.prefix}{direction}.0") for direction in _DIRECTIONS)
        matrices, _, biases = zip(*both, strict=True)
        return np.concatenate(matrices), np.concatenate(biases)


def _lstm(weights: Weights, name: str) -> list[np.ndarray]:
    """The input weights, the recurrent weights and the bias."""
    parts = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    *matrices, one, other = (_gates(weights[f"{name}.{part}_l0"]) for part in parts)
    return [*matrices, one + other]


def _gates(array: np.ndarray) -> np.ndarray:
    """An LSTM's [4 * width, ...] with each gate padded, and the sigmoids' inputs halved."""
    gates = array.reshape(4, len(array) // 4, -1)
    gates = gates * np.array([0.5, 0.5, 1.0, 0.5], dtype=np.float32)[:, None, None]
    gates = pad(gates, 4, round_up(gates.shape[1]), gates.shape[2])
    return gates.reshape(-1, *array.shape[1:])


def over_states(weights: np.ndarray) -> np.ndarray:
    """[outputs, 2 * width] with each direction's inputs padded, as the states are."""
    halves = weights.reshape(len(weights), 2, -1)
    return pad(halves, len(weights), 2, round_up(halves.shape[2])).reshape(len(weights), -1)


def stored_row(layer: FloatLayer, vector: np.ndarray) -> np.ndarray:
    """`layer(vector)` as a row of the cache."""
    row = np.empty(layer.outputs, dtype=np.int16)
    store_products(layer, vector[None], row[None])
    return row
