"""The bare text of whatever `distparse parse` reads, for the commands that learn from text."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...errors import DistparseError
from ...treebank.conllu import parse_block
from ...treebank.textfiles import check_text, read_lines, source_name
from .parse_settings import ParseSettings
from .passages import RECORD_KINDS, split_paragraphs
from .reading import read_passages
from .sources import Source, find_sources


def read_texts(path: Path, encoding: str = "utf-8", *, wrapped: bool = True) -> Iterator[str]:
    """The paragraphs of a file or folder. In plain text that is not `wrapped`, each line is one."""
    report = partial(print, file=sys.stderr)
    for source in find_sources([path], report=report, encoding=encoding):
        if source.kind == "text" and not wrapped:
            yield from _lines(source, encoding)
            continue
        for passage in read_passages([source], ParseSettings(encoding=encoding), report):
            if passage.error:
                raise DistparseError(passage.error)
            if passage.kind == "conllu":
                yield parse_block(passage.text, passage.file, passage.line).text
            elif passage.kind in RECORD_KINDS:
                pieces = split_paragraphs(passage.text.splitlines(), by_layout=True)
                yield from (piece.text for piece in pieces)
            else:
                yield passage.text


def _lines(source: Source, encoding: str) -> Iterator[str]:
    spaced = (part for line in read_lines(source.path, encoding) for part in (line, ""))
    for piece in split_paragraphs(spaced):
        line = (piece.line + 1) // 2
        check_text(piece.text, source_name(source.path), line, encoding, piece.column)
        yield piece.text
