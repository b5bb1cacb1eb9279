"""A bounded cache of everything that follows from a word's spelling alone.

Keys are the words' 64-bit hashes, which mean the same in every vocabulary and memory zone. No
string or pointer into spaCy is kept.
"""

import os
import threading
import weakref
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ...model.inputs import Strings
from .loops import find_slots

CAPACITY = 1 << 15
_ROWS_AT_ONCE = 256


class TypeRows(NamedTuple):
    """A text's words in the cache. The rows stay valid for as long as this is held."""

    slots: np.ndarray  # int32 [n]
    gates: np.ndarray  # int16 [types, width]: the first layer's gate inputs; row 0 is the root
    windows: np.ndarray  # int16 [types, width]: the segmenter's terms; row 0 is outside the text


class _Table:
    """Rows are only appended while anyone reads them, so readers need no lock."""

    def __init__(self, capacity: int, root_gates: np.ndarray, outside: np.ndarray) -> None:
        self.index = np.zeros(1 << (2 * capacity - 1).bit_length(), dtype=np.int32)
        self.keys = np.zeros(capacity, dtype=np.uint64)
        self.uses = np.zeros(capacity, dtype=np.int64)
        self.gates = np.empty((capacity, len(root_gates)), dtype=np.int16)
        self.windows = np.empty((capacity, len(outside)), dtype=np.int16)
        self.gates[0], self.windows[0] = root_gates, outside
        self.filled = 1
        self.readers: dict[int, weakref.ref] = {}  # the slots that it gave out, while they live

    def find(self, ids: np.ndarray) -> tuple[np.ndarray, int] | None:
        return find_slots(ids, self.index, self.keys, self.uses, self.filled)


class TypeCache:
    """`compute(words, gates, windows)` fills the rows of new words.

    When the table is full, its most used half stays. A single text with more types
    than fit gets a larger table, until that fills in turn.
    """

    def __init__(
        self,
        compute: Callable[[list[str], np.ndarray, np.ndarray], None],
        root_gates: np.ndarray,
        outside: np.ndarray,
        capacity: int = CAPACITY,
    ) -> None:
        self._compute = compute
        self._capacity = capacity
        self._root_gates = root_gates
        self._outside = outside
        self.clear()
        _CACHES.add(self)

    def __len__(self) -> int:
        return self._table.filled - 1

    def clear(self) -> None:
        self._lock = threading.Lock()
        self._table = _Table(self._capacity, self._root_gates, self._outside)

    def look_up(self, ids: np.ndarray, strings: Strings) -> TypeRows:
        """Find or compute the rows of `ids`, uint64 [n]."""
        with self._lock:
            table = self._table
            try:
                while (found := table.find(ids)) is None:
                    table = self._table = self._renewed(table, ids)
                slots, filled = found
                if filled > table.filled:
                    new = slice(table.filled, filled)
                    words = [strings[key] for key in table.keys[new].tolist()]
                    self._compute(words, table.gates[new], table.windows[new])
                    table.filled = filled
            except BaseException:
                # The index may now name rows that were never computed.
                self._table = _Table(self._capacity, self._root_gates, self._outside)
                raise
            table.readers[id(slots)] = weakref.ref(slots, partial(table.readers.pop, id(slots)))
        return TypeRows(slots, table.gates, table.windows)

    def _renewed(self, old: _Table, ids: np.ndarray) -> _Table:
        """A table with the most used rows of `old`, and room for `ids`."""
        kept = 1 + np.argsort(-old.uses[1 : old.filled], kind="stable")[: self._capacity // 2]
        size = max(self._capacity, 1 + len(np.unique(np.concatenate([old.keys[kept], ids]))))
        # Most rows keep their places. Those from further up take the places of the dropped ones.
        places = np.arange(1, len(kept) + 1)
        sources = places.copy()
        sources[~np.isin(places, kept)] = kept[kept > len(kept)]
        keys, uses = old.keys[sources], old.uses[sources]
        if old.readers or size != len(old.keys):
            table = _Table(size, self._root_gates, self._outside)
        else:  # New memory would double the peak, and be slow to touch.
            table, moves = old, sources != places
            places, sources = places[moves], sources[moves]
            table.index[:], table.uses[:], table.filled = 0, 0, 1
        for start in range(0, len(places), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            table.gates[places[part]] = old.gates[sources[part]]
            table.windows[places[part]] = old.windows[sources[part]]
        table.find(keys)
        table.filled += len(keys)
        # Halving lets a word that was common long ago make way.
        table.uses[1 : table.filled] = uses // 2
        return table


_CACHES: "weakref.WeakSet[TypeCache]" = weakref.WeakSet()


def _drop_busy_caches() -> None:
    """A forked child has none of its parent's threads, and one may have been mid-update."""
    for cache in _CACHES:
        if cache._lock.locked():
            cache.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_drop_busy_caches)
