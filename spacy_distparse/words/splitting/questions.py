"""What a `Chooser` is asked about a text's tokens, and the stretches in which it reads them."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from .atoms import fold

LONGEST_FORM = 40  # The encoder sees no more of a token.
_LONGEST_SENTENCE = 1000  # characters
_SENTENCE_ENDS = frozenset(".!?。！？؟")
_BLANK_LINE = re.compile(r"\n\s*\n|\u2029")


class Place(NamedTuple):
    """A written token, by its offsets in the text."""

    start: int
    end: int
    words: tuple[str, ...] = ()
    """The words of a multiword token."""


class Pieces(NamedTuple):
    """A text as the encoder's pieces."""

    ids: list[int]
    owners: list[int]
    """For each character, the place in `ids` of the piece that holds it."""


Vocabulary = Callable[[str], list[int]]
"""The ids of the pieces of a word that stands alone."""


class Option(NamedTuple):
    """One answer to a question. The other is always to leave a token whole, or a gap cut."""

    features: list[str]
    offsets: tuple[int, ...]
    """The characters of the stretch's `line` whose vectors tell. -1 stands for none."""
    words: tuple[str, ...] = ()


class Question(NamedTuple):
    token: int
    """Its place in the stretch."""
    options: list[Option]


class Stretch:
    """A sentence, or what looks like one, as the encoder reads it.

    Treebanks differ in their spacing, so `line` has a space between any two tokens unless the
    script is `unspaced`.
    """

    def __init__(self, text: str, places: Sequence[Place], unspaced: bool) -> None:
        self.places = places
        self.forms = [
            fold(text[start : min(end, start + LONGEST_FORM)]) for start, end, _ in places
        ]
        ends = [places[0].start, *(place.end for place in places)]
        self.gaps = [text[end : place.start] for end, place in zip(ends, places, strict=False)]
        """What stands in the text before each token."""
        spaces = [" " * (bool(gap) or not unspaced) for gap in self.gaps[1:]]
        spaced = [form + space for form, space in zip(self.forms, [*spaces, ""], strict=True)]
        self.line = "".join(spaced)
        self._starts = list(accumulate(map(len, spaced), initial=0))

    def first(self, token: int) -> int:
        """The offset in `line` of a token's first character, or -1 if there is no such token."""
        return self._starts[token] if 0 <= token < len(self.forms) else -1

    def last(self, token: int) -> int:
        first = self.first(token)
        return first + len(self.forms[token]) - 1 if first >= 0 else -1


def sentences(text: str, places: Sequence[Place]) -> Iterator[list[Place]]:
    """The runs of tokens between final marks and blank lines, without whitespace tokens."""
    run: list[Place] = []
    for place in places:
        token = text[place.start : place.end]
        if not token.isspace():
            run.append(place)
        # A full stop between digits or letters may yet be joined to them.
        is_final = token in _SENTENCE_ENDS and (
            token != "." or text[place.end : place.end + 1] == " "
        )
        if run and (
            is_final or _BLANK_LINE.search(token) or place.end - run[0].start >= _LONGEST_SENTENCE
        ):
            yield run
            run = []
    if run:
        yield run
