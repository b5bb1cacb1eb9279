"""The int8 twin of `networks.transformer.TransformerEncoder`."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ...model.description import Part
from ...model.encoders import TransformerDescription, has_bert_layout, options_of
from ...model.inputs import Words
from ...model.pieces import PieceSplitter, Windows, read_tokenizer
from ...model.weights import Weights
from ..bilstm.encoder import QuantisedBiLSTM, Reading, Shapes, stored_row
from ..kernels.matrices import FloatLayer
from ..kernels.quantise import GATE_STEPS, pad, round_up
from ..word_types.cache import TypeRows
from .bert import QuantisedBert, rounded_arrays
from .cache import QuantisedWeights, cached_weights
from .linear import Rounded, suits_kernels

_PRETRAINED = "encoder.pretrained."
_PIECES_AT_ONCE = 288  # MOST_ROWS of products.pyx


class QuantisedTransformer(QuantisedBiLSTM):
    """Gives each running word its own input to the BiLSTM. The cache of types holds embeddings."""

    prefix = "encoder.bilstm."
    uses_threads = True

    def __init__(self, part: Part, weights: Weights, instructions: str) -> None:
        description = TransformerDescription(**options_of(part))
        adapters = {
            name.removeprefix(_PRETRAINED): weights[name]
            for name in weights
            if name.endswith((".down", ".up"))
        }
        self.shared = shared = _fixed_weights(description, weights)
        self.splitter = PieceSplitter(
            shared.tokenizer, description.pieces_a_window, description.lone_spaces
        )
        self.bert = QuantisedBert(shared.arrays, description.config, adapters, instructions)
        boundary = weights["encoder.boundary.weight"], weights["encoder.boundary.bias"]
        self._boundary = FloatLayer(*boundary, instructions)

        self.layers = self._lstm_layers(description.depth, weights, instructions)
        matrix, bias = self._first_layer(weights)
        root = weights[f"{self.prefix}root"]
        self._root_gates = stored_row(FloatLayer(matrix, bias, instructions), root)
        # The entry layer reads a word's vector, and then its padded embedding as it is cached.
        inputs, hidden = len(root) - len(self.bert.typical_output), len(self.bert.typical_output)
        padded = round_up(inputs)
        matrix = pad(np.roll(matrix, hidden, axis=1), len(matrix), hidden + padded)
        rounded = Rounded.of(
            matrix * GATE_STEPS, pad(self.bert.typical_output, hidden + padded)[None]
        )
        self._entry = rounded.linear(bias * GATE_STEPS, instructions)
        self.type_layer = FloatLayer(np.eye(padded, inputs), np.zeros(padded), instructions)
        self.root_row = np.zeros(padded, dtype=np.int16)

    @staticmethod
    def obstacle(part: Part) -> str | None:
        description = TransformerDescription(**options_of(part))
        config = description.config
        if not description.passages:
            return "its transformer reads each sentence alone"
        if not has_bert_layout(config):
            return "its transformer does not have BERT's layout"
        if not suits_kernels(config["hidden_size"], config["intermediate_size"]):
            return "its transformer's widths are not multiples of 16"
        return None

    @classmethod
    def shapes(cls, part: Part, inputs: int, weights: Weights) -> Shapes:
        hidden = part["config"]["hidden_size"]
        boundary: Shapes = {"encoder.boundary.weight": (2, hidden), "encoder.boundary.bias": (2,)}
        return super().shapes(part, inputs + hidden, weights) | boundary

    def read(self, words: Words, types: TypeRows, threads: int = 1) -> Reading:
        gates = np.empty((1 + len(words), len(self._root_gates)), dtype=np.int16)
        gates[0] = self._root_gates
        as_first, as_last = edges = np.empty((2, len(words)), dtype=np.float32)
        for own, vectors in self._word_vectors(self.splitter.passage_windows(words), threads):
            edges[:, own] = self._boundary(vectors)[:, :2].T
            embedded = types.gates[types.slots[own]] * np.float32(1 / GATE_STEPS)
            sums = self._entry(np.hstack([vectors, embedded]))
            gates[1:][own] = np.rint(sums.clip(-32767, 32767, out=sums), out=sums)
        scores = as_first + np.roll(as_last, 1) * ~words.paragraph_starts
        return Reading(gates, np.arange(1, len(gates), dtype=np.int32), scores)

    def _word_vectors(self, windows: Windows, threads: int) -> Iterator[tuple[slice, np.ndarray]]:
        """Runs of words, with the mean of each one's pieces: float32 [words, hidden]."""
        edges = np.append(0, windows.sizes.cumsum())  # among the `windows.rows`
        waiting = np.empty((0, len(self.bert.typical_output)), dtype=np.float32)
        done = 0
        for first, states in self._states(windows, threads):
            start, end = windows.rows.searchsorted([first, first + len(states)])
            waiting = np.concatenate([waiting, states[windows.rows[start:end] - first]])
            # The last word's other pieces may be in the next window.
            whole = edges.searchsorted(end, "right") - 1
            places, sizes = edges[done:whole] - edges[done], windows.sizes[done:whole]
            sums = waiting[places]
            for piece in range(1, sizes.max(initial=0)):
                sums[sizes > piece] += waiting[places[sizes > piece] + piece]
            yield slice(done, whole), sums / sizes[:, None].astype(np.float32)
            waiting, done = waiting[edges[whole] - edges[done] :], whole

    def _states(self, windows: Windows, threads: int) -> Iterator[tuple[int, np.ndarray]]:
        """The top states of a few windows at a time, each with its first place in `windows.ids`."""
        lengths = windows.lengths.astype(np.int64)
        edges = np.append(0, lengths.cumsum())
        size = min(_PIECES_AT_ONCE, -(-edges[-1] // threads))
        cuts = [0]
        while cuts[-1] < len(lengths):
            cuts.append(max(edges.searchsorted(edges[cuts[-1]] + size, "right") - 1, cuts[-1] + 1))

        def run(first: int, last: int) -> tuple[int, np.ndarray]:
            ids = windows.ids[edges[first] : edges[last]]
            return edges[first], self.bert(ids, lengths[first:last])

        if threads == 1:
            yield from map(run, cuts, cuts[1:])
        else:
            with ThreadPoolExecutor(threads) as pool:
                yield from pool.map(run, cuts, cuts[1:])


def _fixed_weights(description: TransformerDescription, weights: Weights) -> QuantisedWeights:
    if public := description.public:
        return cached_weights(public)

    def read(name: str, rows: slice = slice(None)) -> np.ndarray:
        return weights.stored[_PRETRAINED + name][rows].astype(np.float32)

    assert description.tokenizer is not None
    tokenizer = read_tokenizer(description.tokenizer)
    return QuantisedWeights(dict(rounded_arrays(read, description.config, tokenizer)), tokenizer)
