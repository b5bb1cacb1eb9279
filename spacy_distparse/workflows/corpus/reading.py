"""Files, folders and standard input as a stream of passages to parse."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ...errors import DistparseError
from ...moves import moved_names
from ...treebank.conllu import split_blocks
from ...treebank.textfiles import check_encoding, check_text, read_lines, source_name
from .parse_settings import ParseSettings
from .passages import Passage, split_paragraphs
from .records import unpack_record
from .sources import Source

__getattr__ = moved_names(__name__)

_WORD_WITH_FEATURES = re.compile(r"^\d+\t(?:[^\t\n]*\t){4}[^_\t\n ]", re.MULTILINE)
_OPENING_SENTENCES = 100


def read_passages(sources: Iterable[Source], settings: ParseSettings) -> Iterator[Passage]:
    """Stream the passages of all sources. What cannot be read comes as a passage with `error`."""
    check_encoding(settings.encoding)
    for source in sources:
        file = source_name(source.path)
        lines = read_lines(source.path, settings.encoding)
        try:
            for passage in _READERS[source.kind](lines, source.name, file):
                try:
                    check_text(passage.text, file, passage.line, settings.encoding, passage.column)
                    if source.kind == "jsonl":
                        unpack_record(passage, settings)
                except DistparseError as error:
                    passage.error = str(error)
                yield passage
        except DistparseError as error:
            yield Passage(source.kind, f"the rest of {source.name}", "", file, 0, error=str(error))


def _read_text(lines: Iterable[str], name: str, file: str) -> Iterator[Passage]:
    for part in split_paragraphs(lines):
        number = f"{part.paragraph}.{part.piece}" if part.piece else part.paragraph
        passage = Passage("text", f"{name}-{number}", part.text, file, part.line, part.column)
        passage.offset, passage.starts_paragraph = part.offset, not part.piece
        if number == 1:
            passage.document = name
        yield passage


def _read_sentence_lines(lines: Iterable[str], name: str, file: str) -> Iterator[Passage]:
    offset = count = 0
    after_blank = True
    for number, line in enumerate(lines, 1):
        if text := line.strip():
            count += 1
            column = len(line) - len(line.lstrip())
            passage = Passage("lines", f"{name}-{count}", text, file, number, column)
            passage.offset, passage.starts_paragraph = offset + column, after_blank
            if count == 1:
                passage.document = name
            yield passage
        after_blank = not text
        offset += len(line) + 1


def _read_records(lines: Iterable[str], name: str, file: str) -> Iterator[Passage]:
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for count, (number, line) in enumerate(filled, 1):
        key = f"{name}-{count}"
        yield Passage("jsonl", key, line, file, number, document=key, starts_paragraph=True)


def _read_conllu(lines: Iterable[str], name: str, file: str) -> Iterator[Passage]:
    blocks = split_blocks(lines, file)
    # One sentence cannot show whether "_" in FEATS means "none" or "not annotated".
    opening: list[tuple[int, str]] = []
    failure = None
    try:
        for block in islice(blocks, _OPENING_SENTENCES):
            opening.append(block)  # Those before an error must be kept.
    except DistparseError as error:
        failure = error
    has_features = any(_WORD_WITH_FEATURES.search(text) for _, text in opening)
    for count, (line, text) in enumerate(chain(opening, blocks), 1):
        yield Passage("conllu", f"{name}-{count}", text, file, line, has_features=has_features)
    if failure is not None:
        raise failure


_READERS = {
    "text": _read_text,
    "lines": _read_sentence_lines,
    "jsonl": _read_records,
    "conllu": _read_conllu,
}
