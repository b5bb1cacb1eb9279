"""Line ends in Docs as sentence boundaries."""

import numpy as np
from spacy.attrs import IDX

from ....errors import DistparseError
from ....model.description import Description
from ....parsing.blank_lines import continuations
from ....parsing.layout import layout_starts, line_starts
from .packing import PackedDocs

_FINDERS = {"layout": layout_starts, "boundary": line_starts}


def usual_line_ends(description: Description) -> str:
    """Models with the first segmenter have always read a line end as a space."""
    return "layout" if description.architecture["segmenter"].get("punctuation") else "space"


def break_at_lines(packed: PackedDocs, line_ends: str) -> None:
    """Make each line end that counts start a paragraph of `packed.words`, and no other."""
    if line_ends != "space" and line_ends not in _FINDERS:
        raise DistparseError(f'line_ends is "layout", "space" or "boundary", not {line_ends!r}.')
    if line_ends == "space" or len(packed.rows) == packed.row_offsets[-1]:
        return
    bounds, starts = packed.word_offsets, packed.words.paragraph_starts
    for index in np.flatnonzero(np.diff(bounds) < np.diff(packed.row_offsets)).tolist():
        text, end = packed.docs[index].text, bounds[index + 1]
        has_blank_line = line_ends == "layout" and starts[bounds[index] + 1 : end].any()
        if has_blank_line and (offsets := continuations(text)):
            starts[_words_at(packed, index, offsets, end)] = False
            starts[bounds[index]] = True  # even if it follows a line of invisible characters
        if offsets := _FINDERS[line_ends](text):
            starts[_words_at(packed, index, offsets, end)] = True


def _words_at(packed: PackedDocs, index: int, offsets: list[int], end: int) -> np.ndarray:
    """The first word from each of these characters of a Doc on. `end` is that of its words."""
    tokens = packed.docs[index].to_array(IDX).astype(np.int64).searchsorted(offsets)
    words = packed.tokens.searchsorted(packed.offsets[index] + tokens)
    return words[words < end]
