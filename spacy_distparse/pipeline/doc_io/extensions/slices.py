"""Giving `span.as_doc(copy_user_data=True)` only the span's own rows of a record.

spaCy copies each value of `user_data` whole, and tells it nothing of the span. So every slice would
hold, and save, the words of the whole Doc. But `as_doc` takes three steps that we can see:

1. It slices `doc.tensor`, which tells us the span.
2. It subtracts the span's start from the numbers in each key, as nothing else in spaCy does.
3. It copies the key's value.

If a step is missing, as in a Doc that was read from bytes, the record is copied whole.
"""

import threading
import weakref
from typing import Any, Self

import numpy as np
from spacy.tokens import Doc


class _Steps(threading.local):
    tensor: Any = None  # a weak reference to the one that was last sliced
    span = (-1, -1)  # that slice's first character and its end
    is_cutting = False  # from step 2 to step 3


_steps = _Steps()


class _Tensor(np.ndarray):
    """A Doc's tensor that notes how it is sliced. What is worked out from it is a plain array."""

    doc: Any = None  # a weak reference

    def __getitem__(self, key: Any) -> Any:
        if type(key) is slice and key.step is None and self.doc and (doc := self.doc()):
            _steps.tensor = weakref.ref(self)
            _steps.span = doc[key].start_char, doc[key].end_char
        return np.asarray(self)[key]

    def __array_wrap__(self, array: np.ndarray, *_: Any, **__: Any) -> Any:
        return np.asarray(array) if array.ndim else array[()]

    def __reduce__(self) -> Any:
        return np.asarray(self).__reduce__()

    def __repr__(self) -> str:
        return repr(np.asarray(self))


class _Checksum(int):
    __slots__ = ()

    def __sub__(self, start: int) -> int:
        _steps.is_cutting = start == _steps.span[0]
        return int(self)  # Unchanged, it keeps a Doc's slices apart when they are joined again.

    def __reduce__(self) -> tuple:
        return int, (int(self),)


class _Record(tuple):
    __slots__ = ()

    def __copy__(self) -> Self:
        is_cutting, _steps.is_cutting = _steps.is_cutting, False
        if not (is_cutting and self._is_beside(_steps.tensor())):
            return self
        first, end = self[0][:, 0].astype(np.int64).searchsorted(_steps.span).tolist()
        # A blank row on either side stands for all that is cut off there.
        rows = np.arange(max(first - 1, 0), min(end + 1, len(self[0])))
        parts = [part[rows] if isinstance(part, np.ndarray) else part for part in self]
        for array in (parts[0][:, 1:], *parts[1:]):
            if isinstance(array, np.ndarray):
                array[(rows < first) | (rows >= end)] = 0
        return type(self)(parts)

    def _is_beside(self, tensor: _Tensor | None) -> bool:
        """Whether the two are in one Doc. If not, the span that was noted is an old one."""
        if tensor is None or (doc := tensor.doc()) is None or doc.tensor is not tensor:
            return False
        return any(value is self for value in doc.user_data.values())

    def __reduce__(self) -> tuple:
        return tuple, (tuple(self),)


def store_sliceable(doc: Doc, kind: str, checksum: int, record: tuple[Any, ...]) -> None:
    """Store a record of `token_rows`. Each array in it has a row for each token."""
    tensor = doc.tensor
    is_watched = type(tensor) is _Tensor and tensor.doc and tensor.doc() is doc
    if isinstance(tensor, np.ndarray) and not is_watched:
        # spaCy resizes an empty tensor in place, which a view does not allow.
        doc.tensor = tensor.view(_Tensor) if tensor.size else _Tensor(tensor.shape, tensor.dtype)
        doc.tensor.doc = weakref.ref(doc)
    doc.user_data["._.", kind, 0, _Checksum(checksum)] = _Record(record)
