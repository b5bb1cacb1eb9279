"""A cascade's place in the store."""

from dataclasses import fields
from typing import Any

import numpy as np

from ..store import Format, check_texts
from .cascade import Cascade, slot_of
from .latent import Latent
from .linear import Linear
from .quadratic import Quadratic
from .tag_stages import Rules, TagLimits

FORMAT = "distparse.arc_filter"
FORMAT_VERSION = 2
STORE = Format("arc_filter", FORMAT_VERSION, "version")
FILES = ("filter.json", "weights.safetensors")
_STAGES: dict[str, Any] = {
    "tag_vine": TagLimits,
    "rules": Rules,
    "linear": Linear,
    "latent": Latent,
    "quadratic": Quadratic,
}


def dump_cascade(cascade: Cascade, tag_attrs: list[str]) -> tuple[bytes, bytes]:
    """The contents of `FILES`. `tag_attrs` says what the tags are made of."""
    arrays = {"clausal": cascade.clausal}
    for slot in map(slot_of, cascade.stages):
        stage = getattr(cascade, slot)
        arrays |= {f"{slot}.{field.name}": getattr(stage, field.name) for field in fields(stage)}
    description = {
        "format": FORMAT,
        "tag_attrs": tag_attrs,
        "tags": cascade.tags,
        "projective": cascade.projective,
        "stages": cascade.stages,
    }
    return STORE.dump(description, arrays)


def load_cascade(
    description: bytes, weights: bytes, source: str = "This"
) -> tuple[Cascade, list[str]]:
    """Undo `dump_cascade`, in any format version. Errors name `source`."""
    _, about, arrays = STORE.load(description, weights, source)
    with STORE.reading(source):
        if about["format"] != FORMAT:
            raise ValueError(f"its format is {about['format']!r}")
        check_texts(about["tags"], "tags")
        _check_arrays(arrays, len(about["tags"]))
        stages = {}
        for name in about["stages"]:
            kind, slot = _STAGES[name], slot_of(name)
            stages[slot] = kind(*(arrays[f"{slot}.{field.name}"][()] for field in fields(kind)))
        cascade = Cascade(tuple(about["tags"]), arrays["clausal"], about["projective"], **stages)
        return cascade, list(about["tag_attrs"])


def _check_arrays(arrays: dict[str, np.ndarray], tags: int) -> None:
    """The compiled code trusts these shapes."""
    for name, array in arrays.items():
        rows = 1 << max(array.shape[0] - 1, 0).bit_length() if array.ndim else 0
        expected = {
            "clausal": ("bool", (tags,)),
            "tag_vine.reach": ("int32", (2, tags, tags)),
            "tag_vine.may_be_root": ("bool", (tags,)),
            "rules.not_head": ("bool", (tags,)),
            "rules.no_head": ("bool", (2, tags)),
            "rules.not_root": ("bool", (tags,)),
            "rules.no_pair": ("bool", (2, tags, tags)),
            "linear.weights": ("float32", (rows, 8)),
            "linear.thresholds": ("float32", (8,)),
            "linear.scaling": ("float32", (2, 8)),
            "quadratic.weights": ("float32", (rows,)),
        }.get(name)
        if name in ("quadratic.threshold", "quadratic.rivalry") and array.ndim:
            raise ValueError(f"{name} is not one number")
        if expected and (array.dtype.name, array.shape) != expected:
            raise ValueError(f"{name} does not fit the description")
