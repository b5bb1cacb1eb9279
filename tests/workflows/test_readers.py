"""Tables and marked-up text, as people and their programs save them."""

import datetime
import decimal
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spacy_distparse.workflows.corpus.parse_settings import ParseSettings
from spacy_distparse.workflows.corpus.readers import html, markdown, xml
from spacy_distparse.workflows.corpus.reading import read_passages
from spacy_distparse.workflows.corpus.sources import find_sources


@pytest.fixture
def read(tmp_path):
    """From a file's name and content to its passages. `read.notes` is what was reported."""

    def passages(name, content=None, **options):
        path, settings = tmp_path / name, ParseSettings(**options)
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        sources = find_sources([path], encoding=settings.encoding)
        return list(read_passages(sources, settings, passages.notes.append))

    passages.notes = []
    return passages


def texts(passages):
    assert [passage.error for passage in passages if passage.error] == []
    return [passage.text for passage in passages]


TABLE = 'id,text,user\n7,"Hi, ""you"".\nBye; now.",ann\n8,,bo\n,NA,\n'
RECORDS = [
    {"id": "7", "text": 'Hi, "you".\nBye; now.', "user": "ann"},
    {"id": "8", "text": "", "user": "bo"},
    {"id": "", "text": "NA", "user": ""},
]


def separated(separator):
    return TABLE.replace("Hi,", "Hi\0").replace(",", separator).replace("\0", ",")


@pytest.mark.parametrize(
    "saved",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n").replace(".\r", "."),
        TABLE.replace("id,text", "ID , Text "),
        TABLE.replace("ann\n", "ann\n\n,,\n") + ",,\n  \n",
        TABLE.replace("user\n", "user,\n").replace("ann", "ann,"),
        TABLE.replace("NA,\n", "NA"),
        separated(";"),
        separated("\t"),
        separated(", "),
        '"id", "text", "user"' + separated(", ").partition("user")[2],
        "sep=;\n" + separated(";"),
        "My posts,,\n,,\n" + TABLE,
        "# Exported: 1, 2\n\n" + TABLE,
    ],
)
def test_a_table_however_it_is_saved(read, saved):
    passages = read("a.csv", saved)
    assert [json.loads(passage.record) for passage in passages] == RECORDS
    assert texts(passages) == [record["text"] for record in RECORDS]
    assert [passage.document for passage in passages] == ["7", "8", "a-3"]


def test_what_a_table_leaves_in_doubt_is_noted(read):
    passages = read("a.csv", "Title\nid,text\n1,First\nline\n")
    assert [passage.line for passage in passages] == [3, 4]
    assert "line 2 is the header" in read.notes[0] and "line 4: this row has 1" in read.notes[1]


def test_long_cells_and_odd_headers(read):
    (passage,) = read("a.csv", f",a,a,text,a.1\n0,1,2,{'word ' * 50_000},3")
    assert list(json.loads(passage.record)) == ["column_1", "a", "a.1", "text", "a.1.1"]
    assert len(passage.text) == 250_000


@pytest.mark.parametrize(
    ("content", "message", "remedy"),
    [
        ("id;body\n1;Go.", "no column 'text' among ['id', 'body']", {"text_field": "body"}),
        ("body,kind\nGo.,text", "line 1: no column 'text' among", {"text_field": "body"}),
        ("Report,May\nid,text\n1,Go.", "give --skip-lines 1", {"skip_lines": 1}),
        ("id^text\n1^Go.", "--separator", {"separator": "^"}),
        ("text\nGo, now.", "line 2: this row has 2 cells", {"separator": ";"}),
        ('id\ttext\n1\t"Go," I said.', "--no-quotes", {"quotes": False}),
        ('id,text\n1,"Go.\n2,Stay.', "which runs to line 3", {"quotes": False}),
        ("id,text\n1,Café".encode("cp1252"), "line 2: byte 0xe9", {"encoding": "cp1252"}),
        ("id\ttext\n1\tGo.".encode("utf-16"), "--encoding", {"encoding": "utf-16"}),
        ("Text,TEXT\nGo.,Stay.", "several columns", {"text_field": "Text"}),
    ],
)
def test_a_table_in_doubt_names_the_cause_and_an_option_that_works(read, content, message, remedy):
    assert message in read("a.csv", content)[0].error
    assert texts(read("a.csv", content, **remedy))


