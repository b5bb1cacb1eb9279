"""The rules of punctuation, whatever the segmenter's scores are."""

import re

import numpy as np
import pytest
import spacy

from spacy_distparse.model.inputs import Words
from spacy_distparse.model.marks import abbreviations, read_gaps

TOKEN = r"\w+|``|''|,,|\S"


def words_of(tokens, spaces):
    starts = np.arange(len(tokens)) == 0
    ids = np.arange(len(tokens), dtype=np.uint64)
    return Words(ids, dict(enumerate(tokens)), np.array([*spaces[:-1], True]), starts)


def split(text):
    found = re.findall(rf"({TOKEN})(\s*)", text)
    return words_of([token for token, _ in found], [bool(space) for _, space in found])


def marked(words, starts):
    return "".join(
        "|" * bool(start) + words.strings[place] + " " * bool(space)
        for place, (start, space) in enumerate(zip(starts, words.spaces, strict=True))
    ).strip()


def cut_everywhere(words, score=1.0, stems=()):
    gaps = read_gaps(words, stems)
    return marked(words, gaps.settle(np.full(len(gaps.shown), score, np.float32)) > 0)


@pytest.mark.parametrize(
    "expected",
    [
        'Go." |"No."',
        "Go. |'No.' |So",
        "“Go.” |“No.”",
        "„Geh.“ |„Nein.“",
        "»Geh.« |»Nein.«",
        "« Va ! » |« Non. »",
        "``Go.'' |``No.''",
        ",,Ga.'' |,,Nee.''",
        "Ga. |,, Nee",
        "Go,, |no",
        "「走。」|「不。」",
        "“走。”|“不。”",
        "(Go.) |(No.)",
        "Go.[1] |No.[2][3]",
        "Go. [1, 4-6] |No",
        "Go.[citation needed] |No",
        "Go. |[Laughter] |No",
        "Pressure.14 |Side",
        "Go, |no; |so: |yes!?",
        "... Go! * * *",
        "1. Go |on",
        "(a) Go",
        "Go.|No",
    ],
)
def test_where_an_eager_segmenter_may_cut(expected):
    assert cut_everywhere(split(expected.replace("|", ""))) == expected


def test_a_long_quotation_that_a_low_mark_opened_keeps_its_closing_mark():
    assert cut_everywhere(split(",, " + "ga " * 60 + ". '' Nee")).endswith(". '' |Nee")


def test_a_run_of_punctuation_is_cut_once_at_its_best_gap():
    words = split("Go ! * * * No")
    scores = np.array([0, 9, 1, 3, 2, 1], np.float32)
    assert marked(words, read_gaps(words).settle(scores) > 0) == "Go ! * |* * No"


@pytest.mark.parametrize(
    "expected",
    ["A flood.[12] |Its end", "Its pressure.14 |Side", "A flood.[12], Its", "See al.[12] for it"],
)
def test_a_citation_inside_one_of_spacys_tokens_ends_the_sentence(expected):
    doc = spacy.blank("en")(expected.replace("|", ""))
    words = words_of([token.text for token in doc], [bool(token.whitespace_) for token in doc])
    assert cut_everywhere(words, score=-1.0) == expected


def test_an_abbreviation_reads_the_same_however_it_was_split():
    stems = abbreviations({"sgt.": 9, "sgt": 1, "no.": 2, "no": 50, "...": 7})
    assert stems == {"sgt"}
    whole = read_gaps(words_of(["See", "Sgt.", "Lee"], [True] * 3), stems)
    assert np.array_equal(read_gaps(split("See Sgt. Lee"), stems).cues, whole.cues)


def test_the_cues_tell_an_open_quotation_from_afar():
    inside, outside = (read_gaps(split(f"{lead} a b c d e f. G")) for lead in ('"x', '"x"'))
    assert not np.array_equal(inside.cues[-1], outside.cues[-1])


@pytest.mark.parametrize(
    ("taught", "learned"),
    [
        ('"Go.|" No', '"Go." |No'),
        ('Go. "|No"', 'Go. |"No"'),
        ("Go.|[1] No", "Go.[1] |No"),
        ("Go. |!", "Go. !"),
        ("Go. |* * |* No", "Go. |* * * No"),
    ],
)
def test_a_taught_boundary_that_breaks_a_rule_is_moved(taught, learned):
    words = split(taught.replace("|", ""))
    starts = np.array([bool(bar) for bar in re.findall(rf"(\|?)(?:{TOKEN})", taught)], np.float32)
    gaps = read_gaps(words)
    moved = gaps.shown[gaps.targets(starts) > 0]
    assert marked(words, np.isin(np.arange(len(words)), moved)) == learned


def test_a_junction_that_is_known_in_part_teaches_nothing():
    targets = read_gaps(split("a b. - c")).targets(np.array([-1, 0, 0, 0, -1], np.float32))
    assert targets.tolist() == [-1, 0, -1, -1, -1]
