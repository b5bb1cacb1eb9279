"""A cascade as JSON and safetensors."""

import json
from dataclasses import fields
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from ..errors import DistparseError
from .cascade import Cascade
from .linear import Linear
from .quadratic import Quadratic
from .tag_stages import Rules, TagLimits

FORMAT = "distparse.arc_filter"
FORMAT_VERSION = 1
_STAGES: dict[str, Any] = {
    "tag_vine": TagLimits,
    "rules": Rules,
    "linear": Linear,
    "quadratic": Quadratic,
}


def dump_cascade(cascade: Cascade, tag_attrs: list[str]) -> tuple[bytes, bytes]:
    """The description and the weights. `tag_attrs` says what the tags are made of."""
    arrays = {"clausal": cascade.clausal}
    for name in cascade.stages:
        stage = getattr(cascade, name)
        for field in fields(stage):
            arrays[f"{name}.{field.name}"] = np.array(getattr(stage, field.name), order="C")
    description = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "tag_attrs": tag_attrs,
        "tags": cascade.tags,
        "projective": cascade.projective,
        "stages": cascade.stages,
    }
    return json.dumps(description, indent=1).encode(), safetensors.save(arrays)


def load_cascade(description: bytes, weights: bytes) -> tuple[Cascade, list[str]]:
    """Undo `dump_cascade`."""
    try:
        about = json.loads(description)
        if about["format"] != FORMAT:
            raise ValueError(f"its format is {about['format']!r}")
        if about["version"] > FORMAT_VERSION:
            raise DistparseError(
                f"This arc filter has format version {about['version']}, and only versions up to "
                f"{FORMAT_VERSION} can be read. Upgrade spacy-distparse."
            )
        arrays = safetensors.load(weights)
        _check_arrays(arrays, len(about["tags"]))
        stages = {
            name: _STAGES[name](*(arrays[f"{name}.{f.name}"][()] for f in fields(_STAGES[name])))
            for name in about["stages"]
        }
        cascade = Cascade(tuple(about["tags"]), arrays["clausal"], about["projective"], **stages)
        return cascade, list(about["tag_attrs"])
    except DistparseError:
        raise
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise DistparseError(
            f"This is not a complete arc filter ({error}). Copy or train the pipeline again."
        ) from None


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
        if expected and (array.dtype.name, array.shape) != expected:
            raise ValueError(f"{name} does not fit the description")
