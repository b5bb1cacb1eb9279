"""Records as lines of JSON, whose fields pass through as they were written."""

import json
import re
from itertools import accumulate
from typing import Any

from ...errors import DistparseError
from ...treebank.textfiles import check_text
from .parse_settings import ParseSettings
from .passages import Passage
from .sources import Source

MAX_DEPTH = 500
"""Of a record's nested lists and objects. Python's JSON reader takes a stack frame for each."""

_PUNCTUATION = re.compile(r"[ \t\r\n{:,]*")
_COLON = re.compile(r"[ \t\r\n]*:[ \t\r\n]*")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])')
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1, "": 0}


class _Number(str):
    """A number as it was written."""


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number)

to_json = json.JSONEncoder(ensure_ascii=False).encode


def record_passage(source: Source, count: int, file: str, line: int) -> Passage:
    """The `count`th record of a file, as yet without its text. Each is a document."""
    key = f"{source.name}-{count}"
    return Passage(source.kind, key, "", file, line, document=key, starts_paragraph=True)


def written_fields(record: str) -> dict[str, str]:
    """The JSON of each field of a valid record, character for character."""
    fields = {}
    at = _skip(_PUNCTUATION, record, 0)
    while record[at] != "}":
        name, at = _DECODER.raw_decode(record, at)
        start = _skip(_COLON, record, at)
        _, at = _DECODER.raw_decode(record, start)
        fields[name] = record[start:at]
        at = _skip(_PUNCTUATION, record, at)
    return fields


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    assert found is not None
    return found.end()


def other_fields(passage: Passage, settings: ParseSettings) -> dict[str, str]:
    """`written_fields` of the passage's record, if it has one, without its text and its ID."""
    fields = written_fields(passage.record or "{}")
    for known in (settings.text_field, settings.id_field):
        fields.pop(known, None)
    return fields


def join_fields(fields: dict[str, str]) -> str:
    """The record that has these `written_fields`."""
    pairs = (f"{to_json(name)}: {value}" for name, value in fields.items())
    return "{" + ", ".join(pairs) + "}"


def field_text(written: str) -> str:
    """A field for a table's cell: a string's own text, nothing for null, and else its JSON."""
    if written.startswith('"'):
        if "\\" not in written:
            return written[1:-1]
        return json.loads(written).encode(errors="replace").decode()
    return "" if written == "null" else written


def name_document(passage: Passage, name: str) -> None:
    """Give a record the ID that its user gave it, unless that is blank."""
    written = name.encode(errors="replace").decode()
    passage.document = " ".join(written.replace("\0", " ").split()) or passage.document


def unpack_record(passage: Passage, settings: ParseSettings) -> None:
    """Check the passage's line of JSON, and take its text and its ID from it."""
    line = passage.text
    record = _decode(line, passage.place)
    if (name := record.get(settings.id_field)) is not None:
        is_plain = isinstance(name, str)
        name_document(passage, name if is_plain else written_fields(line)[settings.id_field])
    if settings.text_field not in record:
        raise DistparseError(
            f"{passage.place}: no field {settings.text_field!r} among {list(record)[:20]}. "
            "Name the right one with --text-field."
        )
    text = record[settings.text_field]
    if type(text) is not str:
        raise DistparseError(
            f"{passage.place}: the field {settings.text_field!r} must be a string, "
            f"not {written_fields(line)[settings.text_field][:40]}."
        )
    try:
        check_text(text, passage.file, passage.line)
    except DistparseError:
        raise DistparseError(
            f"{passage.place}: the field {settings.text_field!r} holds \\u0000 or half of a "
            "surrogate pair. Remove it."
        ) from None
    passage.text, passage.record = text, line


def _decode(line: str, place: str) -> dict[str, Any]:
    if line.count("[") + line.count("{") > MAX_DEPTH:
        steps = map(_STEPS.__getitem__, _STRING_OR_BRACKET.findall(line))
        if max(accumulate(steps)) > MAX_DEPTH:
            raise DistparseError(
                f"{place}: not valid JSON here, where lists and objects nest at most "
                f"{MAX_DEPTH} deep."
            )
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.colno}"
        raise DistparseError(
            f"{place}: not valid JSON ({cause}). JSONL has one whole object on each line."
        ) from None
    if not isinstance(record, dict):
        raise DistparseError(f"{place}: JSONL has one object, {{...}}, on each line.")
    return record
