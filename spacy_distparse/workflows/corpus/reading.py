"""Files and standard input as a stream of passages to parse."""

import re
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import chain, islice, pairwise

from ...errors import DistparseError
from ...treebank.conllu import split_blocks
from ...treebank.textfiles import check_encoding, check_text, read_lines, source_name
from .parse_settings import ParseSettings
from .passages import MARKUP_KINDS, Passage, split_paragraphs
from .readers.delimited import read_delimited
from .readers.header import MissingColumn
from .readers.json_records import read_json, read_jsonl
from .readers.parquet import read_parquet
from .readers.prose import Paragraph
from .records import kept_fields
from .sources import Report, Source

_WORD_WITH_FEATURES = re.compile(r"^\d+\t(?:[^\t\n]*\t){4}[^_\t\n ]", re.MULTILINE)
_NEW_DOCUMENT = re.compile(r"^#\s*newdoc\b(?:\s*id\s*=(.*))?", re.MULTILINE)
_NEW_PARAGRAPH = re.compile(r"^#\s*newpar\b", re.MULTILINE)
_OPENING_SENTENCES = 100


def read_passages(
    sources: Iterable[Source], settings: ParseSettings, report: Report = lambda message: None
) -> Iterator[Passage]:
    """Stream the passages of all sources. What cannot be read comes as a passage with `error`."""
    check_encoding(settings.encoding)
    passages: Iterator[Passage]
    passages = chain.from_iterable(_read_source(source, settings, report) for source in sources)
    if settings.keep_fields:
        passages = _noting_absent_fields(passages, settings, report)
    if settings.format != "vertical":
        yield from passages
        return
    # End tags need a look ahead, which would keep a typed paragraph waiting in any other format.
    for passage, following in pairwise(chain(passages, [None])):
        assert passage is not None
        if following is not None:
            passage.closes = following.opens
        yield passage


def _read_source(source: Source, settings: ParseSettings, report: Report) -> Iterator[Passage]:
    document = source.name
    try:
        for passage in _READERS[source.kind](source, settings, report):
            passage.document_id = document = passage.document or document
            yield passage
    except DistparseError as error:
        if isinstance(error, MissingColumn) and source.may_hold_no_text:
            report(f"Left out {error}")
            return
        rest, file = f"the rest of {source.name}", source_name(source.path)
        yield Passage(source.kind, rest, "", file, 0, document=rest, error=str(error))


def _noting_absent_fields(
    passages: Iterable[Passage], settings: ParseSettings, report: Report
) -> Iterator[Passage]:
    absent = set(settings.keep_fields)
    for passage in passages:
        if absent and not passage.error:
            absent -= set(kept_fields(passage, settings))
        yield passage
    for name in sorted(absent):
        report(f"No record has the field {name!r} of --keep-field, so it is empty.")


def _checked(passage: Passage, settings: ParseSettings, column: int | None = 0) -> Passage:
    try:
        check_text(passage.text, passage.file, passage.line, settings.encoding, column)
    except DistparseError as error:
        passage.error = str(error)
    return passage


def _paragraphs(lines: Iterable[str], source: Source, *, by_layout: bool) -> Iterator[Passage]:
    name, file = source.name, source_name(source.path)
    for part in split_paragraphs(lines, by_layout=by_layout):
        number = f"{part.paragraph}.{part.piece}" if part.piece else part.paragraph
        passage = Passage(source.kind, f"{name}-{number}", part.text, file, part.line, part.column)
        passage.offset, passage.starts_paragraph = part.offset, not part.piece
        if number == 1:
            passage.document = name
        yield passage


def _read_text(source: Source, settings: ParseSettings, report: Report) -> Iterator[Passage]:
    lines = read_lines(source.path, settings.encoding)
    for passage in _paragraphs(lines, source, by_layout=settings.line_ends in (None, "layout")):
        yield _checked(passage, settings, passage.column)


def _read_prose(source: Source, settings: ParseSettings, report: Report) -> Iterator[Passage]:
    """Marked-up text, as the plain text that has the same paragraphs."""
    # These readers' libraries are slow to import, and most runs need none of them.
    read = getattr(import_module(f".readers.{source.kind}", __package__), f"read_{source.kind}")
    last = Paragraph(0, [])

    def lines() -> Iterator[str]:
        nonlocal last
        for last in read(source, settings, report):
            yield from last.lines
            yield ""

    for passage in _paragraphs(lines(), source, by_layout=False):
        passage.line, passage.fields = last.line, last.fields or None
        yield _checked(passage, settings, None)
    if not last.lines:
        report(f"{source_name(source.path)} holds no prose. --input text reads all that is in it.")


def _read_sentence_lines(
    source: Source, settings: ParseSettings, report: Report
) -> Iterator[Passage]:
    name, file = source.name, source_name(source.path)
    offset = count = 0
    after_blank = True
    for number, line in enumerate(read_lines(source.path, settings.encoding), 1):
        if text := line.strip():
            count += 1
            column = len(line) - len(line.lstrip())
            passage = Passage("lines", f"{name}-{count}", text, file, number, column)
            passage.offset, passage.starts_paragraph = offset + column, after_blank
            if count == 1:
                passage.document = name
            yield _checked(passage, settings, column)
        after_blank = not text
        offset += len(line) + 1


def _read_conllu(source: Source, settings: ParseSettings, report: Report) -> Iterator[Passage]:
    name, file = source.name, source_name(source.path)
    blocks = split_blocks(read_lines(source.path, settings.encoding), file)
    # One sentence cannot show whether "_" in FEATS means "none" or "not annotated".
    opening: list[tuple[int, str]] = []
    failure = None
    try:
        opening.extend(islice(blocks, _OPENING_SENTENCES))
    except DistparseError as error:  # The sentences before it come first.
        failure = error
    has_features = any(_WORD_WITH_FEATURES.search(text) for _, text in opening)
    for count, (line, text) in enumerate(chain(opening, blocks), 1):
        passage = Passage("conllu", f"{name}-{count}", text, file, line, has_features=has_features)
        if "newdoc" in text and (found := _NEW_DOCUMENT.search(text)):
            passage.document = (found[1] or "").strip() or passage.key
        elif count == 1:
            passage.document = name
        passage.starts_paragraph = "newpar" in text and bool(_NEW_PARAGRAPH.search(text))
        yield _checked(passage, settings)
    if failure is not None:
        raise failure


_READERS: dict[str, Callable[[Source, ParseSettings, Report], Iterator[Passage]]] = {
    "text": _read_text,
    "lines": _read_sentence_lines,
    "jsonl": read_jsonl,
    "json": read_json,
    "conllu": _read_conllu,
    "csv": read_delimited,
    "tsv": read_delimited,
    "parquet": read_parquet,
    **dict.fromkeys(MARKUP_KINDS, _read_prose),
}
