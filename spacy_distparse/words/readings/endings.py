"""A compact table from the endings of words to counts of classes."""

import base64
import re
import unicodedata
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from safetensors import numpy as safetensors

LONGEST_ENDING = 12
_DIGIT = re.compile(r"\d")
_MOST_BYTES = 1 << 28

Row = tuple[tuple[int, int], ...]  # (class, count)


def spelling(form: str) -> str:
    """As the table knows a form. The space before it makes the whole form one of its endings."""
    if form.isascii() and form.isalpha():
        return " " + form.lower()
    plain = unicodedata.normalize("NFC", form).strip().lower().replace("’", "'")
    return " " + (plain if plain.isalpha() else _DIGIT.sub("0", plain))


def endings(spelled: str) -> list[str]:
    """From the empty one to the whole form."""
    sizes = range(min(len(spelled), LONGEST_ENDING + 1))
    return [*(spelled[len(spelled) - size :] for size in sizes), spelled]


def _key(tag: str, ending: str) -> int:
    """offsets.pyx, which reads the table, works out the same."""
    return zlib.crc32(f"{tag}\t{ending}".encode(errors="replace"))


@dataclass(frozen=True)
class EndingTable:
    """It keeps a hash of each ending, and each distinct row once."""

    keys: np.ndarray  # uint32 [endings], ascending
    rows: np.ndarray  # [endings]: the row of each
    starts: np.ndarray  # [rows + 1]: where each row begins in `classes` and `counts`
    classes: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, found: Mapping[tuple[str, str], Row]) -> Self:
        """From the row of each UPOS and ending. Endings whose hashes collide are left out."""
        by_key: dict[int, Row | None] = {}
        for (tag, ending), row in found.items():
            key = _key(tag, ending)
            by_key[key] = None if key in by_key else row
        kept = {key: row for key, row in sorted(by_key.items()) if row}
        places = {row: place for place, row in enumerate(sorted(set(kept.values())))}
        cells = np.array([cell for row in places for cell in row], dtype=int).reshape(-1, 2)
        rows = np.array([places[row] for row in kept.values()], dtype=int)
        starts = np.cumsum([0, *map(len, places)])
        return cls(np.array(list(kept), np.uint32), *map(_narrow, (rows, starts, *cells.T)))

    def to_text(self) -> str:
        """For a model's description."""
        arrays = {name: np.ascontiguousarray(array) for name, array in vars(self).items()}
        # The steps between sorted keys are small, so their high bytes compress well.
        steps = np.diff(self.keys, prepend=np.uint32(0)).astype("<u4")
        arrays["keys"] = steps.view(np.uint8).reshape(-1, 4).T.copy()
        return base64.b64encode(zlib.compress(safetensors.save(arrays), 9)).decode()

    @classmethod
    def from_text(cls, text: str, classes: int) -> Self:
        """Undo `to_text`, for a model that has so many classes."""
        content = zlib.decompressobj().decompress(base64.b64decode(text), _MOST_BYTES)
        arrays = safetensors.load(content)
        steps = arrays.pop("keys").T.copy().view("<u4").ravel()
        table = cls(steps.cumsum(dtype=np.uint32), **arrays)
        if not (
            len(table.keys) == len(table.rows)
            and table.starts[-1] == len(table.classes) == len(table.counts)
            and all(own.dtype.kind == "u" for own in arrays.values())
            and (table.starts[:-1] < table.starts[1:]).all()
            and (table.rows < len(table.starts) - 1).all()
            and (table.classes < classes).all()
        ):
            raise ValueError("its table of endings does not fit its classes")
        return table


def _narrow(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
