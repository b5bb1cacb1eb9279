"""Arrays with a row for each token, which follow their tokens when a Doc is cut, joined or merged.

A record is a tuple in `Doc.user_data`. Its first item is uint64 [rows, 2 or more], and begins with
each token's IDX and ORTH as they were. Its key has the form of a span extension's, whose offsets
`Span.as_doc` and `Doc.from_docs` move with the text. So writing is one assignment, and all the
work of finding the tokens again is left to whoever reads a Doc that has changed.
"""

import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import DEP, HEAD, IDX, LENGTH, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc, Token

from .slices import store_sliceable

TOKEN_COLUMNS = [IDX, ORTH]
ARC_COLUMNS = [IDX, ORTH, HEAD, DEP]

Record = Sequence[Any]
View = TypeVar("View")


def attach(doc: Doc, kind: str, tokens: np.ndarray, *values: Any) -> None:
    """Replace the Doc's records of this kind. `tokens` is C-contiguous, and is not copied."""
    if doc.user_data:
        detach(doc, kind)
    # The key's length is a checksum, so that two records that land on one place are both kept.
    store_sliceable(doc, kind, zlib.crc32(tokens.data), (tokens, *values))


def detach(doc: Doc, kind: str) -> None:
    """Remove the records of this kind, and what format 1 stored under the plain key `kind`."""
    keys: list[Any] = [kind] if kind in doc.user_data else []
    for key in keys + record_keys(doc, kind):
        del doc.user_data[key]
        _VIEWS.pop(doc, None)


def record_keys(doc: Doc, kind: str) -> list[tuple]:
    prefix = "._.", kind
    return [key for key in doc.user_data if type(key) is tuple and key[:2] == prefix]


def intact(doc: Doc, kind: str, orths: np.ndarray) -> Record | None:
    """The Doc's only record, if its rows are still the Doc's tokens, whose ORTH is `orths`."""
    keys = record_keys(doc, kind)
    if len(keys) != 1 or keys[0][2] != 0:
        return None
    record = doc.user_data[keys[0]]
    return record if np.array_equal(record[0][:, 1], orths) else None


class Placed(NamedTuple):
    """Where a record's rows are now.

    tokens: int [rows], the token that is, or that has swallowed, each row's; -1 if there is none.
    runs: int [rows], how many neighbouring rows were found with it. A slice may carry its
        whole Doc's record, which can match other text by chance, but not for long.
    """

    record: Record
    tokens: np.ndarray
    runs: np.ndarray


def place(doc: Doc, kind: str) -> Iterable[Placed]:
    if not len(doc):
        return
    table = doc.to_array([IDX, ORTH, LENGTH])
    starts, orths = table[:, 0].astype(np.int64), table[:, 1]
    ends = starts + table[:, 2].astype(np.int64)
    for key in record_keys(doc, kind):
        record = doc.user_data[key]
        old_starts, old_orths = record[0][:, 0].astype(np.int64) + key[2], record[0][:, 1]
        tokens = starts.searchsorted(old_starts, "right") - 1
        opens = starts[tokens] == old_starts
        found = opens & (orths[tokens] == old_orths)
        for first in np.flatnonzero(opens[:-1] & (old_starts[1:] < ends[tokens[:-1]])).tolist():
            token = int(tokens[first])
            rows = slice(first, old_starts.searchsorted(ends[token]))
            cuts = (old_starts[rows] - starts[token]).tolist()
            found[rows] = is_made_of(doc[token].text, cuts, old_orths[rows].tolist())
        run = np.cumsum(~found)
        yield Placed(record, np.where(found, tokens, -1), np.bincount(run, found)[run].astype(int))


def is_made_of(text: str, cuts: list[int], orths: list[int]) -> bool:
    """Whether `text`, cut at these characters, spells the tokens `orths`."""
    pieces = (text[start:end] for start, end in pairwise([*cuts, len(text)]))
    return all(
        orth in (get_string_id(piece), get_string_id(piece.removesuffix(" ")))
        for piece, orth in zip(pieces, orths, strict=True)
    )


def fingerprints(orths: np.ndarray, offsets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """uint64 [tokens], from each token's ORTH, head offset and label."""
    return orths + 3 * labels + 0x9E3779B97F4A7C15 * offsets.astype(np.uint64)


def place_arcs(doc: Doc, kind: str) -> Iterable[tuple[Placed, np.ndarray, np.ndarray]]:
    """For records with `ARC_COLUMNS`: the rows that have both ends of their arc in the Doc, and
    the `fingerprints` that their tokens have if that arc is unchanged.

    A merged token takes the row of its root. Where two results name one token, the later holds.
    """
    orths, offsets, labels = doc.to_array([ORTH, HEAD, DEP]).T
    current = fingerprints(orths, offsets, labels)
    best = np.zeros(len(doc), dtype=int)
    for placed in place(doc, kind):
        old = placed.record[0]
        old_offsets = old[:, 2].astype(np.int64)
        heads = placed.tokens.take(np.arange(len(old)) + old_offsets, mode="clip")
        leaves_token = (heads != placed.tokens) | (old_offsets == 0)
        rows = np.flatnonzero((placed.tokens >= 0) & (heads >= 0) & leaves_token)
        tokens = placed.tokens[rows]
        prints = fingerprints(orths[tokens], heads[rows] - tokens, old[rows, 3])
        claims = placed.runs[rows] + 2**32 * (prints == current[tokens])
        np.maximum.at(best, tokens, claims)
        won = claims == best[tokens]
        yield placed, rows[won], prints[won]


class _Remembered(NamedTuple):
    view: Any
    sizes: tuple[int, int]  # of the Doc and of its `user_data`
    tokens: np.ndarray  # uint64 [tokens, TOKEN_COLUMNS]
    key: tuple | None  # of one of the records
    record: Record | None


_VIEWS: WeakKeyDictionary[Doc, dict[str, _Remembered]] = WeakKeyDictionary()


class RememberedView(Generic[View]):
    """Keeps what `build` makes of a Doc's records, so that a getter takes constant time."""

    def __init__(self, kind: str, build: Callable[[Doc], View]) -> None:
        self.kind, self.build = kind, build

    def __call__(self, doc: Doc, tokens: Iterable[Token]) -> View:
        """The view, made anew if the Doc's records or any of these `tokens` have changed."""
        data = doc.user_data
        sizes = len(doc), len(data)
        views = _VIEWS.setdefault(doc, {})
        known = views.get(self.kind)
        if (
            known is None
            or known.sizes != sizes
            or data.get(known.key) is not known.record
            or any(known.tokens[token.i].tolist() != [token.idx, token.orth] for token in tokens)
        ):
            key = next(iter(record_keys(doc, self.kind)), None)
            known = views[self.kind] = _Remembered(
                self.build(doc), sizes, doc.to_array(TOKEN_COLUMNS), key, data.get(key)
            )
        return known.view
