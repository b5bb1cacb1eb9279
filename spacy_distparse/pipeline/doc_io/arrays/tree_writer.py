"""Trees over packed words, written into their Docs. Every parser writes through here."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import DEP, HEAD, POS, SENT_START
from spacy.parts_of_speech import SPACE
from spacy.strings import get_string_id

from ..extensions.confidence import drop_confidence, store_tables
from ..extensions.noun_chunks import follow_label_scheme
from ..structs.token_columns import read_columns, write_columns
from .given_arcs import DocArcs
from .packing import PackedDocs
from .word_places import confidence_table, extend_heads

DEP_LABEL = np.uint64(get_string_id("dep"))  # for an arc that only holds a tree together


def write_trees(
    packed: PackedDocs,
    heads: np.ndarray,
    labels: np.ndarray,
    *,
    upos: np.ndarray | None = None,
    confidence: Sequence[np.ndarray] | None = None,
    kept: DocArcs | None = None,
) -> None:
    """Whitespace hangs from the word before it, unless it opens a Doc or a preset sentence.

    heads: int [words], each an index into the words; a root's own.
    labels, upos: uint64 [words]. A token's own UPOS stays.
    confidence: the arrays that `confidence_table` takes. None removes an earlier parser's.
    kept: the arcs that the Docs gave, whose labels stay.
    """
    docs, heads = packed.docs, np.ascontiguousarray(heads, dtype=np.int64)
    offsets, attached = extend_heads(heads, packed.rows, packed.row_offsets, packed.marks)
    if len(heads) < len(offsets):
        labels = _by_row(packed, labels, DEP_LABEL * attached)
        if upos is not None:
            upos = _by_row(packed, upos, np.full(len(offsets), SPACE, dtype=np.uint64))
    if kept is not None:
        kept.restore_labels(labels)
    rows, tree = packed.layout, np.array([offsets.view(np.uint64), labels])
    rows.write([HEAD, DEP], tree)
    if upos is not None:
        # A token's own tag is its main word's, and the arcs have just chosen that.
        tags = rows.read([POS])[0] if np.count_nonzero(packed.upos) else None
        rows.write([POS], (upos if tags is None else np.where(tags, tags, upos))[None])
    if rows.has_uncut:
        if kept is not None:
            kept.restore_token_labels()
        tree = read_columns(docs, [HEAD, DEP])

    arcs = np.array([packed.starts, packed.orths, *tree]).T
    if kept is not None:
        kept.note_predicted(docs, arcs)
    if confidence is not None:
        table = rows.keep_confidence(confidence_table(len(labels), packed.rows, *confidence))
        store_tables(docs, packed.offsets.tolist(), arcs, table)
    chunker, has_blank_docs = (
        follow_label_scheme(docs[0].vocab),
        np.count_nonzero(labels) < len(labels),
    )
    for doc in docs:
        doc.noun_chunks_iterator = chunker
        if confidence is None:
            drop_confidence(doc)
        if has_blank_docs and len(doc) and not doc[0].dep:
            # Nothing but whitespace: one sentence, without a tree.
            marks = np.where(np.arange(len(doc)) == 0, 1, -1).astype(np.uint64)
            write_columns([doc], [SENT_START], marks[None])


def _by_row(packed: PackedDocs, of_words: np.ndarray, of_rest: np.ndarray) -> np.ndarray:
    """Put `of_words` [words] into `of_rest` [rows]."""
    of_rest[packed.rows] = of_words
    return of_rest
