"""Files, folders and standard input as a stream of passages to parse."""

import json
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import DistparseError
from ...treebank.conllu import split_blocks
from ...treebank.textfiles import (
    STDIN,
    check_encoding,
    check_not_an_input,
    check_text,
    read_lines,
    source_name,
)
from .parse_settings import ParseSettings
from .passages import Passage, split_paragraphs

KINDS = {
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".conllu": "conllu",
    ".conll": "conllu",
    ".conllx": "conllu",
}

_WORD_WITH_FEATURES = re.compile(r"^\d+\t(?:[^\t\n]*\t){4}[^_\t\n ]", re.MULTILINE)


class Source(NamedTuple):
    """A file, the way to read it, and a name for IDs that no other source of the run has."""

    path: Path
    kind: str
    name: str


def content_suffix(path: Path) -> str:
    """The extension, in lower case, that is left when .gz is taken off."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def find_sources(
    paths: Sequence[Path],
    kind: str | None = None,
    *,
    exclude: Path | None = None,
    report: Callable[[str], None] = lambda message: None,
) -> list[Source]:
    """Expand folders, in the order of their files' names. No paths means standard input.

    `kind` overrides the extensions. Without it, a folder's files of unknown kinds are reported
    and left out. `exclude` is the run's output, which is neither read back nor put over an input.
    """
    check_not_an_input(exclude, paths or [STDIN])
    output = exclude.resolve() if exclude else None
    found: list[tuple[Path, Path]] = []
    for path in paths or [STDIN]:
        if path == STDIN:
            found.append((path, Path("stdin")))
        elif path.resolve() == output:
            raise DistparseError(f"{path} is both an input and the output. Choose another output.")
        elif path.is_dir():
            files = list(_walk(path, output))
            known = [file for file in files if kind or content_suffix(file) in KINDS]
            remedy = f"Give --input, or use the extensions {', '.join(KINDS)}."
            check_not_an_input(exclude, known)
            files = [file for file in files if file.resolve() != output]
            known = [file for file in known if file.resolve() != output]
            if not known:
                raise DistparseError(f"{path} has no files to parse. {remedy}")
            if others := sorted(set(files) - set(known)):
                report(
                    f"Left out {len(others)} file(s) of unknown kind, first {others[0]}. {remedy}"
                )
            found += [(file, file.relative_to(path)) for file in known]
        elif path.exists():
            found.append((path, Path(path.name)))
        else:
            raise DistparseError(f"{path}: no such file or folder.")
    names = _unique_names(relative for _, relative in found)
    return [
        Source(path, kind or KINDS.get(content_suffix(path), "text"), name)
        for (path, _), name in zip(found, names, strict=True)
    ]


def _walk(folder: Path, output: Path | None) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or (path.is_dir() and path.resolve() == output):
            continue
        if not path.is_dir():
            yield path
        elif not (path.is_symlink() and folder.resolve().is_relative_to(path.resolve())):
            yield from _walk(path, output)


def _unique_names(paths: Iterable[Path]) -> Iterator[str]:
    uses: dict[str, int] = {}
    for path in paths:
        if path.suffix.lower() == ".gz":
            path = path.with_suffix("")
        if path.suffix.lower() in KINDS:
            path = path.with_suffix("")
        readable = os.fsencode(path).decode(errors="replace")
        # UD forbids spaces and slashes in a sent_id. "~" is kept free for telling names apart.
        name = unicodedata.normalize("NFC", re.sub(r"[\s/\\~]+", "_", readable))
        uses[name] = uses.get(name, 0) + 1
        yield name if uses[name] == 1 else f"{name}~{uses[name]}"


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
                        _unpack_record(passage, settings)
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


def _unpack_record(passage: Passage, settings: ParseSettings) -> None:
    """Check the passage's line of JSON, and take its text and its ID from it."""
    try:
        record: Any = json.loads(passage.text)
    except (ValueError, RecursionError) as error:
        cause = str(error)
        if isinstance(error, json.JSONDecodeError):
            cause = f"{error.msg.removesuffix(' at')} at character {error.colno}"
        raise DistparseError(
            f"{passage.place}: not valid JSON ({cause}). JSONL has one whole object on each line."
        ) from None
    if not isinstance(record, dict):
        raise DistparseError(f"{passage.place}: JSONL has one object, {{...}}, on each line.")
    if record.get(settings.id_field) is not None:
        written = str(record[settings.id_field]).encode(errors="replace").decode()
        passage.document = " ".join(written.replace("\0", " ").split()) or passage.document
    if settings.text_field not in record:
        raise DistparseError(
            f"{passage.place}: no field {settings.text_field!r} among {list(record)[:20]}. "
            "Name the right one with --text-field."
        )
    text = record[settings.text_field]
    if not isinstance(text, str):
        raise DistparseError(
            f"{passage.place}: the field {settings.text_field!r} must be a string, "
            f"not {json.dumps(text)[:40]}."
        )
    try:
        check_text(text, passage.file, passage.line)
    except DistparseError:
        raise DistparseError(
            f"{passage.place}: the field {settings.text_field!r} holds \\u0000 or half of a "
            "surrogate pair. Remove it."
        ) from None
    passage.text, passage.record = text, passage.text


def _read_conllu(lines: Iterable[str], name: str, file: str) -> Iterator[Passage]:
    blocks = split_blocks(lines)
    # One sentence cannot show whether "_" in FEATS means "none" or "not annotated".
    opening = list(islice(blocks, 100))
    has_features = any(_WORD_WITH_FEATURES.search(text) for _, text in opening)
    for count, (line, text) in enumerate(chain(opening, blocks), 1):
        yield Passage("conllu", f"{name}-{count}", text, file, line, has_features=has_features)


_READERS = {
    "text": _read_text,
    "lines": _read_sentence_lines,
    "jsonl": _read_records,
    "conllu": _read_conllu,
}
