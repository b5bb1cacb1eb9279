"""Saved models that hold only what differs from the same component of another pipeline.

That pipeline is their *base*. Their header names it, has its checksums, and lists the arrays and
fields that come from it. Only a package of models is stored so: a loaded model is whole.
"""

import json
import zlib
from collections.abc import Callable, Iterator
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ..errors import DistparseError
from ..store import Format, write_files
from .saved import FILES, model_format

_LONG_FIELD = 1000  # characters of JSON. Shorter fields stay, so that a header says what it is.

FindPipeline = Callable[[str], Path | None]

_in_use: WeakValueDictionary[tuple[str, int], np.ndarray] = WeakValueDictionary()


def share_with_base(pipeline: Path, base: Path) -> None:
    """Take out of a saved pipeline whatever `base`, a whole one beside it, has too."""
    for folder in sorted(header.parent for header in pipeline.glob(f"*/{FILES[0]}")):
        if (base / folder.name / FILES[0]).is_file():
            _share(folder, base / folder.name)


def make_whole(pipeline: Path, find: FindPipeline) -> None:
    """Undo `share_with_base`, in a pipeline that is about to be moved away from its base."""
    for folder in (header.parent for header in pipeline.glob(f"*/{FILES[0]}")):
        files = _read(folder)
        if (whole := with_base(files, folder, find)) != files:
            write_files(folder, dict(zip(FILES, whole, strict=True)))


def base_name(header: bytes) -> str | None:
    """The pipeline that a model takes weights from, if it does."""
    if b'"base":{' not in header:  # Most headers are spared a second parse.
        return None
    return json.loads(header).get("base", {}).get("pipeline")


def with_base(files: list[bytes], folder: Path, find: FindPipeline) -> list[bytes]:
    """The `FILES` of the whole model, given those in `folder`.

    The base lies beside the model's pipeline. For a copy, `find` says where it is installed.
    """
    with model_format("model").reading(str(folder)):
        if (name := base_name(files[0])) is None:
            return files
        form = _format_of(files)
        _, fields, arrays = form.load(files[0], files[1], str(folder))
        shared = fields.pop("base")
        base = _find_base(folder, name, shared["checksums"], find)
        header, weights = _read(base)
        _, base_fields, base_arrays = form.load(header, weights, str(base))
        for *parents, key in shared["fields"]:
            reduce(getitem, parents, fields)[key] = reduce(getitem, parents, base_fields)[key]
        return [*form.dump(fields, arrays | {key: base_arrays[key] for key in shared["arrays"]})]


def share_in_memory(arrays: dict[str, np.ndarray]) -> None:
    """Replace each of a model's stored arrays by an equal one that another model has loaded."""
    for name, array in arrays.items():
        if _same(known := _in_use.setdefault((name, zlib.crc32(array.data)), array), array):
            arrays[name] = known


def _share(folder: Path, base: Path) -> None:
    files, base_files = _read(folder), _read(base)
    form = _format_of(files)
    _, fields, arrays = form.load(files[0], files[1], str(folder))
    _, base_fields, base_arrays = form.load(base_files[0], base_files[1], str(base))
    names = sorted(n for n in arrays.keys() & base_arrays if _same(arrays[n], base_arrays[n]))
    paths = list(_same_fields(fields, base_fields))
    if not (names or paths):
        return
    for *parents, key in paths:
        reduce(getitem, parents, fields)[key] = None
    fields["base"] = {
        "pipeline": base.parent.name,
        "checksums": json.loads(base_files[0])["checksums"],
        "fields": paths,
        "arrays": names,
    }
    own = form.dump(fields, {name: array for name, array in arrays.items() if name not in names})
    write_files(folder, dict(zip(FILES, own, strict=True)))


def _same(one: np.ndarray, other: np.ndarray) -> bool:
    return one.dtype == other.dtype and np.array_equal(one, other)


def _same_fields(own: dict[str, Any], base: dict[str, Any]) -> Iterator[list[str]]:
    """The keys that lead to each long list or string that both have."""
    for key, value in own.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            yield from ([key, *rest] for rest in _same_fields(value, base[key]))
        elif len(text := json.dumps(value)) > _LONG_FIELD and text == json.dumps(base.get(key)):
            yield [key]


def _find_base(folder: Path, name: str, checksums: dict[str, int], find: FindPipeline) -> Path:
    def places() -> Iterator[Path | None]:
        yield folder.resolve().parent.with_name(name)
        yield find(name)

    for pipeline in filter(None, places()):
        header = pipeline / folder.name / FILES[0]
        if header.is_file() and json.loads(header.read_bytes()).get("checksums") == checksums:
            return header.parent
    raise DistparseError(
        f"{folder} shares its weights with {name}, and the right version of that is neither "
        "installed nor beside it. Install the package that it came from. For a copy that stands "
        "alone, load it there and save it with nlp.to_disk."
    )


def _read(folder: Path) -> list[bytes]:
    return model_format("model").read_files(folder, *FILES)


def _format_of(files: list[bytes]) -> Format:
    return model_format(json.loads(files[0])["kind"])
