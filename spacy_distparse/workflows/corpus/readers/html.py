"""The prose of an HTML page."""

from collections.abc import Iterable, Iterator
from html.parser import HTMLParser

from ....errors import DistparseError
from ....treebank.textfiles import MAX_LINE, read_text, source_name
from ..parse_settings import ParseSettings
from ..sources import Report, Source
from .prose import CHUNK, Paragraph, Prose, drained

_BLOCK_NAMES = """address article aside blockquote body button caption center dd details dialog dir
div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li
main menu nav ol p pre search section summary table tbody td tfoot th thead tr ul"""
_LEFT_OUT_NAMES = """annotation annotation-xml audio canvas datalist iframe noframes noscript pre
script select style svg template textarea title video"""
_BLOCKS = frozenset(_BLOCK_NAMES.split())
_LEFT_OUT = frozenset(_LEFT_OUT_NAMES.split())
_RUBY_NOTES = ("rp", "rt")  # Their end tags are optional.
_LAST_TAG = "distparse-end"


def read_html(source: Source, settings: ParseSettings, report: Report) -> Iterator[Paragraph]:
    file = source_name(source.path)
    page = Page(file)
    yield from page.paragraphs(read_text(source.path, settings.encoding, CHUNK))
    if page.unclosed:
        raise DistparseError(f"{file}, {page.unclosed} is never closed, which hides the rest.")


class Page(HTMLParser):
    """As in a browser, an element that is not known to be a block is inline."""

    def __init__(self, file: str, first_line: int = 1) -> None:
        super().__init__()
        self.unclosed = ""
        """After `paragraphs`: the line and the name of what hid the end of the page."""
        self._file = file
        self._lines_before = first_line - 1
        self._finished: list[Paragraph] = []
        self._prose = Prose(file, self._finished)
        self._hiding = ""
        self._hidden_from = self._depth = 0
        self._in_ruby_note = self._has_ended = False

    def paragraphs(self, chunks: Iterable[str]) -> Iterator[Paragraph]:
        held, stalled = "", 0
        for chunk in chunks:
            held += chunk
            # The parser scans what it could not finish again, so it gets as much that is new.
            if len(held) >= stalled:
                stalled = 0 if self._advance(held) else stalled + len(held)
                held = ""
                yield from drained(self._finished)
            if stalled > MAX_LINE:
                break
        # `close` would give an open comment or script as text, and can take quadratic time.
        self._advance(held)
        reached = self._line()
        self._advance(f"\n</{_LAST_TAG}>")
        self._prose.end_paragraph()
        yield from drained(self._finished)
        if self._hiding:
            self.unclosed = f"line {self._hidden_from}: <{self._hiding}>"
        elif not self._has_ended:
            self.unclosed = f"line {reached}: a tag or a comment"

    def _advance(self, text: str) -> bool:
        before = self.getpos()
        try:
            self.feed(text)
        except DistparseError:
            raise
        except ValueError as error:  # A character reference of thousands of digits.
            raise DistparseError(f"{self._file}, line {self._line()}: {error}") from None
        return self.getpos() != before

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """In HTML5, <![...> is a comment. Python 3.11 fails on the kinds that it does not know."""
        return self.parse_bogus_comment(i)  # type: ignore[attr-defined]

    def _line(self) -> int:
        return self._lines_before + self.getpos()[0]

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if self._hiding:
            self._depth += tag == self._hiding
            return
        if tag in _BLOCKS:
            self._prose.end_paragraph()
        if tag in _LEFT_OUT:
            self._hiding, self._hidden_from, self._depth = tag, self._line(), 1
        elif tag == "br":
            self._prose.break_line()
        self._in_ruby_note = tag in _RUBY_NOTES

    def handle_endtag(self, tag: str) -> None:
        self._has_ended = tag == _LAST_TAG
        self._in_ruby_note = False
        if self._hiding:
            self._depth -= tag == self._hiding
            self._hiding = self._hiding if self._depth else ""
        elif tag in _BLOCKS:
            self._prose.end_paragraph()

    def handle_data(self, data: str) -> None:
        if not self._hiding and not self._in_ruby_note:
            self._prose.add(data, self._line())
