"""Every input format into every output format of `distparse parse`."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import sys
from pathlib import Path
from unicodedata import normalize
from xml.etree import ElementTree

import pandas as pd
import pytest
import spacy

import spacy_distparse
from spacy_distparse.errors import DistparseError
from spacy_distparse.pipeline.doc_io.conllu.export import Exporter
from spacy_distparse.treebank.conllu import format_sentence, parse_conllu
from spacy_distparse.workflows.corpus import sinks

PROSE = [
    "A day out",
    "“We can't stay,” said Dr. Rao. The café closes at 5 & it is late.",
    'She wrote "x < y", twice.',
]
ODD_WORDS = "NA null \" nan _ =1+1 -2+3 +SUM(A1) @x = - -5 '= 's 007 a,b <p> &amp;"
PAGE = """<!DOCTYPE html><html><head><title>Site</title><style>p { color: red }</style></head>
<body><h1>A day <em>out</em></h1><script>document.write("<p>No.</p>")</script>
<p>&ldquo;We can&#39;t <b>st</b>ay,&rdquo; said Dr. <a href="#">Rao</a>. The caf&eacute;
   closes at 5 &amp; it is late.<pre>code()</pre><!-- <p>No.</p> -->
<ul><li>She wrote "x &lt; y", twice.</ul>"""
MARKDOWN = """---\ntitle: Site\n---\n# A day *out*\n
“We can't **st**ay,” said Dr. [Rao][1]. The caf&eacute;\ncloses at `5` & it is late.\n
```\ncode()\n\nmore()\n```\n\n- She wrote "x < y", twice.\n\n[1]: /rao\n"""
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>Site</p></teiHeader><text><body>
<head>A day <hi>out</hi></head><p>“We can't <hi>st</hi>ay,” said Dr. <name>Rao</name>. The caf&#233;
<lb/>closes at 5 &amp; it is late.</p><list><item>She wrote "x &lt; y", twice.</item></list>
</body></text></TEI>"""


def write_inputs():
    posts = pd.DataFrame({"id": ["a", "b", "c"], "text": PROSE, "user": ["x", "y\n<z>", "NA"]})
    posts.to_csv("in.csv", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    posts.to_csv("in.tsv", index=False, sep="\t")
    posts.to_parquet("in.parquet")
    posts.to_json("in.jsonl", orient="records", lines=True)
    pages = {"txt": "\n\n".join(PROSE), "html": PAGE, "markdown": MARKDOWN, "xml": TEI}
    for suffix, content in pages.items():
        Path(f"in.{suffix}").write_text(content, encoding="utf-8")


def read_table(path, **options):
    """The manual's recipe."""
    words = pd.read_csv(path, keep_default_na=False, dtype=str, **options)
    return words.replace(r"^'(['\s]*[-+=@])", r"\1", regex=True)


def word_lines(conllu):
    return [line for line in conllu.splitlines() if not re.match("# (newdoc|fields)", line)]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "jsonl", "html", "markdown", "xml"])
def test_the_same_prose_gives_the_same_trees_in_every_format(command, suffix):
    write_inputs()
    Path(f"in.{suffix}.gz").write_bytes(gzip.compress(Path(f"in.{suffix}").read_bytes()))
    expected = word_lines(command("in.txt").out)
    assert word_lines(command(f"in.{suffix}").out) == expected
    assert word_lines(command(f"in.{suffix}.gz").out) == expected


def test_offsets_of_markup_count_its_prose_and_those_of_a_record_its_text(command):
    write_inputs()
    for name in "in.html", "in.markdown", "in.xml":
        assert command(f"{name} --offsets").out == command("in.txt --offsets").out
    text = " It rains.\r\nWe stay."
    pd.DataFrame({"text": [text]}).to_csv("a.csv", index=False)
    command("a.csv -o words.parquet")
    words = pd.read_parquet("words.parquet")
    assert [text[word.start : word.end] for word in words.itertuples()] == list(words.form)