def test_a_bad_row_spoils_only_itself(read):
    passages = read("a.csv", 'id,text\n1,"a"b\n2,a,b\n3,Go.')
    assert [bool(passage.error) for passage in passages] == [True, True, False]
    assert passages[2].text == "Go."


def test_parquet_fields_become_json(read, tmp_path):
    columns = {
        "ID": [2**62 + 1, None],
        "Text": pa.array(["Go.", None]).dictionary_encode(),
        "price": [decimal.Decimal("1.10"), None],
        "at": pa.array([1, None], pa.timestamp("ns")),
        "more": [{"days": [datetime.date(2020, 1, 2)], "raw": b"a", "score": float("nan")}, None],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    first, second = read("a.parquet")
    assert first.record == (
        '{"id": 4611686018427387905, "text": "Go.", "price": 1.10, '
        '"at": "1970-01-01 00:00:00.000000001", '
        '"more": {"days": ["2020-01-02"], "raw": "YQ==", "score": null}}'
    )
    assert (first.document, second.document, second.text) == (str(2**62 + 1), "a-2", "")
    assert "row 1: the column 'price' must hold" in read("a.parquet", text_field="price")[0].error
    assert "among ['ID', 'Text'" in read("a.parquet", text_field="body")[0].error
    cut = (tmp_path / "a.parquet").read_bytes()[:-9]
    assert "cannot be read as Parquet" in read("a.parquet", cut)[0].error


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<P>One<P>Two<table><tr><td>a<td>b</table>c", ["One", "Two", "a", "b", "c"]),
        ("<li>One<ul><li>Two</ul>Three", ["One", "Two", "Three"]),
        ("One<br>two<br/> <br>Three", ["One\ntwo", "Three"]),
        ("un<wbr>be&shy;lie<x-y>v</x-y>able <img alt=no> AT&T", ["unbelievable AT&T"]),
        ("<p>&nbsp;</p><p>10&nbsp;km\n\n\tfar", ["10\xa0km far"]),
        ("A<svg><svg></svg><text>no</text></svg><svg/> b<template><p>no</template>", ["A b"]),
        ("<ruby>東<rt>ひがし</rt>京<rp>(<rt>きょう</ruby>へ", ["東京へ"]),
        ("<?xml version='1.0'?><![if x]>A <![odd[ no ]]>b < c", ["A b < c"]),
    ],
)
@pytest.mark.parametrize("chunk", [3, 1000])
def test_html(read, monkeypatch, page, expected, chunk):
    monkeypatch.setattr(html, "CHUNK", chunk)
    assert texts(read("a.html", page)) == expected


@pytest.mark.parametrize("rest", ["<script>\nx", "<!-- x", "<pre>x", "<a " * 50_000], ids=len)
def test_html_that_hides_its_own_end_is_an_error(read, rest):
    first, *_, error = read("a.html", f"<p>Go.</p>\n{rest}<p <!--")
    assert first.text == "Go." and "line 2: " in error.error and "never closed" in error.error


@pytest.mark.parametrize("name", ["a.html", "a.markdown"])
def test_a_bad_byte_in_markup_spoils_its_paragraph(read, name):
    first, second = read(name, b"\n\n<p>\nCaf\xe9</p>\n\nTea")
    assert f"{name}, line 3: byte 0xe9" in first.error and second.text == "Tea"


NOTES = """+++
title = "No"
+++
[rule]: /a

Head
====
A [link][rule], ![no](a.png)<b>a</b> <script>no</script>snake_case ~~word~~[^1]\\
and \\*more\\*.

    no()

> Quoted
> text

1. [x] Done

   ```
   no

   no
   ```
2. Next

| a | b |
|---|---|
| c | d |

<details><summary>Open</summary>

Inside

</details>

<!-- no

no -->

[^1]: A note.
"""


