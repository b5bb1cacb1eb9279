"""Docs to packed words, and packed trees back to Docs. Networks never see whitespace tokens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, IS_SPACE, ORTH, POS, PREFIX, SENT_START, SPACY, TAG
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ....model.inputs import Words
from ..conllu.docs import CONLLU_STARTS
from ..structs.token_columns import read_columns
from ..uncut.rows import WordRows
from .word_places import doc_offsets, find_words, has_either

_COLUMNS = [ORTH, IS_SPACE, SPACY, SENT_START, TAG, POS, DEP, HEAD, PREFIX]
_INVISIBLE = "\ufeff\u200b"
_INVISIBLE_IDS = [get_string_id(letter) for letter in _INVISIBLE]
_BLANK_LINE = re.compile(r"(?:\r\n?+|\n).*?[\r\n]|\u2029", re.DOTALL)


@dataclass
class PackedDocs:
    """The tokens of some Docs end to end, and their words.

    An uncut token such as "am" has several words. Rows are those of the `layout`: without such
    tokens, they are the tokens.
    """

    docs: Sequence[Doc]
    layout: WordRows
    words: Words
    preset: np.ndarray  # int8 [words]: 1 starts a sentence, -1 does not, 0 is open
    tokens: np.ndarray  # int [words]: each word's place among the tokens
    rows: np.ndarray  # int [words]: its place among the rows
    offsets: np.ndarray  # int [docs + 1]: each Doc's first token
    row_offsets: np.ndarray  # int [docs + 1]: its first row
    orths: np.ndarray  # uint64 [tokens]
    marks: np.ndarray  # int [rows]: `preset`, as the Docs had it
    upos: np.ndarray  # uint64 [rows]: tags from earlier components
    has_upos: bool  # whether there are any

    @property
    def word_offsets(self) -> np.ndarray:
        """int [docs + 1]: each Doc's first word."""
        return self.tokens.searchsorted(self.offsets)

    def with_vectors(self, vectors: Any) -> Words:
        """The words, with their rows of `vectors`, a torch tensor [tokens, width] or None."""
        if vectors is not None:
            self.words.vectors = vectors[self.tokens]
        return self.words


def hide_invisible(docs: Sequence[Doc], is_space: np.ndarray, prefixes: np.ndarray) -> None:
    """Mark tokens of nothing but byte-order marks and zero-width spaces in `is_space` [tokens].

    They stay words where CoNLL-U made them so, and in a Doc that has no other word.
    """
    if not has_either(prefixes, *_INVISIBLE_IDS):
        return
    suspects = np.flatnonzero(np.isin(prefixes, np.array(_INVISIBLE_IDS, dtype=np.uint64)))
    offsets = doc_offsets(docs)
    edges = suspects.searchsorted(offsets)
    for index in np.flatnonzero(np.diff(edges)).tolist():
        doc, own = docs[index], is_space[offsets[index] : offsets[index + 1]]
        places = (suspects[edges[index] : edges[index + 1]] - offsets[index]).tolist()
        hidden = [place for place in places if not doc[place].text.strip(_INVISIBLE)]
        if CONLLU_STARTS not in doc.user_data and len(hidden) < (own == 0).sum():
            own[hidden] = 1


def pack_docs(docs: Sequence[Doc], *, skip_invisible: bool = False) -> PackedDocs:
    """Read at least one Doc. All share a vocabulary. For `skip_invisible`, see `hide_invisible`."""
    offsets = doc_offsets(docs)
    columns = read_columns(docs, _COLUMNS)
    orths = columns[0]
    if skip_invisible:
        hide_invisible(docs, columns[1], columns[8])
    is_annotated = bool(np.count_nonzero(columns[5:8]))
    if is_annotated and np.count_nonzero(columns[6:8]):
        _, is_space, _, starts, _, _, labels, heads, _ = columns
        unattached = (labels == 0) & (is_space == 0)
        _open_partly_parsed(docs, offsets, starts.view(np.int64), unattached, (labels | heads) != 0)
    layout, strings = WordRows(docs), docs[0].vocab.strings
    ids, row_offsets = layout.cut_word_ids(orths), offsets
    if layout.has_uncut:
        columns = layout.spread(_COLUMNS[:6], np.concatenate([ids[None], columns[1:6]]))
        ids, row_offsets = columns[0], layout.firsts[offsets]
    rows, preset, paragraph_starts, spaces = find_words(
        columns, row_offsets, lambda orth: bool(_BLANK_LINE.search(strings[orth]))
    )
    tokens = layout.tokens[rows] if layout.has_uncut else rows
    marks, tags, upos = columns[3].view(np.int64), columns[4], columns[5]
    words = Words(ids.take(rows), strings, spaces, paragraph_starts, tags.take(rows))
    places = tokens, rows, offsets, row_offsets
    has_upos = is_annotated and bool(np.count_nonzero(upos))
    return PackedDocs(docs, layout, words, preset, *places, orths, marks, upos, has_upos)


def _open_partly_parsed(
    docs: Sequence[Doc],
    offsets: np.ndarray,
    marks: np.ndarray,
    unattached: np.ndarray,
    attached: np.ndarray,
) -> None:
    """Once any arc is set, spaCy reports "no boundary" at every token, meant or not.

    It also starts a sentence at the left edge of whatever has been put under a root so far.
    """
    for doc, first, end in zip(docs, offsets, offsets[1:], strict=False):
        partly = attached[first:end].any() and unattached[first:end].any()
        if partly and CONLLU_STARTS not in doc.user_data:
            own = marks[first:end]
            own[own < 0] = 0
            labelled = (doc[i] for i in np.flatnonzero(attached[first:end]).tolist())
            own[[token.left_edge.i for token in labelled if token.head == token]] = 0
