import textwrap
from itertools import chain, islice, pairwise, repeat

import pytest

from spacy_distparse.parsing.blank_lines import continuations, mark_blank_lines


def joined(text):
    return "^".join(text[a:b] for a, b in pairwise([0, *continuations(text), len(text)]))


@pytest.mark.parametrize("blank", ["\n\n", "\r\n\r\n", " \n \n", "\n\f\n"])
@pytest.mark.parametrize(
    "expected",
    [
        "The ferry leaves the pier at six, and it calls at|^the islands on its way.",
        "Tide tables|The ferry leaves the pier at six, and it calls at|^Mull and at Coll on its"
        " long way out to the far|^islands.|It is back by noon.",
        "at six. It calls at Mull and at Coll on its way to|^the far islands.",
        "a) Bring a rope that is long enough to reach the|^pier; and|b) bring a lamp.",
        "THE FERRY IS PROVIDED AS IT IS, AND NOBODY IS TO|^BLAME IF IT SHOULD SINK ON ITS LONG"
        " WAY OUT TO|^THE ISLANDS.",
        "渡轮每天早上六点从码头出发，途中停靠几个很小的|^岛屿，然后在中午以前回到原来的码头，"
        "下午再出发|^一次。",
        "The ferry leaves the pier at six, and it calls at\nMull and at Coll on its long way out"
        " to the far|^islands.",
        # Headings, forms and lists
        "Ferry firm says that it will add a second sailing|The news came on Monday.",
        "Ferry firm says that it will add a second sailing|The news came on Monday, when the"
        " firm met\nthe council.",
        "Ship: The Maid of Lorn, which sails out of Oban|Port of call: Arinagour, on the Isle of"
        " Coll|Note: None.",
        "- A rope that is long enough to reach the pier|- a lamp that works in the rain.",
        "Bring each of the following things to the pier:|rope, a lamp and tea.",
        # Chat, verse and code
        "are you up yet because the ferry leaves at six|yes and i have packed the lamp.",
        "Are you up yet because the ferry leaves at six|yes and i have packed the lamp",
        "Are you up yet because the ferry leaves at six|ann: yes, I am.",
        "Are you up yet because the ferry leaves at six 😀|yes, I am.",
        "The ferry leaves the pier before the dawn,|And calls at every island on its way,|"
        "And brings us home again to Oban Bay.",
        "Total = sum(fare for fare in fares if fare > 0)|print the total.",
        "The ferry leaves the pier at six, and it calls at||the islands on its way.",
    ],
)
def test_where_a_sentence_goes_on(expected, blank):
    expected = expected.replace("|", blank)
    assert joined(expected.replace("^", "")) == expected


def test_double_spacing_at_any_width_cuts_no_sentence():
    text = (
        "The ferry leaves the pier at six in the morning, calls at Mull and at Coll on its long "
        "way out to the far islands, where it waits for the post, and is back by noon unless the "
        "wind has turned to the north."
    )
    for width in range(40, 120):
        lines = textwrap.wrap(text, width)
        assert len(continuations("\n\n".join(lines))) == len(lines) - 1, lines


def test_marks_and_digits_do_not_make_a_chinese_line_look_short():
    text = (
        "渡轮每天早上六点从码头出发，途中停靠几个很小的岛屿，然后在中午以前回到原来的码头，"
        "下午3点再出发一次，如果天气不好，就要等到第二天早上，"
        "乘客可以在码头旁边的旅馆里休息一晚再走。"
    )
    for width in range(20, 40):
        lines = textwrap.wrap(text, width)
        assert len(continuations("\n\n".join(lines))) == len(lines) - 1, lines


def test_lines_stream():
    def typed():
        yield from ["A heading", "", "The ferry leaves the pier at six in the morning.", ""]
        raise AssertionError("It waited for another line.")

    assert len(list(islice(mark_blank_lines(typed()), 4))) == 4
    endless = chain.from_iterable(repeat(["and so the ferry sails on and on and on and on", ""]))
    assert len(list(islice(mark_blank_lines(endless), 1000))) == 1000
