"""What a backbone has just worked out, kept so that text is encoded once for all its heads."""

import threading
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...parsing.driver import Parse
from ..doc_io.arrays.packing import PackedDocs
from ..doc_io.uncut.rows import WordRows


class Encoding:
    """The parse of one group of Docs, with its words' summaries. It does not keep them alive."""

    def __init__(self, packed: PackedDocs, parse: Parse, parser: object = None) -> None:
        self.first = weakref.ref(packed.docs[0])
        self.count = len(packed.docs)
        self.orths, self.tokens, self.preset = packed.orths, packed.tokens, packed.preset
        self.rows, self._layout = packed.rows, packed.layout.without_docs()
        self.row_count = len(packed.layout)
        self.word_ids, self.paragraph_starts = packed.words.ids, packed.words.paragraph_starts
        self.parse = parse
        self.parser = parser  # that made it, while the `fog_parser` has yet to write it

    def is_for(self, docs: Sequence[Doc]) -> bool:
        return len(docs) == self.count and docs[0] is self.first()

    def is_of(self, docs: Sequence[Doc], orths: np.ndarray) -> bool:
        """Whether these are its Docs, and their tokens' `orths` are still the same."""
        return self.is_for(docs) and orths.tobytes() == self.orths.tobytes()

    def layout(self, docs: Sequence[Doc]) -> WordRows:
        """The rows of its Docs."""
        return self._layout.with_docs(docs)

    def main_words(self, docs: Sequence[Doc]) -> np.ndarray | slice:
        """Which of the words stand for their tokens. Only an uncut token has any others."""
        if not self._layout.has_uncut:
            return slice(None)
        return self.layout(docs).mains[self.tokens] == self.rows

    def answers(self, parser: object, packed: PackedDocs) -> bool:
        """Whether a head has already made the parse that `parser` would make of `packed`."""
        return (
            self.parser is not None
            and self.parser == parser  # Each thread has its own.
            and self.is_of(packed.docs, packed.orths)
            and np.array_equal(self.preset, packed.preset)
            and np.array_equal(self.paragraph_starts, packed.words.paragraph_starts)
        )


class LastCall(threading.local):
    """Each thread has its own. A pipeline hands a group of Docs on before it reads the next."""

    encoding: Encoding | None = None
    parser: Any = None
    basis: tuple = ()  # the description and the options of which `parser` was made
    doc: Any = None  # the `ReadDoc` of the last call of `kbest`
