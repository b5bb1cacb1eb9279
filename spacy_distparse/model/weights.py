"""Named arrays, each held in the smallest form that loses nothing.

A weight is float32, float16, or an int8 table beside a float16 step for each row.
"""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np

_STEPS = ".steps"


class Weights(Mapping[str, np.ndarray]):
    """Gives float32 arrays by torch's names. `stored` is their form in a file."""

    def __init__(self, stored: dict[str, np.ndarray]) -> None:
        self.stored = stored

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Copy the arrays. Those that `rounded` gave shrink."""
        stored = {}
        for name, array in arrays.items():
            if _is_table(name) and _fits_bytes(array):
                stored[name], stored[name + _STEPS] = _to_bytes(array)
            else:
                stored[name] = array.astype(np.float16) if _fits_half(array) else array.copy()
        return cls(stored)

    @classmethod
    def of_network(cls, network: Any) -> Self:
        """A copy of a torch module's weights."""
        return cls.of({name: value.cpu().numpy() for name, value in network.state_dict().items()})

    def rounded(self) -> Self:
        """For a finished model: embedding tables in 8 bits, and the rest in 16."""
        stored = {}
        for name, array in self.items():
            if _is_table(name):
                stored[name], stored[name + _STEPS] = _to_bytes(array)
            else:
                stored[name] = array.astype(np.float16) if array.dtype == np.float32 else array
        return type(self)(stored)

    def steps(self, name: str) -> np.ndarray | None:
        """float32 [rows] if `stored[name]` is an int8 table."""
        steps = self.stored.get(name + _STEPS)
        return None if steps is None else steps.astype(np.float32)

    def __getitem__(self, name: str) -> np.ndarray:
        array = self.stored[name]
        if (steps := self.steps(name)) is not None:
            return array * steps[:, None]
        return array.astype(np.float32) if array.dtype == np.float16 else array

    def __contains__(self, name: object) -> bool:
        return name in self.stored

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.stored if not name.endswith(_STEPS))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _is_table(name: str) -> bool:
    return name.endswith("embedding.table")


def _to_bytes(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    steps = np.maximum(np.abs(table).max(axis=1) / 127, 2.0**-14).astype(np.float16)
    return np.rint(table / steps[:, None]).clip(-127, 127).astype(np.int8), steps


def _fits_bytes(table: np.ndarray) -> bool:
    def fits(rows: np.ndarray) -> bool:
        integers, steps = _to_bytes(rows)
        return np.array_equal(integers * steps.astype(np.float32)[:, None], rows)

    return bool(np.isfinite(table).all()) and fits(table[:8]) and fits(table)


def _fits_half(array: np.ndarray) -> bool:
    def fits(values: np.ndarray) -> bool:
        with np.errstate(over="ignore"):
            return np.array_equal(values.astype(np.float16), values)

    return array.dtype == np.float32 and fits(array.flat[:64]) and fits(array)