@pytest.mark.parametrize("options", ["", "--offsets --confidence"])
def test_conllu_from_arrays_is_what_format_sentence_writes(command, sample, options):
    text = (sample / "text.txt").read_text(encoding="utf-8").split("\n\n")[0] + " I can't. _ #"
    Path("a.jsonl").write_text(json.dumps({"text": f"{text}\n\n{PROSE[1]}"}))
    nlp = spacy_distparse.load()
    doc = nlp(f"{text}\n\n{PROSE[1]}")
    found = Exporter(nlp.vocab)(doc, confidence=bool(options), offset=0 if options else None)
    written = re.sub("# sent_id.*\n", "", command(f"a.jsonl {options}").out)
    expected = "".join(format_sentence(sentence) for sentence, _ in found)
    assert written == f"# newdoc id = a-1\n# newpar\n{expected}"


def test_the_tables_and_word_rows_agree_with_conllu(command):
    write_inputs()
    sentences = parse_conllu(command("in.csv").out)
    options = "in.csv --confidence --keep-field user --keep-field id"
    command(f"{options} -o words.parquet")
    command(f"{options} -o words.csv.gz --format table")
    Path("words.tsv").write_text(command(f"{options} --format table").out, encoding="utf-8")

    words = pd.read_parquet("words.parquet")
    assert list(words.form) == [form for s in sentences for form in s.forms]
    assert list(words["head"]) == [head for s in sentences for head in s.heads]
    assert list(words.feats.fillna("_")) == [feats for s in sentences for feats in s.feats]
    assert list(words.sent_id) == [s.sent_id for s in sentences for _ in s.forms]
    heads = [s.forms[head - 1] if head else "" for s in sentences for head in s.heads]
    assert list(words.head_form.fillna("")) == heads
    assert {*zip(words.doc_id, words.record_id, words.user, strict=True)} == {
        ("a", "a", "x"),
        ("b", "b", "y\n<z>"),
        ("c", "c", "NA"),
    }
    shares = {name: words[name].map("{:.4f}".format) for name in words if "confidence" in name}
    as_text = words.assign(**shares).astype(object).fillna("").astype(str).to_dict("records")
    assert read_table("words.csv.gz").to_dict("records") == as_text
    assert read_table("words.tsv", sep="\t").to_dict("records") == as_text

    posts = pd.read_parquet("in.parquet")
    records = zip(posts.text, posts[["id", "user"]].to_dict("records"), strict=True)
    docs = spacy_distparse.load().pipe(records, as_tuples=True)
    rows = pd.DataFrame(spacy_distparse.word_rows(docs, confidence=True))
    assert rows.sent_id[0] == "a-s1"
    ours, theirs = rows.drop(columns="sent_id"), words.drop(columns=["sent_id", "record_id"])
    assert ours.to_csv() == theirs.to_csv()


def test_word_rows_takes_a_doc_or_many():
    doc = spacy.blank("en")("Go now")
    assert [(row["doc_id"], row["head"]) for row in spacy_distparse.word_rows(doc)] == [
        ("1", None)
    ] * 2
    assert spacy_distparse.word_rows([]) == spacy_distparse.word_rows([doc[:0].as_doc()]) == []
    with pytest.raises(DistparseError, match=r"nlp.pipe\(texts\)"):
        spacy_distparse.word_rows(["Go now"])


def odd_sentence():
    rows = (f"{i}\t{form}" + "\t_" * 8 for i, form in enumerate(ODD_WORDS.split(), 1))
    Path("a.conllu").write_text("# newdoc id = =d\n" + "\n".join(rows))


@pytest.mark.parametrize(("name", "separator"), [("words.csv", ","), ("words.tsv", "\t")])
def test_no_cell_is_a_formula_and_pandas_reads_each_back(command, name, separator):
    odd_sentence()
    command(f"a.conllu --format table -o {name}")
    words = read_table(name, sep=separator)
    assert (list(words.form), words.doc_id[0]) == (ODD_WORDS.split(), "=d")
    rows = csv.reader(io.StringIO(Path(name).read_text(encoding="utf-8")), delimiter=separator)
    assert {cell for row in rows for cell in row if re.match("[-+=@]", cell)} == {"-", "-5"}


