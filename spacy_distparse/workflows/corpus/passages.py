"""The unit of corpus parsing, and how running text is cut into such units."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

from ...parsing.blank_lines import mark_blank_lines
from ...treebank.sentence import Sentence

MAX_PIECE = 100_000
"""A paragraph with more characters than this is cut, so that memory stays bounded."""

PARAGRAPH, DOCUMENT = 1, 2
"""The largest unit that a passage opens or closes. 0 is neither."""

# Where to cut, best first: a line that ends a sentence, a sentence end, a line end, a space.
_CUTS = [
    re.compile(f"(?s).*{pattern}")
    for pattern in (
        r"[.!?。！？][\"'”’»)]*[ \t]*\n",
        r"(?:[.!?][\"'”’»)]*\s|[。！？])",
        r"\n",
        r"\s",
    )
]
RECORD_KINDS = ("jsonl", "json", "csv", "tsv", "parquet")
MARKUP_KINDS = ("html", "markdown", "xml", "subtitles")
_SPACE = re.compile(r"\s")
_VISIBLE = re.compile(r"\S")


@dataclass(slots=True)
class Passage:
    """What becomes one Doc: a paragraph, a line, a record or a CoNLL-U sentence."""

    kind: str
    key: str
    """Unique in the run. The IDs of its sentences start with it."""
    text: str
    file: str
    line: int
    column: int = 0
    offset: int = 0
    """The number of characters before it in its document."""
    document: str | None = None
    """The ID of the document that it starts, if it starts one."""
    starts_paragraph: bool = False
    record: str | None = None
    """The whole line of JSON that it came from, or its row of a table as one."""
    has_features: bool = False
    """Whether its CoNLL-U file fills the FEATS column."""
    error: str | None = None
    document_id: str = ""
    """The ID of the document that it is in."""
    closes: int = DOCUMENT
    """What the next passage opens. Only a run whose format has end tags looks."""
    fields: Mapping[str, str] | None = None
    """What its file says about a paragraph of markup, such as its author or speaker."""

    @property
    def opens(self) -> int:
        return DOCUMENT if self.document is not None else PARAGRAPH * self.starts_paragraph

    @property
    def place(self) -> str:
        if not self.line:
            return f"{self.file}, paragraph {self.key.rpartition('-')[2]}"
        return f"{self.file}, {'row' if self.kind == 'parquet' else 'line'} {self.line}"

    @property
    def size_in_file(self) -> int:
        """In bytes, roughly."""
        return len((self.record or self.text).encode(errors="replace")) + 2

    def fills_features(self, given: Sentence) -> bool:
        """Whether "_" in the FEATS of its sentence means no features, and so must be kept."""
        return set(given.feats) != {"_"} or (self.has_features and set(given.upos) != {"_"})

    @property
    def label(self) -> str:
        """The ID by which its user knows it."""
        if self.kind == "conllu" and (found := re.search(r"(?m)^#\s*sent_id\s*=(.+)", self.text)):
            return found[1].strip()
        return self.document if self.kind in RECORD_KINDS and self.document else self.key

    def skipped(self, cause: str) -> str:
        """What its user is told when it is left out."""
        return f"Skipped {self.label}: {cause}"


def group_passages(passages: Iterable[Passage], characters: int) -> Iterator[list[Passage]]:
    """Runs of passages of about this size. The groups depend on nothing but the input."""
    group: list[Passage] = []
    size = 0
    for passage in passages:
        group.append(passage)
        # A passage takes memory even if it has no text.
        size += len(passage.text) + len(passage.record or "") + 20
        # If the one that opens a document is skipped, the next opens it, so they stay together.
        may_be_skipped = passage.error or len(passage.text) > MAX_PIECE
        opens_for_others = passage.document and passage.kind not in RECORD_KINDS
        if size >= characters and not (may_be_skipped and opens_for_others):
            yield group
            group, size = [], 0
    if group:
        yield group


class Piece(NamedTuple):
    """A paragraph, or part of a long one. Paragraphs and lines count from 1, the rest from 0."""

    text: str
    paragraph: int
    piece: int
    line: int
    column: int
    offset: int


def split_paragraphs(lines: Iterable[str], *, by_layout: bool = False) -> Iterator[Piece]:
    """The runs of non-blank lines, without whitespace at either end.

    `by_layout` goes on over a blank line that plainly lies inside a sentence.
    """
    marked = mark_blank_lines(lines) if by_layout else zip(lines, repeat(False))
    held: list[str] = []
    size = position = 0
    start = Piece("", 0, 0, 0, 0, 0)
    for number, (line, is_inside) in enumerate(marked, 1):
        if is_inside or (line and not line.isspace()):
            if not held:
                start = Piece("", start.paragraph + 1, 0, number, 0, position)
            held.append(line)
            size += len(line) + 1
            if size > 2 * MAX_PIECE:
                *whole, start = _cut(start._replace(text="\n".join(held)))
                yield from whole
                held, size = [start.text], len(start.text)
        elif held:
            yield from _finish(start, held)
            held, size = [], 0
        position += len(line) + 1
    if held:
        yield from _finish(start, held)


def _finish(start: Piece, lines: list[str]) -> list[Piece]:
    return _cut(Piece("\n".join(lines).rstrip(), *start[1:]))


def _cut(whole: Piece) -> list[Piece]:
    text, paragraph, piece, line, column, offset = whole
    if len(text) <= MAX_PIECE and not text[0].isspace():
        return [whole]
    pieces: list[Piece] = []
    start = end = 0
    while visible := _VISIBLE.search(text, end):
        breaks = text.count("\n", start, visible.start())
        line += breaks
        if breaks:
            column = visible.start() - text.rindex("\n", start, visible.start()) - 1
        else:
            column += visible.start() - start
        start = visible.start()
        end = _end_of_piece(text, start)
        # The last piece may still grow, so it keeps the whitespace that offsets count.
        part = text[start:end].rstrip() if _VISIBLE.search(text, end) else text[start:]
        pieces.append(Piece(part, paragraph, piece + len(pieces), line, column, offset + start))
    return pieces


def _end_of_piece(text: str, start: int) -> int:
    limit = start + MAX_PIECE
    if limit >= len(text):
        return len(text)
    for pattern in _CUTS:
        if found := pattern.match(text, start + MAX_PIECE // 2, limit):
            return found.end()
    # One enormous token stays whole, up to a size that spaCy still takes.
    space = _SPACE.search(text, limit, start + 9 * MAX_PIECE)
    return space.end() if space else min(len(text), start + 9 * MAX_PIECE)
