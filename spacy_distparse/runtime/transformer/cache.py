"""The user's cache of public encoders in 8 bits. Every model and process maps the same file.

A file holds its arrays, each from a multiple of 64 bytes, then a header that lists them and has
their checksum, and then that header's length in 8 bytes. A damaged file is made again.
"""

import json
import mmap
import os
import sys
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from filelock import FileLock

from ...atomic import atomic_path
from ...errors import DistparseError
from ...model.pieces import read_tokenizer
from ...model.public_encoder import CONFIG, TOKENIZER, WEIGHTS, Checkpoint, PublicEncoder
from ...store import Format
from .bert import rounded_arrays

_FORMAT = Format("int8 encoder", 1)  # Any change to the rounding needs a new version.
_BLOCK = 1 << 20
_LARGE_TABLE = 1 << 26  # bytes


@dataclass(eq=False)
class QuantisedWeights:
    arrays: dict[str, np.ndarray]  # as `rounded_arrays` names them
    tokenizer: Any


class _ReleasedTable:
    """A mapped table that leaves the process's memory after each look-up.

    The system maps far more than a row at a time, so a few thousand words would bring in all of
    XLM-RoBERTa's 192 MB of pieces. They stay in the system's cache of files.
    """

    def __init__(self, table: np.ndarray, memory: mmap.mmap, offset: int) -> None:
        self._table, self._memory = table, memory
        self._start = offset - offset % mmap.PAGESIZE

    def __getitem__(self, ids: np.ndarray) -> np.ndarray:
        rows = self._table[ids]
        self._memory.madvise(mmap.MADV_DONTNEED, self._start, self._table.nbytes)
        return rows


_in_use: WeakValueDictionary[Path, QuantisedWeights] = WeakValueDictionary()


def cache_path(encoder: PublicEncoder) -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "spacy-distparse")
    folder = Path(os.environ.get("DISTPARSE_CACHE") or usual).expanduser()
    return folder / f"{Path(encoder.name).name}-{encoder.fingerprint}.v{_FORMAT.version}.int8"


def cached_weights(encoder: PublicEncoder, stand_in: str | Path | None = None) -> QuantisedWeights:
    """From the cache, which gets them first if it must. `stand_in` is as for `encoder.fetch`."""
    path = cache_path(encoder)
    if (weights := _in_use.get(path)) is None:
        arrays = _mapped(path) or _prepare(encoder, path, stand_in)
        tokenizer = read_tokenizer(arrays["tokenizer"].tobytes().decode())
        weights = _in_use.setdefault(path, QuantisedWeights(arrays, tokenizer))
    return weights


def _prepare(
    encoder: PublicEncoder, path: Path, stand_in: str | Path | None
) -> dict[str, np.ndarray]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if arrays := _mapped(path):  # Another process made it while this one waited.
                return arrays
            for left_over in path.parent.glob(f".partial-*-{path.name}"):
                left_over.unlink()
            files = encoder.fetch(stand_in)
            print(f"Keeping {encoder.name} in 8 bits as {path}", file=sys.stderr, flush=True)
            _write(path, _contents(files))
            if arrays := _mapped(path):
                return arrays
            raise OSError("it does not read back as it was written")
    except OSError as error:
        size = encoder.files[WEIGHTS]["bytes"] / 3e6
        raise DistparseError(
            f"Cannot make the 8-bit copy of {encoder.name}: {error}. It needs up to {size:,.0f} MB "
            f"in {path.parent}. Make room there, or set DISTPARSE_CACHE to another folder."
        ) from error


def _contents(files: dict[str, Path]) -> Iterable[tuple[str, np.ndarray]]:
    tokenizer = files[TOKENIZER].read_bytes()
    yield "tokenizer", np.frombuffer(tokenizer, dtype=np.uint8)
    config = json.loads(files[CONFIG].read_bytes())
    yield from rounded_arrays(
        Checkpoint(files[WEIGHTS]), config, read_tokenizer(tokenizer.decode())
    )


def _write(path: Path, arrays: Iterable[tuple[str, np.ndarray]]) -> None:
    places, checksum = {}, 0
    with atomic_path(path) as partial, partial.open("wb") as file:
        for name, array in arrays:
            places[name] = array.shape, array.dtype.str, file.tell()
            for data in np.ascontiguousarray(array).data, bytes(-array.nbytes % 64):
                file.write(data)
                checksum = zlib.crc32(data, checksum)
        header, _ = _FORMAT.dump({"arrays": places, "checksum": checksum})
        file.write(header + len(header).to_bytes(8, "little"))


def _mapped(path: Path) -> dict[str, np.ndarray] | None:
    """The file's arrays, or None unless it is there and whole."""
    try:
        with path.open("rb") as file:
            memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            end = max(len(memory) - 8 - int.from_bytes(memory[-8:], "little"), 0)
            fields = _FORMAT.load(memory[end:-8], None, str(path)).fields
            checksum = 0
            # Through the mapping, this would add the parts that are never used to the process.
            for first in range(0, end, _BLOCK):
                checksum = zlib.crc32(file.read(min(_BLOCK, end - first)), checksum)
    except (OSError, ValueError):
        return None
    if checksum != fields["checksum"]:
        return None
    arrays: dict[str, Any] = {
        name: np.ndarray(shape, dtype, memory, offset)
        for name, (shape, dtype, offset) in fields["arrays"].items()
    }
    if arrays["pieces"].nbytes > _LARGE_TABLE and hasattr(mmap, "MADV_DONTNEED"):
        arrays["pieces"] = _ReleasedTable(arrays["pieces"], memory, fields["arrays"]["pieces"][2])
    return arrays
