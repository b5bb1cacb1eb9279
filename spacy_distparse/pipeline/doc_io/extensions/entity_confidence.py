"""The confidence of a Doc's entities: one array in `user_data`, behind an extension getter.

A value belongs to a stretch of text and a label, so it outlasts any merging of the tokens. Each
run of a recogniser adds a record of `token_rows`, and a later record overrules an earlier one.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from .slices import store_sliceable
from .token_rows import RememberedView, detach, is_made_of, record_keys

KIND = "distparse.entity_confidence"
"""Of a record (uint64 [rows, 5],), which has a row for each token of each entity.

A row is the token's IDX, ORTH and ENT_TYPE. Then, in an entity's first row only, come its number
of tokens and the bits of its probability as a float64.
"""


class _Entity(NamedTuple):
    cuts: list[int]  # where its tokens began, in characters from its start
    orths: list[int]
    probability: float


def store_entities(docs: Sequence[Doc], rows: np.ndarray, bounds: Sequence[int]) -> None:
    """Call this before the entities are written. Those that a Doc has already keep their values.

    `bounds` [docs + 1] are where each Doc's rows begin.
    """
    for doc, first, end in zip(docs, bounds, bounds[1:], strict=False):
        if record_keys(doc, KIND) and not doc.ents:
            detach(doc, KIND)
        if first < end:
            _add(doc, rows[first:end].copy())


def copy_entity_confidence(source: Doc, target: Span) -> None:
    """Give a span the values of a Doc that has the same text."""
    for key in record_keys(source, KIND):
        rows = source.user_data[key][0].copy()
        rows[:, 0] += np.uint64(target.start_char)
        _add(target.doc, rows)


def _add(doc: Doc, rows: np.ndarray) -> None:
    store_sliceable(doc, KIND, zlib.crc32(rows.data), (rows,))


def _entities(doc: Doc) -> dict[tuple[int, int], list[_Entity]]:
    """By first character and label. A slice may carry rows that lie under other text."""
    found = defaultdict(list)
    for key in record_keys(doc, KIND):
        rows = doc.user_data[key][0]
        starts, orths, labels, sizes, _ = rows.T.tolist()
        probabilities = rows.view(np.float64)[:, 4].tolist()
        for first, size in enumerate(sizes):
            if size:
                own = slice(first, first + size)
                cuts = [start - starts[first] for start in starts[own]]
                entity = _Entity(cuts, orths[own], probabilities[first])
                if all(entity.orths):  # A blank row stands for what a slice has cut off.
                    found[starts[first] + key[2], labels[first]].append(entity)
    return found


_view = RememberedView(KIND, _entities)


def entity_confidence(span: Span) -> float | None:
    """The probability that exactly this span is an entity with this label, if it was predicted."""
    for entity in reversed(_view(span.doc, ()).get((span.start_char, span.label), ())):
        if is_made_of(span.text, entity.cuts, entity.orths):
            return entity.probability
    return None
