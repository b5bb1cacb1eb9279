from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...treebank.sentence import Sentence

ATTRIBUTES: tuple[str, ...]

class FormFlag(IntEnum):
    BLANK = 1
    SPACE_BEFORE = 2
    SPACE_AFTER = 4
    BLANK_LINE = 8
    MARK = 16

def build_sentences(
    table: NDArray[np.uint64],
    strings: Sequence[Mapping[int, Any]],
    multiwords: dict[int, tuple[int, str | None, Sequence[str]]],
    confidence: tuple[NDArray[np.float32], NDArray[np.float32]] | None,
    offset: int | None,
    one_sentence: bool,
) -> list[tuple[Sentence, list[int]]]:
    """Each sentence, with the Doc's index of each of its words.

    table: [tokens, len(ATTRIBUTES)].
    strings: what to write for an ID of ORTH (with its flags), LEMMA, POS, TAG, MORPH and DEP.
    multiwords: as `multiwords.multiword_marks` gives them.
    confidence: head and arc confidences for MISC, each [tokens].
    offset: where the Doc starts in its source, to write TokenRange in MISC.
    """
