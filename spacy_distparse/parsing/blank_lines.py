"""Which blank lines lie inside a sentence, as in text from a PDF that has one after every line.

Wrapping leaves a run of full lines that ends with a sentence, and most of them begin in lower
case. Headings, lists, chat, code and most verse do not look like that.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

from .layout import FIELD, NARROWEST, Line, first_word

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_STOPS, _CLOSERS = ".!?…。！？।؟", "\"'”’»)]」』）"
_SENTENCE_END = re.compile(rf"[{_STOPS}:;][{re.escape(_CLOSERS)}]*(?:\s|$)|[。！？]")
_NEXT_SENTENCE = re.compile(r"[.!?][\"'”’»)]* +[\"'“‘«(]?(\w)")
_CODE = re.compile(r"[{}=|\\\t]|\w\(\)|[^\W_]_[^\W_]|^(?:[#%]|//|\$ |>>>)")
_SPEAKER = re.compile(r"\w+: |[<\[@]\w+[>\]:]")
# The characters and marks of Chinese and Japanese, which take two columns
_WIDE = re.compile(r"[\u2e80-\u9fff\uf900-\ufaff\uff01-\uff60\U00020000-\U0003ffff]")
_SHORTEST, _LONGEST = 28, 130  # of a wrapped line, in columns
_LINES_OF_A_COLUMN = 4  # So many lines show a margin that is narrower than people choose.
_MOST_HELD = 400
# The share of the margin that a full line reaches, with the next word. Type is seldom of one width.
_FULL_BEFORE_LOWER_CASE, _FULL = 0.75, 0.85


def continuations(text: str) -> list[int]:
    """The offsets of the lines that go on with a sentence after a blank line."""
    if "\u2029" in text:  # Its paragraphs are marked as such.
        return []
    found, offset = [], 0
    for line, is_inside in mark_blank_lines(_LINE.findall(text)):
        offset += len(line)
        if is_inside:
            found.append(offset)
    return found


def mark_blank_lines(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is a blank one inside a sentence.

    Lines are held back only from one that may be wrapped until its sentence ends.
    """
    held: list[str] = []
    for line in lines:
        text = line.strip()
        is_open = _may_be_wrapped(text) if text else bool(held and held[-1].strip())
        if not held and not is_open:
            yield line, False
            continue
        held.append(line)
        if not is_open or len(held) == _MOST_HELD:
            yield from _marked(held)
            held = []
    yield from _marked(held)


def _may_be_wrapped(text: str) -> bool:
    last = text.rstrip(_CLOSERS)[-1:]
    if len(text) > _LONGEST or last in _STOPS or _columns(text) < _SHORTEST:
        return False
    return last.isascii() or unicodedata.category(last) != "So"  # An emoji ends a message.


def _columns(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text))


def _marked(held: list[str]) -> Iterator[tuple[str, bool]]:
    # Here a line's `start` is its place among the held ones.
    texts = map(str.strip, held)
    lines = [Line(place, text, _columns(text)) for place, text in enumerate(texts) if text]
    has_blank_line = bool(lines) and lines[-1].start >= len(lines)
    inside = {place for run in _runs(lines) for place in _inside(run)} if has_blank_line else set()
    return ((line, place in inside) for place, line in enumerate(held))


def _runs(lines: list[Line]) -> Iterator[list[Line]]:
    """Cut them wherever wrapping does not explain the end of a line."""
    margin = max(line.width for line in lines)
    is_double_spaced = lines[-1].start == 2 * len(lines) - 2
    run = lines[:1]
    for previous, line in pairwise(lines):
        needed = previous.width + 1 + first_word(line.text)
        is_turn = not previous.runs_on and _SPEAKER.match(line.text)
        if line.marker or is_turn or _CODE.search(previous.text) or _CODE.search(line.text):
            wraps = False
        elif previous.text.endswith(":"):
            wraps = previous.runs_on and line.text[0].islower() and needed > _FULL * margin
        elif line.runs_on:
            wraps = needed > _FULL_BEFORE_LOWER_CASE * margin
        else:
            may_go_on = is_double_spaced or line.start == previous.start + 1
            wraps = may_go_on and needed > _FULL * margin and not FIELD.fullmatch(line.text)
        if not wraps:
            yield run
            run = []
        run.append(line)
    yield run


def _inside(run: list[Line]) -> list[int]:
    """The places of its blank lines, if it plainly is wrapped prose."""
    after_blank = [line for previous, line in pairwise(run) if line.start > previous.start + 1]
    margin = max(line.width for line in run)
    is_narrow = margin < NARROWEST and len(run) < _LINES_OF_A_COLUMN
    if is_narrow or not any(_SENTENCE_END.search(line.text) for line in run[1:]):
        return []
    if len(run) == 2 and run[0].width + 1 + first_word(run[1].text) < margin:
        return []  # Two lines are little evidence, so the first must be quite full.
    text = " ".join(line.text for line in run)
    if sum(map(str.islower, text)) < len(text) / 10:  # Capitals, or a script without case
        is_plain = len(after_blank) > 1
    else:
        # Lower case says nothing of a writer who begins sentences so.
        initials = run[0].initial, *_NEXT_SENTENCE.findall(text)
        uses_capitals = bool(run[0].marker) or not all(map(str.islower, initials))
        is_plain = uses_capitals and any(line.runs_on for line in after_blank)
    return [line.start - 1 for line in after_blank] if is_plain else []
