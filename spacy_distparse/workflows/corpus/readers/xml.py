"""The text of an XML document's block elements. The defaults know TEI, JATS, DocBook and XHTML.

Expat fetches nothing, and stops entities that expand to a hundred times the document.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from html.entities import html5
from typing import NamedTuple
from xml.parsers import expat

from ....errors import DistparseError
from ....treebank.textfiles import check_text, open_input, read_text, source_name
from ..parse_settings import ParseSettings
from ..sources import Report, Source
from .prose import CHUNK, Paragraph, Prose, drained

MAX_DEPTH = 1000

_NAMES = {
    "blocks": """ab byline caption cell closer dateline dd dt entry h1 h2 h3 h4 h5 h6 head item lg
        li listitem list-item opener p para salute signed simpara speaker td th trailer""",
    # Inside another block these are part of its text.
    "outer blocks": "article-title blockquote l label q quote s stage subtitle title u",
    # Inside a block these interrupt a sentence, so they follow the paragraph.
    "notes": "figure fn footnote note",
    "left out": """del eg egxml formula fw indexterm journal-meta pre preformat
        programlisting rdg screen script style teiheader tex-math""",
    "passed over in a choice": "abbr orig sic",
}
_BLOCKS, _OUTER_BLOCKS, _NOTES, _LEFT_OUT, _PASSED_OVER = (
    frozenset(names.split()) for names in _NAMES.values()
)
_BREAKS = ("br", "cb", "lb", "pb")


def read_xml(source: Source, settings: ParseSettings, report: Report) -> Iterator[Paragraph]:
    file = source_name(source.path)
    document = _Document(file, settings.elements)
    for chunk in _chunks(source, settings.encoding):
        yield from document.feed(chunk)
    yield from document.feed(b"")
    others = ", ".join(f"<{name}>" for name, _ in document.unread.most_common(10))
    if others and not document.has_text:
        raise DistparseError(f"{file}: its text is in {others}. Choose some with --elements.")
    if others and not settings.elements:
        report(f"{file}: left out the text in {others}. --elements chooses what is read.")


def _chunks(source: Source, encoding: str) -> Iterator[bytes | str]:
    """By default the document says what its encoding is."""
    if encoding == "utf-8":
        with open_input(source.path) as stream:
            yield from iter(partial(stream.read, CHUNK), b"")
        return
    line = 1
    for chunk in read_text(source.path, encoding, CHUNK):
        check_text(chunk, source_name(source.path), line, encoding, column=None)
        line += chunk.count("\n")
        yield chunk


class _Open(NamedTuple):
    """An element that has not ended."""

    name: str
    prose: Prose | None
    """Where its text goes, if that is read."""
    is_block: bool = False
    is_hidden: bool = False


class _Document:
    def __init__(self, file: str, elements: tuple[str, ...]) -> None:
        self.unread: Counter[str] = Counter()
        self.has_text = False
        self._file = file
        self._chosen = frozenset(map(_local_name, elements))
        self._finished: list[Paragraph] = []
        self._notes: list[Paragraph] = []
        self._prose = Prose(file, self._finished)
        self._open = [_Open("", None)]
        self._joins_word = False
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.UseForeignDTD(True)  # An undeclared entity then comes to `_undeclared_entity`.
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        parser.SkippedEntityHandler = self._undeclared_entity
        parser.ExternalEntityRefHandler = self._external_entity

    def feed(self, chunk: bytes | str) -> Iterator[Paragraph]:
        """An empty chunk is the end. The paragraphs before an error come before it."""
        failure = None
        try:
            self._parser.Parse(chunk, not chunk)
        except DistparseError as error:
            failure = error
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            if error.code == expat.errors.codes[expat.errors.XML_ERROR_INVALID_TOKEN]:
                cause = "a bare & or <, a control character, or a byte of another --encoding"
            failure = DistparseError(
                f"{self._file}, line {error.lineno}, character {error.offset + 1}: "
                f"not well-formed XML ({cause})."
            )
        except (LookupError, ValueError) as error:
            failure = self._error(
                f"its declared encoding cannot be used ({error}). Give --encoding"
            )
        self.has_text |= bool(self._finished)
        yield from drained(self._finished)
        if failure is not None:
            raise failure

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_DEPTH:
            raise self._error(f"elements nest more than {MAX_DEPTH:,} deep")
        name, parent = _local_name(tag), self._open[-1]
        element = self._classify(name, parent)
        self._open.append(element)
        if element.prose is None:
            return
        if element.is_block:
            element.prose.end_paragraph()
        elif name in _BREAKS and attributes.get("break") == "no":
            element.prose.join_word()
            self._joins_word = True
        elif name == "br":
            element.prose.break_line()
        elif name in _BREAKS or name in ("l", "s"):  # Sentences run on over these.
            self._text(" ")

    def _classify(self, name: str, parent: _Open) -> _Open:
        if name in self._chosen:
            is_hidden = parent.is_hidden
        else:
            passed_over = parent.name == "choice" and name in _PASSED_OVER
            is_page_head = parent.name == "html" and name == "head"
            is_hidden = parent.is_hidden or name in _LEFT_OUT or passed_over or is_page_head
        if is_hidden:
            return _Open(name, None, is_hidden=True)
        if parent.prose is None:
            by_default = name in _BLOCKS or name in _OUTER_BLOCKS or name in _NOTES
            is_read = name in self._chosen if self._chosen else by_default
            return _Open(name, self._prose if is_read else None, is_block=is_read)
        if name in _NOTES:
            return _Open(name, Prose(self._file, self._notes), is_block=True)
        return _Open(name, parent.prose, is_block=name in _BLOCKS or name in self._chosen)

    def _end(self, tag: str) -> None:
        element = self._open.pop()
        if element.is_block and element.prose is not None:
            element.prose.end_paragraph()
            if element.prose is self._prose:
                self._finished += drained(self._notes)

    def _text(self, text: str) -> None:
        element = self._open[-1]
        if element.prose is None:
            if not element.is_hidden and not text.isspace():
                self.unread[element.name] += len(text)
        elif not (text.isspace() and (self._joins_word or element.name in ("app", "choice"))):
            # The parser stands at the end of the text.
            line = self._parser.CurrentLineNumber - text.lstrip().count("\n")
            element.prose.add(text.lstrip() if self._joins_word else text, max(line, 1))
            self._joins_word = False

    def _undeclared_entity(self, name: str, is_parameter: bool) -> None:
        """Most are HTML's or ISO's, declared in a DTD that is not read."""
        if f"{name};" in html5:
            self._text(html5[f"{name};"])
        elif not is_parameter and not self._open[-1].is_hidden:
            raise self._error(f"the entity &{name}; is not declared in this file. Write it out")

    def _external_entity(self, context: object, base: object, name: object, public: object) -> int:
        raise self._error(f"an entity stands for {name!r}, and other files are never read")

    def _error(self, cause: str) -> DistparseError:
        return DistparseError(f"{self._file}, line {self._parser.CurrentLineNumber}: {cause}.")


def _local_name(tag: str) -> str:
    return tag.rpartition(":")[2].lower()
