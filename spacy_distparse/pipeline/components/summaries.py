"""Hands the parser's word summaries to later components, so that text is encoded once."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc

from ..doc_io.packing import PackedDocs


class Summaries:
    """Kept beside the Docs and not in them: they would be saved with a Doc, at 256 bytes a word."""

    def __init__(self) -> None:
        self._by_doc: WeakKeyDictionary[Doc, tuple[np.ndarray, int, int]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple:
        return Summaries, ()

    def remember(self, packed: PackedDocs, summaries: np.ndarray) -> None:
        """Keep each Doc's rows of `summaries` [words, width]."""
        bounds = packed.word_offsets.tolist()
        for doc, first, end in zip(packed.docs, bounds, bounds[1:], strict=False):
            self._by_doc[doc] = summaries, first, end

    def recall(self, docs: Sequence[Doc], word_count: int) -> np.ndarray | None:
        """float32 [words, width], or None if the parser has not just seen these words."""
        runs: list[tuple[np.ndarray, int, int]] = []
        for array, first, end in filter(None, map(self._by_doc.get, docs)):
            # Docs mostly come back in the parser's own groups, whose rows need no copying.
            if runs and runs[-1][0] is array and runs[-1][2] == first:
                first = runs.pop()[1]
            runs.append((array, first, end))
        found = [array[first:end] for array, first, end in runs if first < end]
        if sum(map(len, found)) != word_count:
            return None
        return found[0] if len(found) == 1 else np.concatenate(found)

    def forget(self, docs: Sequence[Doc]) -> None:
        for doc in docs:
            self._by_doc.pop(doc, None)
