"""The prose of a Markdown file: CommonMark, with GitHub's tables, footnotes and task lists."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ....errors import DistparseError
from ....treebank.textfiles import read_lines, source_name
from ..parse_settings import ParseSettings
from ..sources import Report, Source
from .html import Page
from .prose import Paragraph, Prose, drained, take_lines

SECTION = 500_000
"""Characters that are parsed at once. A link's definition is not seen by earlier sections."""
MAX_BLOCK = 8_000_000

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?!\s*\n).*?^(?:---|\.\.\.)[ \t]*$|\+\+\+[ \t]*\n.*?^\+\+\+[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_FOOTNOTE = re.compile(r"^ {0,3}\[\^[^\]\s]{1,99}\]:", re.MULTILINE)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\]\s]{1,99}\]")
_CHECK_BOX = re.compile(r"\[[ xX]\] ")
_TAG = re.compile(r"<(/?)(br|script|style)\b", re.IGNORECASE)


class _Parser(MarkdownIt):
    """Links' addresses are not kept, so they need no checking or encoding."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


_PARSER = _Parser("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def read_markdown(source: Source, settings: ParseSettings, report: Report) -> Iterator[Paragraph]:
    file = source_name(source.path)
    lines = read_lines(source.path, settings.encoding)
    opening = take_lines(lines, SECTION)
    front_matter = _FRONT_MATTER.match("\n".join(opening))
    before = front_matter[0].count("\n") + 1 if front_matter else 0
    lines = chain(opening[before:], lines)
    definitions: dict[str, object] = {}
    held: list[str] = []
    while True:
        size = sum(map(len, held))
        if size > MAX_BLOCK:
            raise DistparseError(
                f"{file}, line {before + 1}: a block is longer than {MAX_BLOCK:,} characters. "
                "Split it."
            )
        held += take_lines(lines, max(SECTION, size))
        following = next(lines, None)
        tokens = _PARSER.parse(_prepared(held), definitions)
        if following is None:
            yield from _paragraphs(tokens, file, before)
            return
        # The last block may go on, so it is parsed again with the next section.
        starts = [(at, t.map[0]) for at, t in enumerate(tokens) if t.level == 0 and t.map]
        cut, line = starts[-1] if starts else (0, len(held))
        yield from _paragraphs(tokens[:cut], file, before)
        held, before = [*held[line:], following], before + line


def _prepared(lines: list[str]) -> str:
    # The parser would hide a NUL, which `check_text` must see. A footnote is read as a list item.
    text = "\n".join(lines).replace("\0", "\udc00")
    return _FOOTNOTE.sub("-  ", text) if "[^" in text else text


def _paragraphs(tokens: Sequence[Token], file: str, before: int) -> Iterator[Paragraph]:
    finished: list[Paragraph] = []
    prose = Prose(file, finished)
    line = before + 1
    for at, token in enumerate(tokens):
        if token.map:
            line = before + token.map[0] + 1
        if token.type == "html_block":
            yield from Page(file, line).paragraphs([token.content])
        elif token.children:
            opens_item = at > 1 and tokens[at - 2].type == "list_item_open"
            if opens_item and _CHECK_BOX.match(token.children[0].content):
                token.children[0].content = token.children[0].content[len("[x] ") :]
            _add_inline(token.children, prose, line)
            yield from drained(finished)


def _add_inline(tokens: Sequence[Token], prose: Prose, line: int) -> None:
    hidden = False
    for token in tokens:
        if token.type == "html_inline" and (tag := _TAG.match(token.content)):
            if tag[2].lower() == "br":
                prose.break_line()
            else:
                hidden = not tag[1]
        elif hidden:
            continue
        elif token.type == "text":
            prose.add(_FOOTNOTE_MARK.sub("", token.content), line)
        elif token.type == "code_inline":
            prose.add(token.content, line)
        elif token.type == "softbreak":
            prose.add(" ", line)
        elif token.type == "hardbreak":
            prose.break_line()
    prose.end_paragraph()
