"""The k best labelled trees of a sentence in a Doc."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc, Span

from ...errors import DistparseError
from ...model.inputs import Batch
from ...parsing.driver import score_batches, score_labels
from ...parsing.sentences import refuse_long_sentences
from ..doc_io.arc_mask import word_filter
from ..doc_io.given_arcs import DocArcs, read_given
from ..doc_io.packing import pack_docs
from ..training.torch_model import Task

if TYPE_CHECKING:
    from .fog_parser import FogParser


class Tree(NamedTuple):
    """One parse of a sentence. Its lists leave out whitespace tokens, as CoNLL-U does."""

    heads: list[int]  # 0 for the root, and otherwise a word counted from 1
    deps: list[str]
    probability: float  # of these heads, among all allowed trees


def best_parses(parser: "FogParser", sentence: Span | Doc, k: int) -> list[Tree]:
    """See `FogParser.kbest`."""
    if k < 1:
        raise DistparseError(f"k must be at least 1, not {k}.")
    span, settings, names = sentence[:], parser.settings, parser.labels
    packed = pack_docs([span.doc], skip_invisible=True)
    start, end = packed.tokens.searchsorted([span.start, span.end]).tolist()
    if start == end:
        return []
    if (packed.preset[start + 1 : end] > 0).any():
        raise DistparseError(
            f"kbest takes one sentence, and {span.text[:60]!r} holds several. "
            "Call it on each of doc.sents."
        )
    batch = Batch(np.array([start]), np.array([end - start], dtype=np.int32))
    refuse_long_sentences(batch, packed.words, settings.max_sentence_length)
    arcs = None if parser.overwrite else DocArcs(packed, reopen=True)
    given = read_given(packed, arcs, parser.spans, names)
    if given is not None:
        given.refuse_crossed_edges(start, end)
    kept = arcs.labels[start:end].tolist() if arcs else [0] * (end - start)
    arc_filter = word_filter([span.doc], packed.tokens, parser.filter_min_length)

    def run(vectors: torch.Tensor | None) -> list[Tree]:
        embedded = parser.engine.embed(packed.with_vectors(vectors))
        (scored,) = score_batches(embedded, batch, settings, given=given, arc_filter=arc_filter)
        trees, temperature = [], settings.temperatures.heads * settings.temperatures.trees
        for heads, probability in scored.allowed(0, settings).best(k, temperature):
            scores = score_labels(scored.encoded, batch, np.insert(heads, 0, 0)[None], given)
            labels = zip(kept, scores.argmax(axis=1), strict=True)
            deps = [span.vocab.strings[own] if own else names[best] for own, best in labels]
            trees.append(Tree(heads.tolist(), deps, probability))
        return trees

    return parser.model.predict(Task([span.doc], run))
