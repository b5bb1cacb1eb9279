"""The parser's head: the backbone's trees under the Docs' constraints, and writing them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ...parsing.driver import Parse
from ..backbone.backbone import Backbone
from ..backbone.encoding import Encoding
from ..doc_io.arrays.given_arcs import DocArcs, read_given
from ..doc_io.arrays.packing import PackedDocs
from ..doc_io.arrays.tree_writer import write_trees
from ..doc_io.extensions.arc_mask import word_filter


class Prediction(NamedTuple):
    packed: PackedDocs
    parse: Parse | None  # None if the Docs hold no words
    kept: DocArcs | None = None  # None if the Docs' arcs are overwritten


def predict_trees(backbone: Backbone, docs: Sequence[Doc]) -> Prediction:
    parser, packed, options = backbone.parser, backbone.pack(docs), backbone.options
    if not len(packed.rows):
        return Prediction(packed, None)
    kept = None if options.overwrite else DocArcs(packed)
    given = read_given(packed, kept, options.spans, backbone.description.vocabulary.labels)
    arc_filter = word_filter(docs, packed.rows, options.filter_min_length)
    last = backbone.last.encoding
    if given is None and arc_filter is None and last and last.answers(parser, packed):
        return Prediction(packed, last.parse)
    parse = backbone.parse(parser, packed, given=given, arc_filter=arc_filter)
    return Prediction(packed, parse, kept)


def write_parse(backbone: Backbone, docs: Sequence[Doc], prediction: Prediction) -> None:
    """Write trees, sentences, missing UPOS tags and confidence."""
    packed, parse, kept = prediction
    last = backbone.last
    last.encoding, last.doc = Encoding(packed, parse) if parse else None, None
    parse = parse or Parse.empty(np.empty(0), 0)
    vocab, tags = docs[0].vocab, backbone.upos_ids
    names = backbone.description.vocabulary.labels
    ids = backbone.ids_in(
        vocab, lambda: [vocab.strings.add(n, allow_transient=False) for n in (*names, "dep")]
    )
    write_trees(
        packed,
        parse.heads,
        ids.take(parse.labels),
        upos=tags.take(parse.upos) if len(tags) else None,
        confidence=parse.confidence if backbone.options.confidence else None,
        kept=kept,
    )
