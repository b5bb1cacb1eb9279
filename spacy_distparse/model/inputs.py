"""The packed input of every network: running words, and batches of sentences among them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

UNKNOWN = -1
"""In an array of classes or heads: no annotation."""


class Strings(Protocol):
    """The text behind each hash."""

    def __getitem__(self, key: int, /) -> str: ...


@dataclass
class Words:
    """The words of one or more texts, end to end, without whitespace tokens."""

    ids: np.ndarray  # uint64 [n]: a hash of each word
    strings: Strings
    spaces: np.ndarray  # bool [n]: whitespace, or the end of the text, follows
    paragraph_starts: np.ndarray  # bool [n]: first in its text, or after a blank line
    tags: np.ndarray | None = None  # uint64 [n]: hashes of tags from an earlier component
    vectors: Any = None  # a torch tensor [n, width]: static vectors, or a tok2vec's output

    def __len__(self) -> int:
        return len(self.ids)


@dataclass
class Batch:
    """Sentences as runs of `Words`. Padded arrays are [B, N + 1], with the root in column 0."""

    starts: np.ndarray  # int [B]
    lengths: np.ndarray  # int32 [B]

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def is_word(self) -> np.ndarray:
        """bool [B, N + 1]: False for the root and for padding."""
        columns = np.arange(self.lengths.max() + 1)
        return (columns > 0) & (columns <= self.lengths[:, None])

    @cached_property
    def positions(self) -> np.ndarray:
        """int [B, N + 1]: the word in each cell. Other cells repeat a word of their sentence."""
        offsets = np.arange(-1, self.lengths.max()).clip(0, self.lengths[:, None] - 1)
        return self.starts[:, None] + offsets

    @cached_property
    def possible_arcs(self) -> np.ndarray:
        """bool [B, N + 1, N + 1]: False for self-loops and for heads in the padding."""
        columns = np.arange(self.lengths.max() + 1)
        return (columns <= self.lengths[:, None, None]) & (columns != columns[:, None])