def test_vertical_is_well_formed_and_holds_the_words(command):
    write_inputs()
    odd_sentence()
    record = {"text": "One.\n\nTwo.", "Größe": 1.10, "2": '"\x01"', "ID": None}
    Path("b.jsonl").write_text(json.dumps(record) + '\n{"text": " "}')
    Path("c.txt").write_bytes(b"Caf\xe9\n\nFine.\n\nCaf\xe9")
    files = "in.csv in.html a.conllu b.jsonl c.txt --on-error skip"
    command(f"{files} -o out.vrt --keep-field user")
    written = Path("out.vrt").read_text(encoding="utf-8")
    corpus = ElementTree.fromstring(f"<corpus>{written}</corpus>")
    assert [(doc.get("id"), len(doc)) for doc in corpus] == [
        *[("a", 1), ("b", 1), ("c", 1)],
        *[("in~2", 3), ("=d", 1), ("b-1", 2), ("c", 1)],
    ]
    assert corpus[1].attrib == {"id": "b", "user": "y <z>"}
    assert corpus[5].attrib == {"id": "b-1"}
    kept = command("b.jsonl --format vertical --keep-field Größe --keep-field 2 --keep-field ID")
    assert kept.out.startswith(
        '<doc id="b-1" grosse="1.1" record_2="&quot;\ufffd&quot;" record_id="">'
    )
    sentences = parse_conllu(command(files).out)
    for element, s in zip(corpus.findall("doc/p/s"), sentences, strict=True):
        columns = zip(*(line.split("\t") for line in element.text.split("\n")[1:-1]), strict=True)
        form, _, upos, _, _, _, head, deprel, _ = map(list, columns)
        assert (form, upos, deprel, element.get("id")) == (s.forms, s.upos, s.deprels, s.sent_id)
        assert list(map(int, head)) == s.heads
    assert all(re.fullmatch("<[^<>]+>|[^<>]+", line) for line in written.splitlines())


def test_jsonl_gives_the_confidence_of_entities(command):
    text = "Zoë Smith left. She flew to Lisbon."
    Path("a.txt").write_text(f"Nothing.\n\n{normalize('NFD', text)}", encoding="utf-8")
    assert "confidence" not in command("a.txt -m en_core --format jsonl").out
    line = command("a.txt -m en_core --format jsonl --confidence").out.splitlines()[1]
    found = [e["entity_confidence"] for s in json.loads(line)["sentences"] for e in s["entities"]]
    expected = [span._.entity_confidence for span in spacy_distparse.load("en_core")(text).ents]
    assert len(found) == 2 and found == pytest.approx(expected, abs=1e-4)


