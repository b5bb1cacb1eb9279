"""The ratings' weights in a description.

They are under "ratings", packed, and "tags" has the classes that each UPOS uses. Version 0.1 has
both under "weights", as {context: {class or evidence: weight}}.
"""

from base64 import b64decode, b64encode
from typing import Any
from zlib import compress, decompress

import numpy as np

from .ratings import Ratings, named_key

_UNIT = 1 / 32  # A packed weight is a whole number of these.
_PACKED = np.dtype([("step", "<u4"), ("units", "<i2")])


def pack_ratings(ratings: Ratings) -> str:
    """Steps between sorted keys, and weights, as planes of bytes: zlib, base 64."""
    keys, weights = ratings.arrays()
    order = keys.argsort()
    rows = np.empty(len(keys), _PACKED)
    rows["step"] = np.diff(keys[order].astype(np.int64), prepend=0)
    rows["units"] = (weights[order] / _UNIT).round()
    planes = rows.view(np.uint8).reshape(-1, _PACKED.itemsize).T
    return b64encode(compress(planes.tobytes())).decode()


def read_ratings(description: dict[str, Any]) -> Ratings | None:
    if "ratings" in description:
        planes = np.frombuffer(decompress(b64decode(description["ratings"])), np.uint8)
        rows = planes.reshape(_PACKED.itemsize, -1).T.flatten().view(_PACKED)
        return Ratings(rows["step"].cumsum(dtype=np.uint64), rows["units"] * _UNIT)
    if "weights" not in description:
        return None
    named = {
        named_key(context, name): weight
        for context, table in description["weights"].items()
        for name, weight in table.items()
    }
    if not np.isfinite(sum(named.values())):
        raise ValueError("its ratings are out of range")
    return Ratings([*named], [*named.values()], is_named=True)


def rules_by_tag(description: dict[str, Any]) -> dict[str, list[int]]:
    if "tags" in description:
        return description["tags"]
    return {
        context.removesuffix(":"): sorted(int(name) for name in table if name.isdigit())
        for context, table in description.get("weights", {}).items()
        if context.endswith(":") and not context.startswith("-") and table
    }