@pytest.mark.parametrize("section", [30, 10_000])
def test_markdown(read, monkeypatch, section):
    monkeypatch.setattr(markdown, "SECTION", section)
    passages = read("a.markdown", NOTES)
    assert texts(passages) == [
        *["Head", "A link, a snake_case word\nand *more*.", "Quoted text", "Done", "Next"],
        *["a", "b", "c", "d", "Open", "Inside", "A note."],
    ]
    assert [passage.line for passage in passages[:3]] == [6, 8, 13]


def test_a_rule_is_no_front_matter_and_a_block_has_a_limit(read, monkeypatch):
    assert texts(read("a.markdown", "---\n\nOne\n\n---\nTwo")) == ["One", "Two"]
    monkeypatch.setattr(markdown, "SECTION", 10)
    monkeypatch.setattr(markdown, "MAX_BLOCK", 50)
    assert "line 1: a block is longer than 50" in read("a.markdown", "- item\n" * 99)[0].error


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>One<note><p>Why.</p></note> two.</p><p>3</p>", ["One two.", "Why.", "3"]),
        ("<p>See <title>It</title>:<list><item>a</item></list>b</p>", ["See It:", "a", "b"]),
        ("<lg><l>Roses are</l><l>red.</l></lg><l>Alone</l>", ["Roses are red.", "Alone"]),
        (
            "<p>A <choice> <sic>tpyo</sic> <corr>typo</corr> </choice>.<del>No</del></p>",
            ["A typo."],
        ),
        ('<p>a<lb/>lo-\n<lb break="no"/>\nng<fw>12</fw> way</p>', ["a long way"]),
        ("<t:p><s>A.</s><s>B&mdash;<![CDATA[<c>]]></s></t:p>", ["A. B—<c>"]),
    ],
)
@pytest.mark.parametrize("chunk", [3, 1000])
def test_xml(read, monkeypatch, body, expected, chunk):
    monkeypatch.setattr(xml, "CHUNK", chunk)
    assert texts(read("a.xml", f"<TEI><teiHeader><p>No</p></teiHeader>{body}</TEI>")) == expected
    assert read.notes == []


def test_xml_names_the_text_that_it_does_not_read(read):
    reviews = "<all><review><by>Ann</by><body>Good.</body></review>{}</all>"
    assert "its text is in <body>, <by>" in read("a.xml", reviews.format(""))[0].error
    assert texts(read("a.xml", reviews.format("<p>End</p>"), elements=("body",))) == ["Good."]
    assert texts(read("a.xml", reviews.format("<p>End</p>"))) == ["End"]
    assert len(read.notes) == 1 and "<body>, <by>. --elements" in read.notes[0]


def test_xml_encodings(read):
    declared = '<?xml version="1.0" encoding="{}"?><p>Café</p>'
    for name in "windows-1252", "UTF-16":
        assert texts(read("a.xml", declared.format(name).encode(name))) == ["Café"]
    wrong = declared.format("UTF-8").encode("cp1252")
    for content in wrong, declared.format("Shift_JIS"), declared.format("odd"):
        assert "--encoding" in read("a.xml", content)[0].error
    assert texts(read("a.xml", wrong, encoding="cp1252")) == ["Café"]


def test_xml_reads_no_other_file_and_bounds_its_entities(read, tmp_path):
    (tmp_path / "other.dtd").write_text('<!ENTITY b "Other">')
    page = '<!DOCTYPE r SYSTEM "other.dtd" [{}]><r><p>Go &a;.</p>\n<p>&b;</p></r>'
    layers = "".join(f'<!ENTITY b{i or ""} "{f"&b{i + 1};" * 10}">' for i in range(12))
    for declared, cause in {
        "": "&b; is not declared",
        '<!ENTITY b SYSTEM "other.dtd">': "other files are never read",
        f'{layers}<!ENTITY b12 "{"ha" * 500}">': "amplification",
        f'<!ENTITY b "{"<a>" * 1001}">': "nest more than",
    }.items():
        first, rest = read("a.xml", page.format(f'<!ENTITY a "on">{declared}'))
        assert first.text == "Go on." and "line 2" in rest.error and cause in rest.error
