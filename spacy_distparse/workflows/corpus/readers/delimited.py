"""CSV and TSV, as spreadsheets and pandas save them: a record for each row under the header."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from ....errors import DistparseError
from ....treebank.textfiles import MAX_LINE, check_text, read_lines, source_name
from ..parse_settings import ParseSettings
from ..passages import Passage
from ..records import name_document, record_passage, to_json
from ..sources import Report, Source
from .header import field_names, is_named, missing_column

_SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}
_HEADER_WITHIN = 30  # lines


class _Header(NamedTuple):
    line: int
    """Counted from 0."""
    cells: list[str]
    separator: str
    above: list[list[str]]
    """The rows before it that are not blank."""


def read_delimited(source: Source, settings: ParseSettings, report: Report) -> Iterator[Passage]:
    """The header is the first row that names the text's column, under whichever separator."""
    file = source_name(source.path)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    whole = read_lines(source.path, settings.encoding, keep_ends=True)
    lines = islice(whole, settings.skip_lines, None)
    opening = list(islice(lines, _HEADER_WITHIN))
    if not any(map(str.strip, opening)):
        return
    header = _find_header(opening, _SEPARATORS[source.kind], settings, file)
    before = settings.skip_lines + header.line
    check_text(opening[header.line], file, before + 1, settings.encoding)
    if header.above:
        report(f"{file}: line {before + 1} is the header, and what is above it is left out.")
    # Elsewhere a space at the start of a cell belongs to it.
    padded = len(header.cells) > 1 and all(cell[:1] == " " for cell in header.cells[1:])
    rows = _reader(chain(opening[header.line :], lines), header.separator, settings, padded=padded)
    yield from _Rows(rows, before, source, settings, report)


def _reader(
    lines: Iterable[str], separator: str, settings: ParseSettings, *, padded: bool = False
) -> Any:
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if settings.quotes else csv.QUOTE_NONE,
        skipinitialspace=padded,
        strict=True,
    )


def _find_header(lines: list[str], separators: str, settings: ParseSettings, file: str) -> _Header:
    candidates = [
        row
        for separator in settings.separator or separators
        for row in _possible_headers(lines, separator, settings)
    ]
    named = [
        row
        for row in candidates
        if any(is_named(cell.strip().strip('"'), settings.text_field) for cell in row.cells)
    ]
    header = min(named, key=lambda row: row.line, default=None)
    if header is not None and not header.above:
        return header
    if header is not None and _filled(header.cells) > 1 and all(map(_is_title, header.above)):
        return header

    first = settings.skip_lines + 1
    check_text("".join(lines).replace("\r\n", "\n"), file, first, settings.encoding)
    # The likeliest header is the first row with several cells, split the way that gives most.
    rows = sorted(candidates, key=lambda row: (_is_title(row.cells), row.line, -len(row.cells)))
    if header is not None:
        remedy = f"If line {first + header.line} is the header, give --skip-lines"
        remedy = f"{remedy} {first + header.line - 1}. Else name the column with --text-field."
    else:
        remedy = "Name the right one with --text-field, or give the table's --separator."
    shown = rows[0] if rows else _Header(0, lines[:1], "", [])
    if shown.above:  # That may be a title, or the header of a single column.
        remedy += f" The file begins with {shown.above[0][0][:60]!r}."
    place = f"{file}, line {first + shown.line}"
    raise missing_column(place, settings.text_field, shown.cells, remedy)


def _possible_headers(
    lines: list[str], separator: str, settings: ParseSettings
) -> Iterator[_Header]:
    rows = _reader(lines, separator, settings)
    above: list[list[str]] = []
    while (line := rows.line_num) < len(lines):
        with suppress(csv.Error):  # The wrong separator, or a row that the opening cuts.
            if _filled(cells := next(rows)):
                yield _Header(line, cells, separator, above)
                above = [*above, cells]


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_title(cells: list[str]) -> bool:
    return _filled(cells) == 1 or cells[0].startswith("#")


class _Rows:
    """The passages of a CSV reader that stands at the header, `before` lines into its file."""

    def __init__(
        self, rows: Any, before: int, source: Source, settings: ParseSettings, report: Report
    ) -> None:
        self._rows, self._before, self._source = rows, before, source
        self._settings, self._report = settings, report
        self._file = source_name(source.path)
        header = next(rows)
        self._names = field_names(header, settings, f"{self._file}, line {before + 1}")
        self._unnamed = [self._names[at] for at, cell in enumerate(header) if not cell.strip()]
        self._width = max(at + 1 for at, cell in enumerate(header) if cell.strip())
        self._has_noted_short_row = False

    def __iter__(self) -> Iterator[Passage]:
        count = 0
        while True:
            line = self._before + self._rows.line_num + 1
            passage = record_passage(self._source, count + 1, self._file, line)
            try:
                cells = next(self._rows, None)
                if cells is None:
                    return
                if not any(map(str.strip, cells)):
                    continue
            except csv.Error as error:
                passage.error = self._broken_quotes(passage, error)
            else:
                try:
                    self._fill(passage, cells)
                except DistparseError as error:
                    passage.error = str(error)
            count += 1
            yield passage

    def _fill(self, passage: Passage, cells: list[str]) -> None:
        settings, names = self._settings, self._names
        passage.text = "".join(cells)  # What a bad row is known by when a run is resumed.
        if any(map(str.strip, cells[len(names) :])):
            raise DistparseError(
                f"{passage.place}: this row has {len(cells)} cells and the header {len(names)}. "
                f"Put cells that hold {self._rows.dialect.delimiter!r} in double quotes, or give "
                "the right --separator."
            )
        if len(cells) < self._width and not self._has_noted_short_row:
            self._has_noted_short_row = True
            self._report(
                f"{passage.place}: this row has {len(cells)} cell(s) and the header {len(names)}. "
                "Here and below, the missing ones count as empty. A cell with a line break needs "
                "double quotes."
            )
        record = dict(zip(names, cells + [""] * (len(names) - len(cells)), strict=False))
        for name in self._unnamed:
            if not record[name].strip() and name != settings.text_field:
                del record[name]
        name_document(passage, record.get(settings.id_field, ""))
        check_text(passage.text, passage.file, passage.line, settings.encoding, column=None)
        passage.text, passage.record = record[settings.text_field], to_json(record)

    def _broken_quotes(self, passage: Passage, error: csv.Error) -> str:
        last = self._before + self._rows.line_num
        reach = f", which runs to line {last}," if last > passage.line else ""
        return (
            f"{passage.place}: this row{reach} has a quoted cell that does not end as it must "
            f'({error}). Inside one, write " as "". If the table quotes no cells, give --no-quotes.'
        )