def test_every_format_carries_entities(command):
    nlp = spacy.blank("en")
    patterns = [{"label": "GPE", "pattern": "New York"}, {"label": "PERSON", "pattern": "Ann"}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.to_disk("model")
    Path("a.txt").write_text("In New York Ann\n\nNobody")
    tags = ["O", "B-GPE", "I-GPE", "B-PERSON", "O"]
    conllu = command("a.txt -m model").out
    assert re.findall(r"NE=([^|\n]+)", conllu) == tags
    assert list(read_table(io.StringIO(command("a.txt -m model --format csv").out)).entity) == tags
    assert re.findall(r"\t(\S+)\n", command("a.txt -m model --format vertical").out) == tags
    records = map(json.loads, command("a.txt -m model --format jsonl").out.splitlines())
    first, second = (record["sentences"][0] for record in records)
    assert [word["entity"] for word in first["words"] + second["words"]] == tags
    assert (first["entities"], second["entities"]) == (
        [
            {"first": 2, "last": 3, "label": "GPE", "start": 3, "end": 11},
            {"first": 4, "last": 4, "label": "PERSON", "start": 12, "end": 15},
        ],
        [],
    )
    # As with other tags, those that CoNLL-U input has are kept.
    Path("b.conllu").write_text(conllu.replace("GPE", "ORG").replace("NE=O\n\n", "_\n\n"))
    kept = [tag.replace("GPE", "ORG") for tag in tags]
    assert re.findall(r"NE=([^|\n]+)", command("b.conllu -m model").out) == kept
    assert (
        list(read_table(io.StringIO(command("b.conllu -m model --format csv").out)).entity) == kept
    )


@pytest.mark.parametrize("suffix", ["conllu", "jsonl", "tsv", "csv", "parquet", "vrt"])
def test_shards_are_resumed_and_join_to_the_whole(command, suffix, monkeypatch):
    monkeypatch.setattr(sinks, "_ROW_GROUP_BYTES", 1)
    write_inputs()
    Path("bad.csv").write_text("text\na,b\nFine.")
    output_format = {"tsv": "table", "vrt": "vertical"}.get(suffix, suffix)
    options = f"in.parquet in.html bad.csv in.xml --on-error skip --format {output_format}"
    command(f"{options} -o whole")
    command(f"{options} --output-dir out --shard-size 100")
    shards = sorted(Path("out").glob(f"*.{suffix}"))
    shards[2].unlink()
    printed = command(f"{options} --output-dir out --shard-size 100").err
    assert f"{len(shards) - 1} shard(s)" in printed and "Skipped bad-1: " in printed
    if suffix == "parquet":
        assert pd.read_parquet("out").equals(pd.read_parquet("whole"))
    else:
        parts = [shard.read_bytes() for shard in shards]
        header = parts[0].splitlines(True)[0] if suffix in ("csv", "tsv") else b""
        rows = b"".join(part.removeprefix(header) for part in parts)
        assert header + rows == Path("whole").read_bytes()


def test_workers_write_the_same_parquet(command):
    write_inputs()
    options = "in.csv in.markdown --keep-field user --format parquet --shard-size 100 --output-dir"
    command(f"{options} one")
    command(f"{options} two --workers 2")
    assert pd.read_parquet("one").equals(pd.read_parquet("two"))


def test_a_table_of_nothing_has_its_columns(command):
    Path("a.csv").write_text("text\n")
    command("a.csv -o words.csv")
    command("a.csv -o words.parquet")
    assert list(pd.read_csv("words.csv")) == list(pd.read_parquet("words.parquet")) != []


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_an_output_is_what_its_name_says(command, suffix, module):
    write_inputs()
    command(f"in.txt -o out.json.{suffix}")
    records = json.loads(module.decompress(Path(f"out.json.{suffix}").read_bytes()))
    assert records == list(map(json.loads, command("in.txt --format jsonl").out.splitlines()))
    command(f"in.txt -o out.tsv.{suffix}")
    assert list(read_table(f"out.tsv.{suffix}", sep="\t").form[:3]) == PROSE[0].split()


@pytest.mark.parametrize(
    "name", ["a.zip", "a.html", "a.xml.gz", "a.md", "a.conllu.zst", "a.tar.gz"]
)
def test_a_name_that_cannot_be_honoured_is_refused(command, name):
    Path("in.txt").write_text("Go.")
    assert "cannot write" in command(f"in.txt -o {name}", 1).err and not Path(name).exists()


def test_a_field_called_sentences_is_kept(command):
    Path("a.jsonl").write_text('{"text": "Go.", "sentences": 1, "record_sentences": 2}')
    record = json.loads(command("a.jsonl --format jsonl").out)
    assert (record["record_record_sentences"], record["record_sentences"]) == (1, 2)
    assert record["sentences"][0]["text"] == "Go."


def test_the_fields_of_markup_reach_every_format(command):
    header = (
        "<teiHeader><fileDesc><titleStmt><title>Pier</title></titleStmt></fileDesc></teiHeader>"
    )
    Path("a.xml").write_text(f'<TEI>{header}<u who="#ann">Go</u><u who="#ben">No</u></TEI>')
    records = map(json.loads, command("a.xml --format jsonl").out.splitlines())
    assert [(r["title"], r["speaker"]) for r in records] == [("Pier", "ann"), ("Pier", "ben")]
    options = "a.xml --keep-field speaker --format"
    assert list(read_table(io.StringIO(command(f"{options} csv").out)).speaker) == ["ann", "ben"]
    assert re.findall('<p speaker="(.*)">', command(f"{options} vertical").out) == ["ann", "ben"]
    assert re.findall('# fields = {"speaker": "(.*)"}', command(f"{options} conllu").out) == [
        "ann",
        "ben",
    ]


@pytest.mark.parametrize("model", ["en_ud", "en_core"])
def test_decomposed_letters_give_the_same_words_and_their_own_offsets(command, model):
    text = "Zoë saw 한국 and क़ (ệ) at the café."
    for name, form in ("a.txt", "NFC"), ("b.txt", "NFD"):
        Path(name).write_text(written := normalize(form, text), encoding="utf-8")
    words = read_table(io.StringIO(command(f"b.txt -m {model} --format csv").out))
    assert list(words.form) == parse_conllu(command(f"a.txt -m {model}").out)[0].forms
    spans = zip(map(int, words.start), map(int, words.end), strict=True)
    assert [written[start:end] for start, end in spans] == [normalize("NFD", f) for f in words.form]


def test_no_vertical_line_is_too_long_for_the_workbench(command):
    Path("a.jsonl").write_text(
        json.dumps({"id": "é" * 70_000, "text": "a" * 70_000, "b": "&" * 70_000})
    )
    written = command("a.jsonl --format vertical --keep-field b").out
    document = ElementTree.fromstring(written)
    assert document.get("b").endswith("&…") and document.findtext("p/s").startswith("\naaa")
    assert max(len(value.encode()) for value in re.split('[\t\n"]', written)) < 4096


def test_a_folder_gives_every_known_kind_or_the_one_asked_for(command):
    Path("site").mkdir()
    for name in "a.txt", "b.html", "c.HTM", "d.css", "e.pdf":
        Path("site", name).write_text("<p>Go.</p>")
    printed = command("site")
    assert re.findall("newdoc id = (.*)", printed.out) == ["a", "b", "c"]
    assert "d.css" in printed.err and "pdftotext" in printed.err
    assert re.findall("newdoc id = (.*)", command("site --input html").out) == ["b", "c"]


@pytest.mark.parametrize(
    ("name", "opening", "message"),
    [
        ("a.pdf", b"%PDF-1.7\n", "a PDF.*pdftotext"),
        ("a.docx", b"PK\x03\x04", "a Word document.*pandoc"),
        ("a.xlsx", b"PK\x03\x04", "an Excel workbook.*CSV"),
        ("a.csv", b"\xd0\xcf\x11\xe0", "Excel.*CSV"),
        ("a.txt", b"\x1f\x8b\x08", "gzipped"),
        ("a.mp3", b"ID3\x04\0\0", "a binary file"),
    ],
)
def test_binary_files_are_refused_by_kind(command, name, opening, message):
    Path(name).write_bytes(opening)
    Path("b.txt").write_text("Go.")
    printed = command(f"b.txt {name}", 1)
    assert re.search(f"{name} is .*{message}", printed.err) and not printed.out
    assert "# text = Go." in command(f"{name} b.txt --on-error skip").out


@pytest.mark.parametrize(("suffix", "kind"), [("html", "html"), ("jsonl", "json")])
def test_markup_without_a_name_is_not_taken_for_text(command, suffix, kind):
    write_inputs()
    Path(f"in.{suffix}").rename("saved")
    assert f"Give --input {kind}," in command("saved", 1).err
    assert f"# text = {PROSE[0]}\n" in command(f"saved --input {kind}").out


def test_input_text_reads_any_file(command):
    Path("a.pdf").write_text("%PDF-1.7")
    assert "# text = %PDF-1.7" in command("a.pdf --input text").out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("in.txt --elements p", "needs XML"),
        ("in.txt --text-field body", "need JSON or a table"),
        ("in.txt --shard-size 9", "needs --output-dir"),
        ("in.txt --no-quotes", "need CSV or TSV"),
        ("in.csv --separator ab", "one character"),
        ("in.csv --keep-field user --format jsonl", "has every field"),
        (
            "in.csv --keep-field name --format table",
            "no column 'name' among ['id', 'text', 'user']",
        ),
        ("in.txt -o words.xlsx", "ends in .csv"),
    ],
)
def test_mistakes_get_a_message(command, options, message):
    write_inputs()
    printed = command(options, 1)
    assert message in printed.err and not printed.out


def test_a_kept_field_that_no_record_has_is_named(command):
    write_inputs()
    assert "No record has the field 'usr'" in command("in.jsonl -o a.csv --keep-field usr").err


def test_parquet_names_its_extra(command, monkeypatch):
    Path("a.txt").write_text("Go.")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "[parquet]" in command("a.txt -o words.parquet", 1).err
