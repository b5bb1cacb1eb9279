"""Docs to packed words, and packed trees back to Docs. Networks never see whitespace tokens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, IDX, IS_SPACE, ORTH, POS, PREFIX, SENT_START, SPACY, TAG
from spacy.parts_of_speech import SPACE
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ...model.inputs import Words
from .conllu_docs import CONLLU_STARTS
from .multiwords import packed_word_ids
from .token_columns import read_columns, write_columns

_COLUMNS = [ORTH, IS_SPACE, SPACY, SENT_START, TAG, POS, DEP, HEAD, PREFIX, IDX]
_INVISIBLE = "\ufeff\u200b"
_INVISIBLE_IDS = [np.uint64(get_string_id(letter)) for letter in _INVISIBLE]
_BLANK_LINE = re.compile(r"(?:\r\n?+|\n).*?[\r\n]|\u2029", re.DOTALL)


@dataclass
class PackedDocs:
    """The tokens of some Docs end to end, and the words among them."""

    docs: Sequence[Doc]
    words: Words
    preset: np.ndarray  # int8 [words]: 1 starts a sentence, -1 does not, 0 is open
    tokens: np.ndarray  # int [words]: each word's place among the tokens
    offsets: np.ndarray  # int [docs + 1]: each Doc's first token
    orths: np.ndarray  # uint64 [tokens]
    marks: np.ndarray  # int [tokens]: `preset`, as the tokens had it
    upos: np.ndarray  # uint64 [tokens]: tags from earlier components
    starts: np.ndarray  # uint64 [tokens]: IDX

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
    (suspects,) = ((prefixes == _INVISIBLE_IDS[0]) | (prefixes == _INVISIBLE_IDS[1])).nonzero()
    if not len(suspects):
        return
    offsets = np.cumsum([0, *map(len, docs)])
    edges = suspects.searchsorted(offsets)
    for index in np.flatnonzero(np.diff(edges)).tolist():
        doc, own = docs[index], is_space[offsets[index] : offsets[index + 1]]
        places = (suspects[edges[index] : edges[index + 1]] - offsets[index]).tolist()
        hidden = [place for place in places if not doc[place].text.strip(_INVISIBLE)]
        if CONLLU_STARTS not in doc.user_data and len(hidden) < (own == 0).sum():
            own[hidden] = 1


def pack_docs(docs: Sequence[Doc], *, skip_invisible: bool = False) -> PackedDocs:
    """Read at least one Doc. All share a vocabulary. For `skip_invisible`, see `hide_invisible`."""
    offsets = np.array([0, *map(len, docs)]).cumsum()
    columns = read_columns(docs, _COLUMNS)
    orths, is_space, spaced, starts, tags, upos, labels, heads, prefixes, places = columns
    if skip_invisible:
        hide_invisible(docs, is_space, prefixes)
    marks = starts.astype(np.int64)
    ids = packed_word_ids(docs, orths)
    if np.count_nonzero(labels) or np.count_nonzero(heads):
        unattached = (labels == 0) & (is_space == 0)
        _open_partly_parsed(docs, offsets, marks, unattached, (labels | heads) != 0)
    (tokens,), (gaps,) = (is_space == 0).nonzero(), is_space.nonzero()
    strings = docs[0].vocab.strings

    def next_words(places: np.ndarray) -> np.ndarray:
        """bool [words + 1]. Whatever marks a token between two words counts for the second."""
        flags = np.zeros(len(tokens) + 1, dtype=bool)
        flags[tokens.searchsorted(places)] = True
        return flags

    doc_starts = next_words(offsets)
    paragraph_starts, spaces = doc_starts[:-1], doc_starts[1:] | (spaced[tokens] > 0)
    preset = marks[tokens].astype(np.int8)
    preset[paragraph_starts] = 1
    if len(gaps):
        kinds, kind_of = np.unique(orths[gaps], return_inverse=True)
        blank = np.array([bool(_BLANK_LINE.search(strings[key])) for key in kinds.tolist()])
        paragraph_starts = paragraph_starts | next_words(gaps[blank[kind_of]])[:-1]
        spaces |= next_words(gaps)[1:]
        preset[next_words(gaps[marks[gaps] > 0])[:-1]] = 1
    words = Words(ids[tokens], strings, spaces, paragraph_starts, tags[tokens])
    return PackedDocs(docs, words, preset, tokens, offsets, orths, marks, upos, places)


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


def token_trees(packed: PackedDocs, heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Extend the words' `heads` [words] to the tokens: offsets [tokens], and who has one.

    Whitespace hangs from the word before it, unless it opens a Doc or a preset sentence.
    """
    places = np.arange(len(packed.orths))
    token_heads = places.copy()
    token_heads[packed.tokens] = packed.tokens[heads]
    attached = np.ones(len(places), dtype=bool)
    if len(packed.tokens) < len(places):
        spaces = np.delete(places, packed.tokens)
        doc = packed.offsets.searchsorted(spaces, "right")
        following = packed.tokens.searchsorted(spaces)
        before = np.append(packed.tokens, -1)[following - 1]
        after = np.append(packed.tokens, len(places))[following]
        has_before, has_after = before >= packed.offsets[doc - 1], after < packed.offsets[doc]
        opened = (packed.marks > 0).cumsum()
        forwards = has_after & (~has_before | (opened[spaces] > opened[before]))
        token_heads[spaces] = np.where(forwards, after, np.where(has_before, before, spaces))
        attached[spaces] = has_before | has_after
    return token_heads - places, attached


def write_trees(
    packed: PackedDocs, offsets: np.ndarray, labels: np.ndarray, upos: np.ndarray | None
) -> None:
    """Write head `offsets` and `labels` [tokens], and `upos` [words] where there is none."""
    tags = packed.upos
    if upos is not None:
        predicted = np.full(len(tags), SPACE, dtype=np.uint64)
        predicted[packed.tokens] = upos
        tags = np.where(tags == 0, predicted, tags)
    write_columns(
        packed.docs, [HEAD, DEP, POS], np.array([offsets.astype(np.uint64), labels, tags])
    )
    if not labels.all():
        for doc in packed.docs:
            if len(doc) and not doc[0].dep:
                # Nothing but whitespace: one sentence, without a tree.
                marks = np.where(np.arange(len(doc)) == 0, 1, -1).astype(np.uint64)
                write_columns([doc], [SENT_START], marks[None])
