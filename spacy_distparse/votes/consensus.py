"""Minimum Bayes risk parsing from several parsers' votes (Kuncoro et al. 2016, section 3)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..trees.decoders import Decoder
from .format import SentenceVotes

ROOT = "root"
FALLBACK = "dep"
NO_LABEL = ""
"""The label of a share that a member gives to a head without saying under which label."""

_ARCS_A_BATCH = 1 << 18


class Ballot(NamedTuple):
    """One member's votes on the words of some sentences. The fields are parallel, [entries]."""

    words: np.ndarray  # int: the word, counted from 0 across all the sentences
    heads: np.ndarray  # int: in CoNLL-U numbering
    labels: Sequence[str]
    shares: np.ndarray  # float: a word's sum to at most 1

    @classmethod
    def from_trees(cls, heads: Sequence[int] | np.ndarray, labels: Sequence[str]) -> Self:
        """One whole vote for each word's arc. A word with a negative head abstains."""
        numbers = np.asarray(heads, dtype=np.int64)
        return cls(np.arange(len(numbers)), numbers, labels, (numbers >= 0).astype(np.float64))


class Consensus(NamedTuple):
    """The best trees, as columns [words]."""

    heads: np.ndarray
    labels: list[str]
    head_shares: np.ndarray
    arc_shares: np.ndarray


@dataclass(frozen=True, eq=False)
class Tally:
    """votes / N for each distinct (word, head, label), sorted in that order.

    Nothing in it depends on the order of the members, so neither does the consensus.
    """

    lengths: np.ndarray  # int [sentences]
    words: np.ndarray
    heads: np.ndarray
    labels: np.ndarray  # indices into label_names, which are sorted
    shares: np.ndarray
    label_names: list[str]

    @classmethod
    def count(cls, ballots: Sequence[Ballot], lengths: Sequence[int] | np.ndarray) -> Self:
        """Arcs from the root are counted as ROOT, and no other arc is."""
        found = {label for ballot in ballots for label in set(ballot.labels)}
        meant = {label: FALLBACK if label.lower() == ROOT else label for label in found}
        names = sorted({*meant.values(), ROOT, FALLBACK, NO_LABEL})
        numbers = {label: names.index(name) for label, name in meant.items()}
        labels = np.array([numbers[label] for b in ballots for label in b.labels], dtype=np.int64)
        words = np.concatenate([ballot.words for ballot in ballots])
        heads = np.concatenate([ballot.heads for ballot in ballots])
        shares = np.concatenate([ballot.shares for ballot in ballots])
        labels[heads == 0] = names.index(ROOT)
        sizes = np.asarray(lengths, dtype=np.int64)
        shape = max(int(sizes.sum()), 1), int(sizes.max(initial=0)) + 1, len(names)
        cast = shares > 0
        keys = np.ravel_multi_index((words[cast], heads[cast], labels[cast]), shape)
        keys, totals = _sum_by(keys, shares[cast])
        words, heads, labels = np.unravel_index(keys, shape)
        return cls(sizes, words, heads, labels, totals / len(ballots), names)

    def sentences(self) -> Iterator[SentenceVotes]:
        """The votes in the form that files hold."""
        size = int(self.lengths.sum())
        counts = np.bincount(self.words, minlength=size)
        leftover = np.maximum(1 - np.bincount(self.words, self.shares, size), 0).astype(np.float32)
        shares = self.shares.astype(np.float32)
        word_bounds = np.append(0, np.cumsum(self.lengths))
        entry_bounds = self.words.searchsorted(word_bounds)
        for index in range(len(self.lengths)):
            words = slice(*word_bounds[index : index + 2])
            rows = slice(*entry_bounds[index : index + 2])
            entries = self.heads[rows], self.labels[rows], shares[rows]
            yield SentenceVotes(counts[words], *entries, leftover[words], self.label_names)

    def candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """Every head with votes, and its share: both [words, k], best first, padded with 0."""
        width = int(self.lengths.max(initial=0)) + 1
        keys, totals = _sum_by(self.words * width + self.heads, self.shares)
        words, heads = np.divmod(keys, width)
        order = np.lexsort((-totals, words))
        ranks = np.arange(len(words)) - words.searchsorted(words)
        shape = int(self.lengths.sum()), int(ranks.max(initial=0)) + 1
        result = np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=np.float32)
        result[0][words, ranks], result[1][words, ranks] = heads[order], totals[order]
        return result

    def decode(self, decoder: Decoder) -> Consensus:
        """Eq. 2: the single-root trees with the most votes.

        An arc's label is the commonest among the votes for it; without any, the word's commonest
        that is valid there. Of tied labels, the first in code-point order wins.
        """
        heads = self._best_heads(decoder)
        size, names = len(heads), self.label_names
        chosen = self.heads == heads[self.words]
        valid = (self.heads > 0) & (self.labels != names.index(NO_LABEL))
        labels = np.full(size, names.index(FALLBACK))
        for rows in (valid, valid & chosen):
            keys, totals = _sum_by((self.words * len(names) + self.labels)[rows], self.shares[rows])
            words, found = np.divmod(keys, len(names))
            best = np.lexsort((-totals, words))[np.flatnonzero(np.diff(words, prepend=-1))]
            labels[words[best]] = found[best]
        labels[heads == 0] = names.index(ROOT)
        agreed = chosen & (self.labels == labels[self.words])
        head_shares, arc_shares = (
            np.minimum(np.bincount(self.words[rows], self.shares[rows], size), 1)
            for rows in (chosen, agreed)
        )
        return Consensus(heads, [names[i] for i in labels.tolist()], head_shares, arc_shares)

    def _best_heads(self, decoder: Decoder) -> np.ndarray:
        candidates, shares = self.candidates()
        starts = np.cumsum(self.lengths) - self.lengths
        heads = np.zeros(len(candidates), dtype=np.int64)
        for length in np.unique(self.lengths[self.lengths > 0]).tolist():
            alike = starts[self.lengths == length]
            step = max(_ARCS_A_BATCH // length**2, 1)
            for first in range(0, len(alike), step):
                words = alike[first : first + step, None] + np.arange(length)
                scores = np.zeros((len(words), length + 1, length + 1), dtype=np.float32)
                row, word, rank = np.nonzero(shares[words])
                voted = words[row, word], rank
                scores[row, word + 1, candidates[voted]] = shares[voted]
                heads[words] = decoder(scores, np.full(len(words), length, dtype=np.int32))[:, 1:]
        return heads


def _sum_by(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order, and each one's sum, rounded so that equal counts tie exactly."""
    distinct, group = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(group, values, len(distinct)).round(10)
