"""The paragraphs of marked-up text, put together from the bits of text between its tags."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....errors import DistparseError
from ....treebank.textfiles import MAX_LINE

CHUNK = 65_536
"""How much of a file a parser is given at once."""

_SPACES = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\n\f]")


class Paragraph(NamedTuple):
    line: int
    """Where it starts in its file."""
    lines: list[str]
    """None is blank. Only an explicit break, such as <br>, ends one."""


class Prose:
    """Gathers one paragraph at a time, and adds each to `finished`."""

    def __init__(self, file: str, finished: list[Paragraph]) -> None:
        self._file = file
        self._finished = finished
        self._bits: list[str] = []
        self._lines: list[str] = []
        self._start = self._size = 0

    def add(self, text: str, line: int) -> None:
        if not self._size:
            if text.isspace():
                return
            self._start = line
        self._bits.append(text)
        self._size += len(text)
        if self._size > MAX_LINE:
            raise DistparseError(
                f"{self._file}, line {self._start}: a paragraph is longer than {MAX_LINE:,} "
                "characters. Split it."
            )

    def join_word(self) -> None:
        """Drop the space at the end, and the hyphen of a word that goes on."""
        while self._bits and self._bits[-1].isspace():
            self._bits.pop()
        if self._bits:
            self._bits[-1] = self._bits[-1].rstrip().removesuffix("-")

    def break_line(self) -> None:
        """Two breaks in a row end the paragraph."""
        if not self._end_line():
            self.end_paragraph()

    def end_paragraph(self) -> None:
        if self._size:
            self._end_line()
            if self._lines:
                self._finished.append(Paragraph(self._start, self._lines))
            self._lines, self._size = [], 0

    def _end_line(self) -> bool:
        # A soft hyphen only says where a browser may break a word.
        text = "".join(self._bits).replace("\xad", "").strip()
        self._bits = []
        if text:
            is_tidy = "  " not in text and text.isprintable()
            self._lines.append(text if is_tidy else _SPACES.sub(" ", text))
        return bool(text)


def drained(finished: list[Paragraph]) -> Iterator[Paragraph]:
    yield from finished
    finished.clear()


def take_lines(lines: Iterator[str], characters: int) -> list[str]:
    """The next lines, up to the one that reaches this size."""
    taken = []
    for line in lines:
        taken.append(line)
        characters -= len(line) + 1
        if characters <= 0:
            break
    return taken
