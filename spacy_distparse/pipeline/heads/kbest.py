"""The k best labelled trees of a sentence in a Doc."""

import weakref
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from spacy.attrs import DEP, ENT_IOB, HEAD, ORTH, POS, SENT_START, TAG
from spacy.tokens import Doc, Span

from ...errors import DistparseError
from ...pickles import stable_name
from ..backbone.backbone import Backbone
from ..doc_io.arrays.given_arcs import DocArcs, read_given
from ..doc_io.extensions.arc_mask import word_filter

_WATCHED = [ORTH, SENT_START, HEAD, DEP, TAG, POS, ENT_IOB]


@stable_name
class Tree(NamedTuple):
    """One parse of a sentence. Its lists are of the words that CoNLL-U gives, not of tokens."""

    heads: list[int]  # 0 for the root, and otherwise a word counted from 1
    deps: list[str]
    probability: float  # of these heads, among all allowed trees


class ReadDoc:
    """What a backbone has read from a whole Doc, kept for the Doc's next sentence."""

    def __init__(self, backbone: Backbone, doc: Doc) -> None:
        packed, options = backbone.pack([doc]), backbone.options
        arcs = None if options.overwrite else DocArcs(packed, reopen=True)
        self.given = read_given(packed, arcs, options.spans, backbone.labels)
        self.kept_labels = arcs.labels if arcs else np.zeros(len(packed.words), dtype=np.uint64)
        self.arc_filter = word_filter([doc], packed.rows, options.filter_min_length)
        self.embedded = len(packed.words) and backbone.apply(packed, backbone.engine.embed)
        self.tags = backbone.given_tags(packed)
        self.packed = replace(packed, docs=(), layout=packed.layout.without_docs())
        self._doc = weakref.ref(doc)
        self._tokens = doc.to_array(_WATCHED)
        self._circumstances = _circumstances(backbone, doc)

    def still_holds(self, backbone: Backbone, span: Span) -> bool:
        """Looks at the span's tokens alone, or a walk over all sentences would be quadratic."""
        return (
            self._doc() is span.doc
            and self._circumstances == _circumstances(backbone, span.doc)
            and np.array_equal(self._tokens[span.start : span.end], span.to_array(_WATCHED))
        )


def _circumstances(backbone: Backbone, doc: Doc) -> tuple:
    options = backbone.options
    group = doc.spans.get(options.spans)
    settings = options.overwrite, options.spans, options.filter_min_length
    return backbone.engine, settings, len(doc), len(doc.user_data), group, len(group or ())


def best_parses(backbone: Backbone, sentence: Span | Doc, k: int) -> list[Tree]:
    """See `FogParser.kbest`."""
    if k < 1:
        raise DistparseError(f"k must be at least 1, not {k}.")
    span, read = sentence[:], backbone.last.doc
    if read is None or not read.still_holds(backbone, span):
        read = backbone.last.doc = ReadDoc(backbone, span.doc)
    start, end = read.packed.tokens.searchsorted([span.start, span.end]).tolist()
    if start == end:
        return []
    if (read.packed.preset[start + 1 : end] > 0).any():
        raise DistparseError(
            f"kbest takes one sentence, and {span.text[:60]!r} holds several. "
            "Call it on each of doc.sents."
        )
    trees = backbone.parser.kbest(
        read.packed.words,
        slice(start, end),
        k,
        given=read.given,
        arc_filter=read.arc_filter,
        embedded=read.embedded,
        tags=read.tags,
    )
    names, kept = backbone.labels, read.kept_labels[start:end].tolist()

    def deps(labels: np.ndarray) -> list[str]:
        pairs = zip(kept, labels, strict=True)
        return [span.vocab.strings[own] if own else names[best] for own, best in pairs]

    return [Tree(heads.tolist(), deps(labels), share) for heads, labels, share in trees]
