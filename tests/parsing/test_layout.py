import textwrap
from itertools import pairwise

import pytest

from spacy_distparse.parsing.layout import layout_starts, line_starts

PROSE = (
    "Note: the ferry - a slow one - left Oban in 1999. It called at (a) Mull, (b) Coll and "
    "Tiree: see https://example.org/a/very/long/address/of/the/timetable or table 3. Most "
    'People Aboard slept.  "Why?" Nobody knew * or cared.'
)


def cut(text, find=layout_starts):
    return "|".join(text[a:b] for a, b in pairwise([0, *find(text), len(text)]))


@pytest.mark.parametrize("end", ["\n", "\r\n", " \n", "\r", "\u2028"])
@pytest.mark.parametrize(
    "expected",
    [
        "Tide tables\n|The harbour dries out at low water.",
        "Tide tables\n===========\n|The harbour dries out at low water.",
        "Bring:\n|- rope\n|- a lamp that works in the rain\n|- tea",
        "1. Weigh the anchor at dawn\n|2. Steer",
        "- rope and\n  twine\n|- tea",
        "Do this:\n|a) row\n|b) bail",
        "Port: Oban\n|Ship: The Maid of Lorn",
        "Tea\n|Smoked haddock\n|Oatcakes",
        "Plan\n|The ferry leaves the pier at six, and calls at\nMull on its way to the isles.",
        "The ferry\nleaves the pier at six in the morning.",
        "are you up\n|the ferry leaves the pier at six today",
        "概述\n|这是一个没有空格的很长的句子。",
        "One paragraph\n\nTide tables\n|The harbour dries out at low water.",
    ],
)
def test_headings_and_items(expected, end):
    expected = expected.replace("\n", end)
    assert cut(expected.replace("|", "")) == expected


@pytest.mark.parametrize("indent", ["", "    "])
def test_wrapping_at_any_width_is_no_boundary(sample, indent):
    for text in [
        PROSE,
        "4.2 The fare is that of section 9.1 below.",
        *(sample / "text.txt").read_text("utf-8").split("\n\n"),
    ]:
        for width in range(5, 120):
            lines = textwrap.wrap(text, width, initial_indent=indent, break_long_words=False)
            assert not layout_starts("\n".join(lines)), lines


def test_every_line_of_a_paragraph():
    assert cut("a\n  b\n\nc\r\nd\n", line_starts) == "a\n  |b\n\nc\r\n|d\n"
