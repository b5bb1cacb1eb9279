from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from .endings import EndingTable

FORM_WEIGHT: float
LEAST_SHARE: float

class Offsets:
    """A cache of about `limit` bytes at most. `tags` has the classes and biases of each UPOS.

    There are `size` classes, of which the tables speak of the first `known`.
    """

    size: int

    def __init__(
        self,
        tags: Mapping[str, tuple[np.ndarray, np.ndarray]],
        counts: EndingTable | None,
        listed: EndingTable | None,
        *,
        size: int,
        known: int,
        is_distilled: bool,
        noted: Iterable[str],
        limit: int,
    ) -> None: ...
    def add(self, name: str, words: np.ndarray, strings: Any, scores: np.ndarray) -> list[int]:
        """Add to the `scores` [words, classes] of that UPOS. `words` are keys in `strings`.

        Returns the rows whose spelling is among the `noted` ones.
        """
