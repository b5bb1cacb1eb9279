"""The one way that models and their like are stored: a JSON header, and arrays as safetensors.

The header holds the format's version, the kind of thing that it describes, and checksums of
itself and of the arrays. Kind and checksums are optional, as version 1 of each format had none.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from .atomic import atomic_path
from .errors import DistparseError


class Stored(NamedTuple):
    version: int
    fields: dict[str, Any]
    arrays: dict[str, np.ndarray]


@dataclass(frozen=True)
class Format:
    """`version` is the one written, and the newest that is read."""

    kind: str
    version: int
    version_key: str = "format_version"
    remedy: str = "Copy or train it again."

    def dump(
        self, fields: Mapping[str, Any], arrays: Mapping[str, np.ndarray] | None = None
    ) -> tuple[bytes, bytes]:
        """The header and the weights, which are empty if `arrays` is None."""
        weights = b""
        if arrays is not None:
            weights = safetensors.save({n: np.require(a, None, "C") for n, a in arrays.items()})
        checksums = {"header": zlib.crc32(_json(fields)), "weights": zlib.crc32(weights)}
        about = {self.version_key: self.version, "kind": self.kind, "checksums": checksums}
        return _json(about | dict(fields)), weights

    def load(self, header: bytes, weights: bytes | None, source: str) -> Stored:
        """Undo `dump`, given None for weights that are not wanted. Errors name `source`."""
        with self.reading(source):
            fields = dict(json.loads(header))
            version = fields.pop(self.version_key)
            if version > self.version:
                raise DistparseError(
                    f"{source} was saved by a newer release, in format {version}, and this one "
                    f"reads up to {self.version}. Upgrade spacy-distparse."
                )
            if (kind := fields.pop("kind", self.kind)) != self.kind:
                raise DistparseError(f"{source} holds a saved {kind}, not a {self.kind}.")
            checksums = fields.pop("checksums", None)
            if checksums and checksums["header"] != zlib.crc32(_json(fields)):
                raise ValueError("its header does not fit its checksum")
            if weights is None:
                return Stored(version, fields, {})
            if checksums and checksums["weights"] != zlib.crc32(weights):
                raise ValueError("its weights do not fit its checksum, so may be another model's")
            arrays = safetensors.load(weights) if weights else {}
            _check_numbers(arrays, may_be_zero=bool(checksums))
            return Stored(version, fields, arrays)

    @contextmanager
    def reading(self, source: str) -> Iterator[None]:
        """Whatever goes wrong while stored data is interpreted becomes an error that names it."""
        try:
            yield
        except DistparseError:
            raise
        except (
            ArithmeticError,
            AttributeError,
            LookupError,
            RuntimeError,
            SafetensorError,
            TypeError,
            ValueError,
            zlib.error,
        ) as error:
            cause = str(error) if type(error) is ValueError else repr(error)
            raise DistparseError(
                f"{source} is not a complete {self.kind}: it is truncated, damaged or not a model "
                f"of this kind ({cause[:300]}). {self.remedy}"
            ) from error

    def read_files(self, folder: str | Path, *names: str) -> list[bytes]:
        try:
            return [Path(folder, name).read_bytes() for name in names]
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError) as error:
            raise DistparseError(
                f"{error.filename} is missing, so {folder} is not a whole saved {self.kind}."
            ) from error


def write_files(folder: str | Path, contents: Mapping[str, bytes]) -> None:
    for name, data in contents.items():
        with atomic_path(Path(folder, name)) as partial:
            partial.write_bytes(data)


def _json(fields: Mapping[str, Any]) -> bytes:
    return json.dumps(dict(fields), separators=(",", ":")).encode()


def _check_numbers(arrays: Mapping[str, np.ndarray], *, may_be_zero: bool) -> None:
    floats = {name: array for name, array in arrays.items() if array.dtype.kind == "f"}
    for name, array in floats.items():
        if np.isnan(array).any():
            raise ValueError(f"the weights {name} hold NaN")
    if floats and not may_be_zero and not any(array.any() for array in arrays.values()):
        raise ValueError("its weights are all zero")


def check_texts(values: Iterable[Any], name: str) -> None:
    """For use in `Format.reading`, on a header's list of strings."""
    try:
        "".join(values).encode()
    except (TypeError, UnicodeError):
        raise ValueError(f"its {name} are not all text") from None
