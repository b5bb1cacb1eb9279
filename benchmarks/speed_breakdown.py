"""Where the time of a word goes, beside the least that its multiplications could take."""

import gc
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from spacy.language import Language
from speed_rounds import Text, table
from speed_worker import use_kernels

from spacy_distparse.catalogue.models import installed_folder
from spacy_distparse.catalogue.pipelines import load_pipeline
from spacy_distparse.pipeline.backbone.backbone import Backbone
from spacy_distparse.pipeline.components.fog_parser import FogParser
from spacy_distparse.pipeline.components.lemmatizer import Lemmatizer
from spacy_distparse.pipeline.components.morphologizer import Morphologizer
from spacy_distparse.pipeline.components.word_columns import WordColumn
from spacy_distparse.runtime.engine import FastEmbedded
from spacy_distparse.runtime.kernels.matrices import FloatLayer, QuantisedLayer, RoundingLayer
from spacy_distparse.runtime.network import FastNetwork
from spacy_distparse.runtime.transformer.bert import QuantisedBert
from spacy_distparse.runtime.transformer.encoder import QuantisedTransformer

_TRANSFORMER, _NETWORK = "Transformer", "BiLSTM, arcs, best tree, labels, UPOS and confidence"
_HEADS, _REST = "Tags and features", "The rest: batching, NumPy and `nlp.pipe`"
_STAGES: list[tuple[str, Any, str]] = [
    ("Tokenizer", Language, "make_doc"),
    ("Reading Docs", Backbone, "pack"),
    ("Word types: look-up, and rows for new ones", FastNetwork, "look_up"),
    (_TRANSFORMER, QuantisedTransformer, "read"),
    ("Sentence boundaries", FastEmbedded, "boundary_scores"),
    (_NETWORK, FastEmbedded, "parse"),
    ("Writing trees and confidence", FogParser, "set_annotations"),
    (_HEADS, WordColumn, "values"),
    (_HEADS, Morphologizer, "values"),
    ("Lemmas", Lemmatizer, "values"),
]
_READERS = "scorer.dependent", "scorer.head", "labeller.dependent", "labeller.head", "summary"
_IN_FLOATS = "scorer.bilinear", "labeller.output", "upos"


def product_rates(kernels: str) -> np.ndarray:
    """The multiply-adds a second of a large product: in int8, and in float32."""
    random = np.random.default_rng(0)
    weights, bias = random.normal(size=(512, 256)), np.zeros(512)
    states = random.integers(1, 256, size=(480, 256), dtype=np.uint8)
    rates = []
    for kind, rows in (QuantisedLayer, states), (FloatLayer, states.astype(np.float32)):
        layer, seconds = kind(weights, bias, kernels), []
        for _ in range(50):
            start = time.thread_time()
            layer(rows)
            seconds.append(time.thread_time() - start)
        rates.append(len(rows) * weights.size / min(seconds))
    return np.array(rates)


def multiply_adds(nlp: Language, pieces_a_word: float) -> dict[str, tuple[float, float]]:
    """The int8 and float32 multiply-adds of one word, by stage, without those between words."""
    saved = nlp.get_pipe("fog_parser").shim.saved
    sizes = {name: array.size for name, array in saved.weights.stored.items()}
    lstm = sum(size for name, size in sizes.items() if ".weight_" in name)
    entry = sum(size for name, size in sizes.items() if ".0.weight_ih" in name)
    readers, floats = (sum(sizes[f"{n}.weight"] for n in each) for each in (_READERS, _IN_FLOATS))
    heads = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, WordColumn)]
    classes = [head.layer for head in heads if not isinstance(head, Lemmatizer)]
    of_heads = [0, 0]
    for layer in classes:
        of_heads[not isinstance(layer, RoundingLayer)] += layer.inputs * layer.outputs
    # A BiLSTM's first product is cached.
    work = {_NETWORK: (lstm - entry + readers, floats), _HEADS: tuple(of_heads)}
    if config := saved.description.architecture["encoder"].get("config"):
        width = config["hidden_size"]
        layer = width * (4 * width + 2 * config["intermediate_size"])
        work[_TRANSFORMER] = (pieces_a_word * config["num_hidden_layers"] * layer + entry, 0)
    return work


def breakdown(nlp: Language, texts: list[str], rates: np.ndarray) -> dict[str, np.ndarray]:
    """For each stage, the microseconds a word that it took, and those at the `rates`."""
    spent: Counter[str] = Counter()

    def timed(name: str, function: Callable) -> Callable:
        def call(*arguments: Any) -> Any:
            start = time.thread_time() - spent.total()  # Stages inside it count only once.
            result = function(*arguments)
            spent[name] += time.thread_time() - spent.total() - start
            return result

        return call

    def counting(bert: QuantisedBert, ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        pieces.append(len(ids))
        return run_bert(bert, ids, lengths)

    pieces: list[int] = []
    run_bert = QuantisedBert.__call__
    with ExitStack() as patches:
        patches.enter_context(mock.patch.object(QuantisedBert, "__call__", counting))
        for name, owner, method in _STAGES:
            stand_in = timed(name, getattr(owner, method))
            patches.enter_context(mock.patch.object(owner, method, stand_in))
        words = timed(_REST, lambda: sum(map(len, nlp.pipe(texts))))()
    work = multiply_adds(nlp, sum(pieces) / words)
    stages = {
        name: 1e6 * np.array([seconds / words, (work.get(name, 0) / rates).sum()])
        for name, seconds in spent.items()
    }
    return stages | {"Total": sum(stages.values())}


def print_breakdown(text: Text, accurate: str, kernels: str, scale: float) -> None:
    use_kernels(kernels)
    rates, columns = product_rates(kernels), {}
    amounts = {"en_ud": (1_000_000 * scale**2, 300_000 * scale)}
    if Path(accurate).is_dir() or installed_folder(accurate):
        amounts[accurate] = 2000, 20_000 * scale
    for model, (warm_up, timed) in amounts.items():
        nlp = load_pipeline(model)
        for _ in nlp.pipe(text.take(warm_up)):
            pass
        gc.collect()
        gc.freeze()  # as in speed_worker.py
        columns[model] = breakdown(nlp, text.take(timed), rates)
    header = [each for model in columns for each in (f"`{Path(model).name}`", "Its limit")]
    rows = [
        [name, *(_cell(time) for each in columns.values() for time in each.get(name, (0, 0)))]
        for name in [*dict.fromkeys(name for name, _, _ in _STAGES), _REST, "Total"]
    ]
    table("Where the time goes", ["Microseconds a word", *header], rows)
    integers, floats = rates / 1e9
    print(f"\nBillions of multiply-adds a second: {integers:.0f} in int8, {floats:.0f} in float32.")


def _cell(microseconds: float) -> str:
    return f"{microseconds:.{2 if microseconds < 10 else 0}f}" if microseconds else ""
