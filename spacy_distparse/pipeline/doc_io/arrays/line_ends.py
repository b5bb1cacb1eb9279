"""Line ends in Docs as sentence boundaries."""

import numpy as np
from spacy.attrs import IDX

from ....errors import DistparseError
from ....model.description import Description
from ....parsing.layout import layout_starts, line_starts
from .packing import PackedDocs

_FINDERS = {"layout": layout_starts, "boundary": line_starts}


def usual_line_ends(description: Description) -> str:
    """Models with the first segmenter have always read a line end as a space."""
    return "layout" if description.architecture["segmenter"].get("punctuation") else "space"


def break_at_lines(packed: PackedDocs, line_ends: str) -> None:
    """Make each line end that counts start a paragraph of `packed.words`."""
    if line_ends != "space" and line_ends not in _FINDERS:
        raise DistparseError(f'line_ends is "layout", "space" or "boundary", not {line_ends!r}.')
    if line_ends == "space" or len(packed.rows) == packed.row_offsets[-1]:
        return
    bounds = packed.word_offsets
    for index in np.flatnonzero(np.diff(bounds) < np.diff(packed.row_offsets)).tolist():
        doc = packed.docs[index]
        if offsets := _FINDERS[line_ends](doc.text):
            tokens = doc.to_array(IDX).astype(np.int64).searchsorted(offsets)
            words = packed.tokens.searchsorted(packed.offsets[index] + tokens)
            packed.words.paragraph_starts[words[words < bounds[index + 1]]] = True
