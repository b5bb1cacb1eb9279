from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....treebank.sentence import Sentence
from ..structs.spellings import Spellings

ATTRIBUTES: tuple[str, ...]
WORD_FIELDS: tuple[str, ...]

class FormFlag(IntEnum):
    BLANK = 1
    SPACE_BEFORE = 2
    SPACE_AFTER = 4
    BLANK_LINE = 8
    MARK = 16
    INVISIBLE = 32

class Layout:
    """The words, trees and sentences of Docs that have at most `tokens` rows (see `WordRows`).

    `spellings` is as `strings` of `build_sentences`. Entities' tags share those of TAG.
    """

    words: NDArray[np.int32]
    """[words, len(WORD_FIELDS)]. Strings are codes of their `Spellings`."""
    bounds: list[int]
    texts: list[str]
    multiwords: list[tuple[int, int, str]]

    def __init__(self, spellings: Sequence[Spellings], tokens: int) -> None: ...
    def add(
        self,
        table: NDArray[np.uint64],
        marks: dict[int, tuple[Any, ...]],
        one_sentence: bool,
    ) -> int:
        """Add a Doc, and return how many sentences there are now."""

def build_sentences(
    table: NDArray[np.uint64],
    strings: Sequence[Spellings | Mapping[int, Any]],
    multiwords: dict[int, tuple[Any, ...]],
    confidence: tuple[NDArray[np.float32], NDArray[np.float32]] | None,
    offset: int | None,
    one_sentence: bool,
) -> list[tuple[Sentence, list[int]]]:
    """Each sentence, with the table's row of each of its words.

    table: [rows, len(ATTRIBUTES)].
    strings: what to write for an ID of ORTH (with its flags), LEMMA, POS, TAG, MORPH and DEP.
    multiwords: as `multiwords.cut_marks` gives them, for the uncut tokens too.
    confidence: head and arc confidences for MISC, each [rows].
    offset: where the Doc starts in its source, to write TokenRange in MISC.
    """
