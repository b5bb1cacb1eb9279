"""Vectors for words: from their spelling, their tags and outside vectors."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from ..errors import DistparseError
from ..model.description import Part
from ..model.inputs import Words
from ..model.table_rows import TableRows

_CACHED_WORDS = 200_000
_LONGEST_CACHED = 48


class WordEmbedding(nn.Module, TableRows):
    """The normalized sum of a word's own row and the hashed rows of its spelling.

    It depends on the word type alone, so inference can cache whatever follows from it.
    """

    def __init__(
        self, counts: Mapping[str, int], *, width: int, buckets: int, normalized: bool = True
    ) -> None:
        nn.Module.__init__(self)
        TableRows.__init__(self, counts, buckets)
        self.width = width
        self.table = nn.Parameter(torch.randn(1 + buckets + len(counts), width) * 0.05)
        self.norm = nn.LayerNorm(width) if normalized else nn.Identity()
        # Rare words are often hidden in training, which teaches the network unknown ones.
        self.hide_rates = np.zeros(len(self.table), dtype=np.float32)
        self.hide_rates[1 + buckets :] = 0.02 + 0.8 / (0.8 + np.array([*counts.values()]))
        self._rows: dict[str, bytes] = {}

    def _cached_rows(self, word: str) -> bytes:
        """`rows` as int32. Many of these join far faster than lists become an array."""
        if (rows := self._rows.get(word)) is None:
            rows = np.array(self.rows(word), dtype=np.int32).tobytes()
            if len(self._rows) >= _CACHED_WORDS:
                self._rows.clear()
            if len(word) <= _LONGEST_CACHED:
                self._rows[word] = rows
        return rows

    def forward(self, words: Words) -> torch.Tensor:
        """Return [n, width]. The table's gradient is sparse."""
        types, type_of = np.unique(words.ids, return_inverse=True)
        joined = b"".join([self._cached_rows(words.strings[key]) for key in types.tolist()])
        rows = np.frombuffer(joined, dtype=np.int32).reshape(len(types), -1)
        own = rows[type_of, 0]
        if self.training:
            own = np.where(torch.rand(len(own)).numpy() < self.hide_rates[own], 0, own)
        is_used = np.zeros(len(self.table), dtype=bool)
        is_used[rows] = is_used[0] = True
        used, places = np.flatnonzero(is_used), np.empty(len(self.table), dtype=np.int64)
        places[used] = np.arange(len(used))
        table = functional.embedding(self._tensor(used), self.table, sparse=True)
        spelling = self._tensor(places[rows[:, 1:]])
        sums = functional.embedding_bag(spelling, table, mode="sum", padding_idx=0)
        # Row 0 stands for the unknown word here, where it is not padding.
        own_vectors = table.index_select(0, self._tensor(places[own]))
        return self.norm(sums.index_select(0, self._tensor(type_of)) + own_vectors)

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(array, device=self.table.device)


class ExtraInputs(nn.Module):
    """Joins tag embeddings and projected outside vectors to the word embeddings."""

    def __init__(
        self,
        tags: Sequence[str],
        *,
        tag_width: int,
        vector_input: int,
        vector_width: int,
        composed_input: int = 0,
    ) -> None:
        """With `composed_input`, the word embeddings' width, one ReLU layer joins all three."""
        super().__init__()
        self.width = tag_width + (vector_width if vector_input else 0)
        self._tag_rows = {tag: row for row, tag in enumerate(tags, start=1)}
        self.tags = nn.Embedding(1 + len(tags), tag_width, padding_idx=0) if tag_width else None
        self.vectors: nn.Module | None = None
        self.compose = None
        if composed_input:
            self.width = vector_width - composed_input
            self.vectors = nn.Identity() if vector_input else None
            self.compose = nn.Linear(composed_input + tag_width + vector_input, vector_width)
        elif vector_input:
            self.vectors = nn.Sequential(
                nn.LayerNorm(vector_input), nn.Linear(vector_input, vector_width)
            )

    def forward(self, words: Words, embedded: torch.Tensor) -> torch.Tensor:
        """Widen `embedded` [n, width]."""
        parts = [embedded]
        if self.tags is not None:
            if words.tags is None or not words.tags.any():
                raise DistparseError(
                    "This model reads part-of-speech tags (token.tag_), and the text has none. "
                    'Put a tagger before the parser; in training, set given = ["TAG"] on the '
                    "corpus or list the tagger in annotating_components."
                )
            types, type_of = np.unique(words.tags, return_inverse=True)
            rows = np.array([self._tag_rows.get(words.strings[key], 0) for key in types.tolist()])
            parts.append(self.tags(torch.as_tensor(rows[type_of], device=embedded.device)))
        if self.vectors is not None:
            assert words.vectors is not None
            parts.append(self.vectors(words.vectors.to(embedded.device)))
        joined = torch.cat(parts, dim=1) if len(parts) > 1 else embedded
        return joined if self.compose is None else self.compose(joined).relu()


def input_layers(
    settings: Part, counts: Mapping[str, int], tags: Sequence[str], vector_input: int
) -> tuple[WordEmbedding, ExtraInputs]:
    """The two layers that a `distparse.WordEmbedding.v1` block describes."""
    width, composed = settings["width"], settings.get("composed", False)
    words = WordEmbedding(counts, width=width, buckets=settings["buckets"], normalized=not composed)
    return words, ExtraInputs(
        tags,
        tag_width=settings["tag_width"],
        vector_input=vector_input,
        vector_width=settings["vector_width"],
        composed_input=width if composed else 0,
    )
