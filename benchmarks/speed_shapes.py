"""Time the parts of a fast model in several shapes, or train the shapes briefly and score them.

python benchmarks/speed_shapes.py
python benchmarks/speed_shapes.py --labelled labelled --dev dev.conllu
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
from speed_rounds import table

from spacy_distparse.runtime.bilstm.lstm import encode
from spacy_distparse.runtime.kernels.matrices import (
    FloatLayer,
    QuantisedLayer,
    supported_instructions,
)
from spacy_distparse.runtime.readout import score_arcs, score_labels

_RANDOM = np.random.default_rng(0)
_LENGTHS = _RANDOM.gamma(3, 7, 450).astype(np.int32).clip(1, 90)
_WORDS, _TYPES, _LABELS, _DISTANCES = int(_LENGTHS.sum()), 30_000, 51, 50


def layer(kind: type, inputs: int, outputs: int, kernels: str) -> object:
    return kind(_RANDOM.normal(size=(outputs, inputs)) / 8, np.zeros(outputs), kernels)


def bilstm(width: int, depth: int, kernels: str) -> Callable[[], object]:
    def gates(inputs: int) -> object:
        return layer(QuantisedLayer, inputs, 4 * width, kernels)

    layers = [(gates(2 * width) if k > 1 else None, gates(width)) for k in range(2 * depth)]
    types = np.ones((_TYPES, 8 * width), dtype=np.int16)
    slots = (_RANDOM.zipf(1.2, _WORDS) % _TYPES).astype(np.int32)
    starts = _LENGTHS.cumsum(dtype=np.int64) - _LENGTHS
    return lambda: encode(layers, types, slots, starts, _LENGTHS)


def readout(width: int, kernels: str) -> Callable[[], object]:
    """Over a BiLSTM of 80, on sentences of the mean length."""
    lengths = np.full(_WORDS // 21, 21, dtype=np.int32)
    states = np.full((len(lengths), 22, 160), 130, dtype=np.uint8)
    heads = np.zeros(states.shape[:2], dtype=np.int32)
    readers = [layer(QuantisedLayer, 160, width, kernels) for _ in range(4)]
    bilinear, output = (layer(FloatLayer, width, size, kernels) for size in (width, _LABELS))
    distances = np.zeros((_DISTANCES, width), dtype=np.float32)
    return lambda: (
        score_arcs(states, lengths, *readers[:2], bilinear, distances[:, 0].copy()),
        score_labels(states, lengths, heads, *readers[2:], distances, output),
    )


def microseconds(run: Callable[[], object]) -> str:
    seconds = []
    for _ in range(7):
        start = time.thread_time()
        run()
        seconds.append(time.thread_time() - start)
    return f"{np.median(seconds) / _WORDS * 1e6:.2f}"


def time_shapes() -> None:
    kernels = supported_instructions()[:0:-1] or ["portable"]
    rows = [
        [f"BiLSTM, {depth} × {width}", *(microseconds(bilstm(width, depth, k)) for k in kernels)]
        for depth, width in [(2, 96), (2, 80), (2, 64), (3, 48), (1, 128)]
    ]
    rows += [
        [f"Scorer and labeller, {width}", *(microseconds(readout(width, k)) for k in kernels)]
        for width in (64, 48, 32)
    ]
    table("What a model's shape costs", ["Microseconds a word", *kernels], rows)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--labelled", help="text that `distparse label` wrote, to train on")
    arguments.add_argument("--dev", help="a treebank to score the trained shapes on")
    arguments.add_argument("--transformer", help="whose word pieces start the embeddings")
    arguments.add_argument("--words", type=int, default=2_500_000, help="that each shape reads")
    options = arguments.parse_args()
    if bool(options.labelled) != bool(options.dev):
        arguments.error("--labelled and --dev go together")
    if options.labelled:
        from speed_shapes_training import score_shapes  # It needs torch.

        score_shapes(options.labelled, options.dev, options.transformer, options.words)
    else:
        time_shapes()


if __name__ == "__main__":
    main()
