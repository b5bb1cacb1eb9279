"""Trees over packed words, written into their Docs. Every parser writes through here."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import DEP, HEAD, POS, SENT_START

from ..extensions.confidence import drop_confidence, store_tables
from ..extensions.noun_chunks import follow_label_scheme
from ..extensions.token_rows import ARC_COLUMNS
from ..structs.token_columns import read_columns, write_columns
from .given_arcs import DocArcs
from .packing import PackedDocs
from .word_places import confidence_table, tree_columns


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
    docs, rows, heads = packed.docs, packed.layout, np.ascontiguousarray(heads, dtype=np.int64)
    tree = tree_columns(heads, labels, upos, packed.rows, packed.row_offsets, packed.marks)
    if kept is not None:
        kept.restore_labels(tree[1])
    if upos is None:
        rows.write([HEAD, DEP], tree[:2])
    elif packed.has_upos:
        rows.write([HEAD, DEP], tree[:2])
        # A token's own tag is its main word's, and the arcs have just chosen that.
        tags = rows.read([POS])
        rows.write([POS], np.where(tags, tags, tree[2]))
    else:
        rows.write([HEAD, DEP, POS], tree)
    if kept is not None and rows.has_uncut:
        kept.restore_token_labels()

    arcs = read_columns(docs, ARC_COLUMNS).T
    if kept is not None:
        kept.note_predicted(docs, arcs)
    if confidence is not None:
        table = rows.keep_confidence(confidence_table(len(rows), packed.rows, *confidence))
        store_tables(docs, packed.offsets.tolist(), arcs, table)
    chunker = follow_label_scheme(docs[0].vocab)
    has_blank_docs = len(heads) < len(rows) and not tree[1].all()
    for doc in docs:
        doc.noun_chunks_iterator = chunker
        if confidence is None:
            drop_confidence(doc)
        if has_blank_docs and len(doc) and not doc[0].dep:
            # Nothing but whitespace: one sentence, without a tree.
            marks = np.where(np.arange(len(doc)) == 0, 1, -1).astype(np.uint64)
            write_columns([doc], [SENT_START], marks[None])
