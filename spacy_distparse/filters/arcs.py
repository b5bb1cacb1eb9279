"""What a filter reads (tagged sentences) and what it returns (lists of surviving arcs)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

# The columns of `TaggedSentences.atoms`.
TAG, WORD, SUFFIX, SHAPE, PUNCTUATION = range(5)
UNKNOWN_TAG = 0


def offsets_of(counts: np.ndarray) -> np.ndarray:
    """Where each of some consecutive runs starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


@dataclass(frozen=True)
class TaggedSentences:
    """Sentences laid end to end, with no root and no padding.

    atoms: uint32 [words, 5]: the tag's number, three hashes and a punctuation flag.
    lengths: int [sentences].
    heads: int [words] in CoNLL-U numbering, -1 where unknown. Only for training and scoring.
    """

    atoms: np.ndarray
    lengths: np.ndarray
    heads: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.atoms)

    @cached_property
    def offsets(self) -> np.ndarray:
        return offsets_of(self.lengths)

    @cached_property
    def tags(self) -> np.ndarray:
        return self.atoms[:, TAG].astype(np.int32)

    @cached_property
    def sentence(self) -> np.ndarray:
        """The sentence of each word."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def positions(self) -> np.ndarray:
        """Each word's place in its sentence, from 1."""
        return np.arange(1, len(self) + 1) - self.offsets[self.sentence]

    @property
    def gold(self) -> np.ndarray:
        assert self.heads is not None, "these sentences have no trees"
        return self.heads

    @property
    def possible_arcs(self) -> int:
        """Σn²: each word may take the root or any other word as its head."""
        return int(np.square(self.lengths, dtype=np.int64).sum())

    def select(self, chosen: np.ndarray) -> "TaggedSentences":
        """The sentences where `chosen` (bool [sentences]) is true."""
        words = chosen[self.sentence]
        heads = None if self.heads is None else self.heads[words]
        return TaggedSentences(self.atoms[words], self.lengths[chosen], heads)


@dataclass(frozen=True)
class Arcs:
    """Word w may take the heads `heads[starts[w] : starts[w + 1]]`, which ascend.

    starts: int64 [words + 1]. heads: int32 [arcs] in CoNLL-U numbering.
    """

    starts: np.ndarray
    heads: np.ndarray

    def __len__(self) -> int:
        return len(self.heads)

    @cached_property
    def dependents(self) -> np.ndarray:
        """The word that each arc belongs to."""
        return np.repeat(np.arange(len(self.starts) - 1, dtype=np.int32), np.diff(self.starts))

    def select(self, chosen: np.ndarray) -> "Arcs":
        """The arcs where `chosen` (bool [arcs]) is true."""
        kept = np.flatnonzero(chosen)
        return Arcs(np.searchsorted(kept, self.starts), self.heads[kept])

    def is_gold(self, sentences: TaggedSentences) -> np.ndarray:
        return self.heads == sentences.gold[self.dependents]

    def is_labelled(self, sentences: TaggedSentences) -> np.ndarray:
        """Whether each arc's dependent has a known head."""
        return sentences.gold[self.dependents] >= 0

    def head_words(self, sentences: TaggedSentences) -> np.ndarray:
        """Each arc's head as an index into all the words. Meaningless for root arcs."""
        return (sentences.offsets[sentences.sentence] - 1)[self.dependents] + self.heads

    def mask(self, sentences: TaggedSentences) -> np.ndarray:
        """bool [sentences, N + 1, N + 1], true at [sentence, dependent, head] of each arc."""
        size = int(sentences.lengths.max(initial=0)) + 1
        mask = np.zeros((len(sentences.lengths), size, size), dtype=bool)
        rows = (sentences.sentence * size + sentences.positions) * size
        mask.reshape(-1)[np.repeat(rows, np.diff(self.starts)) + self.heads] = True
        return mask


def joined(parts: Sequence[TaggedSentences]) -> TaggedSentences:
    return TaggedSentences(
        np.concatenate([part.atoms for part in parts]),
        np.concatenate([part.lengths for part in parts]),
        np.concatenate([part.gold for part in parts]),
    )


def joined_arcs(parts: Sequence[Arcs]) -> Arcs:
    """The arcs of `joined` sentences."""
    counts = np.concatenate([np.diff(part.starts) for part in parts])
    return Arcs(offsets_of(counts), np.concatenate([part.heads for part in parts]))


def lost_arcs(arcs: Arcs, sentences: TaggedSentences) -> int:
    """How many gold arcs are not among `arcs`."""
    return int((sentences.gold >= 0).sum() - arcs.is_gold(sentences).sum())


def coverage(arcs: Arcs, sentences: TaggedSentences) -> float:
    """The share of gold arcs that survive."""
    return 1 - lost_arcs(arcs, sentences) / max(int((sentences.gold >= 0).sum()), 1)


def reduction(arcs: Arcs, sentences: TaggedSentences) -> float:
    """The share of possible arcs removed, pooled over the sentences, root arcs included."""
    return 1 - len(arcs) / max(sentences.possible_arcs, 1)
