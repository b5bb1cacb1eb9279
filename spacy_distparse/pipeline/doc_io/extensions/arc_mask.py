"""What `arc_filter` leaves on a Doc, and `Span._.arc_mask`.

The filter runs before sentences may exist, and a matrix over a whole Doc would be quadratic. So
a Doc holds a few numbers for each token and the digest of the filter that read it, and arcs are
worked out when a span or the parser asks for them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc, Span

from ....errors import DistparseError
from ....filters.arcs import TaggedSentences
from ....filters.cascade import Cascade
from ....parsing.word_filter import WordFilter
from ..arrays.filter_inputs import TagSet
from ..uncut.word_docs import word_doc
from .token_rows import TOKEN_COLUMNS, RememberedView, attach, intact, place, record_keys

MAX_SPAN = 2000
_NAME = "arc_filter"
# The kind of a record (tokens, digest, atoms, is_word), and in format 1 the key of a dict.
_KEY = "distparse.arc_filter"
# Strong references, because a Doc may outlive its pipeline. Equal filters share one entry.
_CASCADES: dict[str, tuple[Cascade, TagSet]] = {}


class FilterInput(NamedTuple):
    """atoms: uint32 [tokens, 5]. is_word: bool [tokens]."""

    cascade: Cascade
    tags: TagSet
    atoms: np.ndarray
    is_word: np.ndarray


def register_cascade(digest: str, cascade: Cascade, tags: TagSet) -> Cascade:
    return _CASCADES.setdefault(digest, (cascade, tags))[0]


class _Rows(NamedTuple):
    """What filters read of a Doc's tokens. filters: int [tokens], among `digests`; -1 for none."""

    digests: list[str]
    filters: np.ndarray
    atoms: np.ndarray
    is_word: np.ndarray


def store_filter_input(doc: Doc, digest: str, atoms: np.ndarray, is_word: np.ndarray) -> None:
    attach(doc, _KEY, doc.to_array(TOKEN_COLUMNS), digest, atoms, is_word)


def _rows(doc: Doc) -> _Rows | None:
    orths = doc.to_array(ORTH)
    if (record := intact(doc, _KEY, orths)) is not None:
        return _Rows([record[1]], np.zeros(len(doc), dtype=int), *record[2:])
    if (format1 := doc.user_data.get(_KEY)) is not None and len(format1["orths"]) == len(doc):
        filters = np.where(format1["orths"] == orths, 0, -1)
        return _Rows([format1["digest"]], filters, format1["atoms"], format1["is_word"])
    digests: dict[str, int] = {}
    filters, best = np.full(len(doc), -1), np.zeros(len(doc), dtype=int)
    atoms, is_word = np.zeros((len(doc), 5), dtype=np.uint32), np.zeros(len(doc), dtype=bool)
    for (old, digest, old_atoms, was_word), tokens, runs in place(doc, _KEY):
        # A merged token is a word that the filter has not read.
        rows = (tokens >= 0) & (orths[tokens] == old[:, 1]) & (runs > best[tokens])
        own = tokens[rows]
        filters[own], best[own] = digests.setdefault(digest, len(digests)), runs[rows]
        atoms[own], is_word[own] = old_atoms[rows], was_word[rows]
    return _Rows(list(digests), filters, atoms, is_word) if digests else None


_view = RememberedView(_KEY, _rows)


def filter_input(tokens: Doc | Span) -> FilterInput | None:
    """What the filter stored for `tokens`, or None unless one filter read them all as they are."""
    if isinstance(tokens, Span):
        rows, where = _view(tokens.doc, tokens), slice(tokens.start, tokens.end)
    else:
        rows, where = _rows(tokens), slice(None)
    if rows is None:
        return None
    filters = rows.filters[where]
    number = filters.max(initial=0)
    if (filters != number).any():
        return None
    if rows.digests[number] not in _CASCADES:
        raise DistparseError(
            "This Doc was filtered by an arc_filter that this process has not loaded. "
            "Load that pipeline first, or run another arc_filter on the Doc."
        )
    return FilterInput(*_CASCADES[rows.digests[number]], rows.atoms[where], rows.is_word[where])


def word_filter(docs: Sequence[Doc], words: np.ndarray, min_length: int) -> WordFilter | None:
    """The filters of `docs`, for the `words` (indices) among the rows of their `WordRows`."""
    if not any(doc.user_data and (_KEY in doc.user_data or record_keys(doc, _KEY)) for doc in docs):
        return None
    word_docs = list(map(word_doc, docs))
    offsets = np.cumsum([0, *map(len, word_docs)]).tolist()
    atoms = np.zeros((offsets[-1], 5), dtype=np.uint32)
    owners = np.full(offsets[-1], -1)
    cascades: dict[int, Cascade] = {}
    for doc, words_apart, start, end in zip(docs, word_docs, offsets, offsets[1:], strict=False):
        if found := filter_input(doc):
            cascades[id(found.cascade)] = found.cascade
            owners[start:end] = list(cascades).index(id(found.cascade))
            # The Doc holds what the filter read of tokens, and the parser needs it of words.
            is_same = words_apart is doc
            atoms[start:end] = found.atoms if is_same else found.tags.read(words_apart, _NAME)[0]
    return WordFilter(list(cascades.values()), atoms[words], owners[words], min_length)


def arc_mask(span: Span) -> np.ndarray | None:
    """bool [n + 1, n + 1], true at [dependent, head] where an arc survives; 0 is the root.

    The span is read as one sentence. A whitespace token heads nothing and may attach to any word.
    """
    if len(span) > MAX_SPAN:
        raise DistparseError(
            f"arc_mask is for sentences of up to {MAX_SPAN:,} tokens, and this span has "
            f"{len(span):,}. Ask each sentence of doc.sents instead."
        )
    found = filter_input(span)
    if found is None:
        return None
    words = np.flatnonzero(found.is_word)
    sentence = TaggedSentences(found.atoms[words], np.array([len(words)]))
    survivors = found.cascade(sentence).mask(sentence)[0]
    if len(words) == len(span):
        return survivors
    mask = np.zeros((len(span) + 1, len(span) + 1), dtype=bool)
    mask[1:, 1:] = ~found.is_word[:, None] & found.is_word
    places = np.concatenate([[0], words + 1])
    mask[np.ix_(places, places)] = survivors
    return mask
