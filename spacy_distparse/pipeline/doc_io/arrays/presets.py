"""Setting sentence boundaries in Docs, for a parser that comes later."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from spacy.attrs import SENT_START
from spacy.tokens import Doc

from ....model.gaps import CERTAIN, Rule
from ....model.marks import read_gaps
from ..uncut.rows import WordRows
from .line_ends import break_at_lines
from .packing import PackedDocs, pack_docs


def write_presets(packed: PackedDocs, preset: np.ndarray) -> None:
    """Write `preset` [words] where the Docs leave it open: 1 starts a sentence, -1 does not."""
    wanted = np.full(len(packed.marks), -1)
    # Whitespace before a word may have started its sentence already.
    wanted[packed.rows] = np.where(packed.preset == 0, preset, -1)
    marks = np.where(packed.marks == 0, wanted, packed.marks)
    for doc, (first, end) in zip(packed.docs, pairwise(packed.row_offsets), strict=True):
        if not packed.marks[first:end].all():
            marks[first] = 1
            WordRows([doc]).write([SENT_START], marks[None, first:end].astype(np.uint64))


def preset_certain_boundaries(docs: Sequence[Doc]) -> None:
    """Set what punctuation and layout make certain, and leave the other gaps open."""
    packed = pack_docs(docs, skip_invisible=True)
    break_at_lines(packed, "layout")
    gaps = read_gaps(packed.words)
    preset = np.full(len(packed.words), -1)
    preset[gaps.shown[gaps.rules != Rule.NEVER]] = 0
    certain = gaps.settle(np.zeros(len(gaps.shown), dtype=np.float32)) == CERTAIN
    preset[certain | packed.words.paragraph_starts] = 1
    write_presets(packed, preset)
