"""The arcs and spans that Docs require of the parser."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import DEP, HEAD
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

from ....errors import DistparseError
from ....parsing.given import FREE, Given
from ..conllu.docs import UNLABELLED
from ..extensions.token_rows import attach, fingerprints, place_arcs
from ..structs.token_columns import read_columns, write_columns
from .packing import PackedDocs
from .references import classes_of

PREDICTED = "distparse.predicted"
"""The kind of a record (see `token_rows`) whose bool [tokens, 2] marks the heads and the labels
that the parser filled in. `kbest` may change those, and only those.

In format 1 it is the key of uint64 [2, tokens]: their fingerprints, else 0."""

_STAND_IN = get_string_id("dep")


def _spans_of(doc: Doc, key: str) -> Sequence[Span]:
    if key == "ents":
        return doc.ents
    if key not in doc.spans:
        raise DistparseError(
            f"The parser's setting spans = {key!r} needs doc.spans[{key!r}], and this Doc has "
            f'{list(doc.spans) or "no span groups"}. Set it first, even to [], or use "ents".'
        )
    return list(doc.spans[key])


def _word_spans(packed: PackedDocs, key: str | None) -> np.ndarray:
    """int [spans, 2]: the first and last word of each span that has more than one."""
    bounds = [
        (first + span.start, first + span.end)
        for doc, first in zip(packed.docs, packed.offsets.tolist(), strict=False)
        for span in (_spans_of(doc, key) if key else ())
        if len(span) > 1
    ]
    spans = packed.tokens.searchsorted(np.array(sorted(bounds)).reshape(-1, 2)) - [0, 1]
    return spans[spans[:, 0] < spans[:, 1]]


def _predicted_prints(doc: Doc) -> np.ndarray:
    """uint64 [2, tokens]: the fingerprints of the heads and of the labels filled in, else 0."""
    if (format1 := doc.user_data.get(PREDICTED)) is not None and format1.shape[1] == len(doc):
        return format1
    found = np.zeros((2, len(doc)), dtype=np.uint64)
    for placed, rows, prints in place_arcs(doc, PREDICTED):
        found[:, placed.tokens[rows]] = prints * placed.record[1][rows].T
    return found


class DocArcs:
    """The arcs that the packed Docs hold, as arrays over their words."""

    def __init__(self, packed: PackedDocs, *, reopen: bool = False) -> None:
        """With `reopen`, what the parser itself filled in does not count as given."""
        self.packed = packed
        columns = read_columns(packed.docs, [HEAD, DEP])
        prints = fingerprints(packed.orths, *columns)
        predicted = np.zeros(columns.shape, dtype=bool)
        for doc, first in zip(packed.docs, packed.offsets.tolist(), strict=False):
            own = slice(first, first + len(doc))
            for token in doc.user_data.get(UNLABELLED, ()):
                if token < len(doc) and columns[1, first + token] == _STAND_IN:
                    columns[1, first + token] = 0
            if reopen:
                predicted[:, own] = _predicted_prints(doc) == prints[own]
        rows = packed.layout
        offsets, labels = rows.spread([HEAD, DEP], columns)
        predicted = predicted[:, rows.tokens]
        word_at = np.full(len(labels), FREE)
        word_at[packed.rows] = np.arange(len(packed.rows))
        # Whitespace is never a head, so a word that hangs from it is free. A head without a
        # label counts, although spaCy hides it.
        heads = word_at[np.arange(len(labels)) + offsets.astype(np.int64)]
        heads[(offsets == 0) & (labels == 0) | predicted[0]] = FREE
        self.heads = heads[packed.rows]
        self.labels = np.where(predicted[1], np.uint64(0), labels)[packed.rows]
        self._is_main = rows.mains[packed.tokens] == packed.rows

    def classify(self, names: Sequence[str]) -> np.ndarray:
        """Settle which words are roots, and return each given label's class among `names`."""
        classes = classes_of(self.labels, [get_string_id(name) for name in names])
        own_head = self.heads == np.arange(len(self.heads))
        # A token that was given only a label is its own head too, but is not meant as a root.
        only_label = (classes > 0) & (self.labels != _STAND_IN)
        self.heads[own_head & only_label] = FREE
        self.labels[own_head & ~only_label] = 0
        # A label that the model lacks takes any class but the root's; its name is put back later.
        return np.where(self.labels == 0, FREE, classes.clip(min=1))

    def restore_labels(self, labels: np.ndarray) -> None:
        """Put the given labels into `labels`, uint64 [rows]."""
        labels[self.packed.rows[self.labels != 0]] = self.labels[self.labels != 0]

    def restore_token_labels(self) -> None:
        """An uncut token keeps its label even if the parse gave it another main word."""
        labels, given = read_columns(self.packed.docs, [DEP]), self._is_main & (self.labels != 0)
        labels[0, self.packed.tokens[given]] = self.labels[given]
        write_columns(self.packed.docs, [DEP], labels)

    def note_predicted(self, docs: Sequence[Doc], arcs: np.ndarray) -> None:
        """Record in each Doc what was filled in. arcs: [tokens, ARC_COLUMNS] of the whole trees."""
        predicted = np.ones((len(arcs), 2), dtype=bool)
        of_words = np.stack([self.heads == FREE, self.labels == 0], axis=1)
        predicted[self.packed.tokens[self._is_main]] = of_words[self._is_main]
        for doc, first in zip(docs, self.packed.offsets.tolist(), strict=False):
            own = slice(first, first + len(doc))
            attach(doc, PREDICTED, arcs[own].copy(), predicted[own].copy())
            doc.user_data.pop(UNLABELLED, None)


def read_given(
    packed: PackedDocs, arcs: DocArcs | None, spans: str | None, labels: Sequence[str]
) -> Given | None:
    """The requirements from `arcs` and from the Docs' `spans`: "ents" or a key of `doc.spans`."""
    if arcs is None and spans is None:
        return None
    free = np.full(len(packed.words), FREE)
    classes = arcs.classify(labels) if arcs else free
    return Given(packed.words, arcs.heads if arcs else free, classes, _word_spans(packed, spans))
