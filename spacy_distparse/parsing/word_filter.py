"""The arc filters of packed words, as masks over batches of sentences."""

from dataclasses import dataclass

import numpy as np

from ..filters.arcs import TaggedSentences
from ..filters.cascade import Cascade
from ..model.inputs import Batch


@dataclass(frozen=True)
class WordFilter:
    """Docs that are parsed together may have been through different filters, or through none.

    atoms: uint32 [words, 5]. owners: int [words], each word's place in `cascades`, or -1.
    Sentences of fewer than `min_length` words are not filtered.
    """

    cascades: list[Cascade]
    atoms: np.ndarray
    owners: np.ndarray
    min_length: int

    def applies(self, batch: Batch) -> np.ndarray:
        """bool [B]: which sentences are filtered."""
        return (self.owners[batch.starts] >= 0) & (batch.lengths >= self.min_length)

    def allowed(self, batch: Batch) -> np.ndarray | None:
        """bool [B, N + 1, N + 1], the arcs to score. None if no sentence is filtered."""
        applies = self.applies(batch)
        if not applies.any():
            return None
        if applies.all() and len(self.cascades) == 1:
            return self._survivors(self.cascades[0], batch)
        allowed = word_arcs(batch) & ~applies[:, None, None]
        for index, cascade in enumerate(self.cascades):
            rows = applies & (self.owners[batch.starts] == index)
            if rows.any():
                mask = self._survivors(cascade, Batch(batch.starts[rows], batch.lengths[rows]))
                allowed[rows, : mask.shape[1], : mask.shape[1]] = mask
        return allowed

    def _survivors(self, cascade: Cascade, batch: Batch) -> np.ndarray:
        sentences = TaggedSentences(self.atoms[batch.positions[batch.is_word]], batch.lengths)
        return cascade(sentences).mask(sentences)

    def spread(self, places: np.ndarray, total: int) -> "WordFilter":
        """The same filter, once its words stand at `places` among `total` words."""
        atoms = np.zeros((total, self.atoms.shape[1]), dtype=self.atoms.dtype)
        owners = np.full(total, -1)
        atoms[places], owners[places] = self.atoms, self.owners
        return WordFilter(self.cascades, atoms, owners, self.min_length)


def word_arcs(batch: Batch) -> np.ndarray:
    """bool [B, N + 1, N + 1]: every arc whose dependent is a word."""
    return batch.possible_arcs & batch.is_word[:, :, None]
