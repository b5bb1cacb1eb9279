"""Which line ends of a text end a sentence: those of headings and list items, not of wrapping."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_LINE = re.compile(r"[^\r\n\u2028\u2029]+|\r\n?|[\n\u2028\u2029]")
_FIRST_CHUNK = re.compile(r"[^ \t]+")
_LETTER = re.compile(r"[^\W_]")
_MARKER = re.compile(
    r"""(?<!\S)(?:
        (?P<bullet>[-–—*+•◦▪▫‣⁃●○■□·]|\#{1,6})
      | (?P<number>(?:\d{1,3}\.)+\d{0,3}|\(?\d{1,3}\)|\[\d{1,3}\])
      | (?P<letter>\(?(?:[A-Za-z]|[ivx]{2,4})\)|(?:[a-z]|[ivx]{2,4})\.)
    )(?=\s)""",
    re.VERBOSE,
)
FIELD = re.compile(r"[^\W\d_][\w-]*(?: [\w-]+)?:\s(?!.*: ).*[^,]")
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
# Some programs even out their lines, and a page in a proportional font has ragged ones.
_FULL = 0.9
NARROWEST = 40  # a margin that people choose


class Line(NamedTuple):
    """One that is not blank."""

    start: int  # of its first visible character
    text: str  # without whitespace at either end
    width: int  # with its indentation

    @property
    def initial(self) -> str:
        """Its first letter or digit, if it has one."""
        return found[0] if (found := _LETTER.search(self.text)) else ""

    @property
    def runs_on(self) -> bool:
        """Whether it begins as no heading or sentence does."""
        return self.initial.islower() or self.text[0] in ",;:.?!)]”"

    @property
    def marker(self) -> str | None:
        return _family(_MARKER.match(self.text))


def line_starts(text: str) -> list[int]:
    """The offset of every line that follows another in its paragraph."""
    return [line.start for lines in _paragraphs(text) for line in lines[1:]]


def layout_starts(text: str) -> list[int]:
    """The offsets of the lines that follow a heading, or begin or follow an item of a list."""
    return [start for lines in _paragraphs(text) if len(lines) > 1 for start in _starts(lines)]


def _paragraphs(text: str) -> Iterator[list[Line]]:
    lines: list[Line] = []
    ends = 0
    for found in _LINE.finditer(text):
        if visible := found[0].strip():
            if ends > 1:
                yield lines
                lines = []
            width = len(found[0].rstrip())
            lines.append(Line(found.start() + width - len(visible), visible, width))
            ends = 0
        else:
            ends += 2 * (found[0] == "\u2029") + (found[0][0] in "\r\n\u2028")
    yield lines


def _starts(lines: list[Line]) -> Iterator[int]:
    early = _early_ends(lines)
    lists = _lists(lines, wrapped=not any(early))
    # Where every line is "Name: value", the names do for markers.
    is_form = all(FIELD.fullmatch(line.text) and not line.runs_on for line in lines)
    opener, has_words = lines[0], False
    for previous, line, ends_early in zip(lines, lines[1:], early, strict=False):
        has_words |= bool(previous.initial)
        # A writer who opens without a capital may well go on so.
        uncapitalised = opener.initial.islower() and not (opener.marker or previous.text[-1] == ",")
        may_begin = line.marker or not line.runs_on or (uncapitalised and line.text[0].isalpha())
        begins = ends_early and may_begin
        if has_words and line.initial and (begins or is_form or line.marker in lists):
            opener = line
            yield line.start


def _early_ends(lines: list[Line]) -> list[bool]:
    """For each line but the last, whether the next word would have fitted on it."""
    # A line of one long word may pass the margin. Lines that run on show best where that lies.
    breakable = [" " in line.text or _is_unspaced(line.text[0]) for line in lines]
    widths = [line.width * fits for line, fits in zip(lines, breakable, strict=True)]
    wrapped = [
        width
        for width, line in zip(widths, lines[1:], strict=False)
        if line.runs_on and not line.marker
    ]
    margin = max(wrapped) if len(wrapped) > 1 and max(wrapped) >= NARROWEST else max(widths)
    needed = [
        previous.width + 2 + first_word(line.text)
        for previous, line in zip(lines, lines[1:], strict=False)
    ]
    if not wrapped and min(needed) <= _FULL * margin:
        margin = max(margin, NARROWEST)  # The lines are typed, so even the longest may be short.
    return [width <= _FULL * margin for width in needed]


def _lists(lines: list[Line], *, wrapped: bool) -> set[str]:
    """The families of markers that begin items here.

    Wrapping can bring any dash or number to the start of a line. So if it may explain all the
    lines, a list must open the paragraph or follow a colon, count in order, and have no marker
    inside a line.
    """
    opening = Counter(filter(None, (line.marker for line in lines)))
    repeated = {family for family, count in opening.items() if count > 1}
    if not wrapped or not repeated:
        return repeated
    first = next(place for place, line in enumerate(lines) if line.marker)
    if first and not lines[first - 1].text.endswith(":"):
        return set()
    everywhere = Counter(map(_family, _MARKER.finditer(" ".join(line.text for line in lines))))
    return {
        family
        for family in repeated
        if opening[family] == everywhere[family]
        and _in_order([line.text.split()[0] for line in lines if line.marker == family])
    }


def _in_order(markers: list[str]) -> bool:
    """Whether these markers of one family count up by one, if they count at all."""
    labels = [label for marker in markers for label in re.findall(r"\w+", marker)[-1:]]
    if labels == _ROMAN[: len(labels)]:
        return True
    values = [int(label) if label.isdecimal() else ord(label[0]) for label in labels]
    return values == [*range(values[0], values[0] + len(values))]


def _family(marker: re.Match[str] | None) -> str | None:
    """What the markers of one list have in common."""
    return marker and (marker["bullet"] or f"{marker.lastgroup}{marker[0][-1].strip('0123456789')}")


def first_word(text: str) -> int:
    """The length of what cannot be wrapped. Scripts without spaces wrap anywhere."""
    chunk = _FIRST_CHUNK.match(text)
    return len(chunk[0]) if chunk and not _is_unspaced(text[0]) else 1


def _is_unspaced(character: str) -> bool:
    return unicodedata.name(character, "").startswith(("CJK", "HIRAGANA", "KATAKANA"))
