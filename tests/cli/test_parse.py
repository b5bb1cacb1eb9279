import gzip
import io
import json
import os
import resource
import signal
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest
import spacy
from spacy.tokens import DocBin
from udtools import Validator

import spacy_distparse
from spacy_distparse.cli.main import run
from spacy_distparse.pipeline.doc_io.conllu.docs import sentences_to_doc
from spacy_distparse.pipeline.doc_io.multiwords import multiword_surfaces
from spacy_distparse.treebank.conllu import Sentence, parse_conllu, read_conllu, write_conllu
from spacy_distparse.workflows.corpus import parse_job

TEXT = "John can't see\nthe woman. She left.\n\n  Cafe\u0301s\tclose\xa0early. 😀 שלום\n"
COMMAND = [sys.executable, "-m", "spacy_distparse"]
load_once = cache(spacy_distparse.load)


@pytest.fixture
def parse(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that holds a.txt, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(spacy_distparse, "load", load_once)
    load_once().get_pipe("fog_parser").overwrite = True  # An earlier --keep-heads turned it off.
    (tmp_path / "a.txt").write_text(TEXT, encoding="utf-8")

    def command(arguments, code=0):
        actual = run(["parse", *arguments.split()])
        printed = capsys.readouterr()
        assert actual == code, printed.err
        return printed

    return command


def assert_valid(conllu):
    report = io.StringIO()
    state = Validator(lang="ud", level=2, output=report).validate_file_handle(io.StringIO(conllu))
    assert state.passed(), report.getvalue()


def test_text_gives_valid_conllu_with_the_pipelines_trees(parse):
    output = parse("a.txt a.txt").out
    assert_valid(output)
    sentences = parse_conllu(output)
    assert sentences[0].comments == [
        "# newdoc id = a",
        "# newpar",
        "# sent_id = a-1-s1",
        "# text = John can't see the woman.",
    ]
    doc = load_once()("John can't see the woman. She left.")
    assert [token.form for token in sentences[0].multiwords] == [*multiword_surfaces(doc).values()]
    assert sentences[0].heads == [0 if t.head == t else t.head.i + 1 for t in next(doc.sents)]
    assert " ".join(s.text for s in sentences[: len(sentences) // 2]) == (
        "John can't see the woman. She left. Cafés close early. 😀 שלום"
    )


def test_offsets_point_into_the_file_and_confidence_is_the_docs(parse):
    output = parse("a.txt --offsets --confidence").out
    assert_valid(output)
    rows = [line.split("\t") for line in output.splitlines() if line[:1].isdigit()]
    misc = [dict(entry.split("=") for entry in row[9].split("|")) for row in rows]
    spans = [slice(*map(int, m["TokenRange"].split(":"))) for m in misc if "TokenRange" in m]
    assert "".join(TEXT[span] for span in spans) == "".join(TEXT.split())
    john = load_once()(TEXT.split("\n\n")[0])[0]
    assert float(misc[0]["HeadConf"]) == pytest.approx(john._.head_confidence, abs=2e-4)
    assert float(misc[0]["ArcConf"]) == pytest.approx(john._.arc_confidence, abs=2e-4)


def test_awkward_text_gives_valid_conllu(parse, tmp_path):
    paragraphs = ["\u200b", "\u200b \ufeff", "a \u200b b", "x" * 100_001, "# _ |", "ha " * 600]
    (tmp_path / "b.txt").write_text("\n\n".join(paragraphs), encoding="utf-8")
    output = parse("b.txt --confidence").out
    assert_valid(output)
    written = "".join(sentence.text for sentence in parse_conllu(output))
    assert written.replace(" ", "") == "".join(paragraphs).replace(" ", "")


def test_lines_from_standard_input_are_one_sentence_each(parse, monkeypatch):
    lines = ["It rains. We stay in.", "and then"]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
    output = parse("--input lines").out
    assert_valid(output)
    assert [sentence.text for sentence in parse_conllu(output)] == lines


def test_conllu_keeps_what_is_filled_and_fills_what_is_blank(parse, sample):
    gold = list(read_conllu(sample / "dev.conllu"))
    stale = [replace(s, heads=[1] * len(s), deps=["0:root"] * len(s)) for s in gold]
    write_conllu("full.conllu", stale)
    write_conllu(
        "bare.conllu", [Sentence(s.forms, misc=s.misc, multiwords=s.multiwords) for s in gold]
    )
    full, bare = parse("full.conllu").out, parse("bare.conllu").out
    assert_valid(full + bare)
    for given, kept, filled in zip(gold, parse_conllu(full), parse_conllu(bare), strict=True):
        assert kept == replace(given, heads=kept.heads, deprels=kept.deprels, deps=[])
        assert (filled.forms, filled.text) == (given.forms, given.text)
        assert "_" not in filled.upos
    doc = load_once()(sentences_to_doc(load_once().vocab, gold[:1], annotations=["SENT_START"]))
    assert parse_conllu(bare)[0].lemmas == [token.lemma_ or "_" for token in doc]
    records = map(json.loads, parse("full.conllu --format jsonl").out.splitlines())
    assert [m for record in records for m in record["sentences"][0]["multiwords"]] == [
        {"first": m.first, "last": m.last, "form": m.form} for s in gold for m in s.multiwords
    ]


def test_old_confidences_and_empty_nodes_go(parse, tmp_path):
    (tmp_path / "b.conllu").write_text(
        "1\tGo\t_\t_\t_\t_\t_\t_\t1.1:obj\tArcConf=0.1|Gloss=go\n1.1\t_\t_\t_\t_\t_\t_\t_\t0:root\t_\n"
    )
    (sentence,) = parse_conllu(parse("b.conllu").out)
    assert (sentence.misc, sentence.deps, sentence.empty_nodes) == (["Gloss=go"], ["_"], [])


def test_keep_heads(parse):
    words = ["The", "dog", "chased", "a", "cat"]
    write_conllu("b.conllu", [Sentence(words, heads=[5, -1, -1, 5, -1], deprels=["amod", *"____"])])
    (sentence,) = parse_conllu(parse("b.conllu --keep-heads").out)
    assert (sentence.heads[0], sentence.deprels[0]) == (5, "amod")
    assert (sentence.heads[3], sentence.deprels[3]) == (5, "det")
    assert sentence.heads.count(0) == 1 and -1 not in sentence.heads
    write_conllu("b.conllu", [Sentence(words[:2], heads=[2, 1])])
    assert "b.conllu, line 1: the heads form a cycle" in parse("b.conllu --keep-heads", 1).err


def test_keep_heads_keeps_the_enhanced_graph(parse, tmp_path):
    rows = [
        "1 Go go VERB VB VerbForm=Inf 0 root 0:root _",
        "1.1 go go VERB VB _ _ _ 1:conj _",
        "2 home home ADV RB _ 1 advmod 1:advmod|1.1:advmod _",
    ]
    given = "# sent_id = a\n# text = Go home\n" + "\n".join(rows).replace(" ", "\t") + "\n\n"
    (tmp_path / "b.conllu").write_text(given)
    assert parse("b.conllu --keep-heads").out == given
    assert "\t1:advmod|1.1:advmod\t" in parse("b.conllu --keep-heads --format table").out


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Der Hund läuft schnell über die Straße und bellt.", "--model de_ud;"),
        ("Le chien court dans la rue et il aboie.", "French"),
        ("Собака бежит по улице.", "in another script"),
        ("Он сказал, что она уже была там, но мы не знали.", "Russian"),
        ("Han sa att hon inte var där, och det är sant.", "Swedish"),
        ("犬が通りを走っています。", "Japanese"),
        ("那只狗在街上跑得很快。", "Chinese"),
        ("Red wool socks, size ten. Los Angeles, La Paz, El Paso. Die casting.", None),
        ("Dogs bark.", None),
    ],
)
def test_text_in_another_language_gets_one_warning(parse, tmp_path, text, found):
    (tmp_path / "b.txt").write_text(f"{text}\n\n" * 3, encoding="utf-8")
    warnings = parse("b.txt --output-dir out --shard-size 20").err.splitlines()
    assert [found in line and "--model" in line for line in warnings] == [True] * bool(found)


def test_jsonl_in_every_format(parse, tmp_path):
    records = [{"key": 7, "body": TEXT, "tags": ["\ud800", None]}, {"key": 7, "body": " "}]
    records.append({"key": 7, "body": "Yes."})
    (tmp_path / "b.jsonl").write_text("\n".join(map(json.dumps, records)))
    options = "b.jsonl --text-field body --id-field key --confidence"
    conllu = parse(options).out
    assert_valid(conllu)
    assert "tags" not in conllu
    kept = parse(f"{options} --keep-field tags").out
    assert_valid(kept)
    assert kept.startswith('# newdoc id = 7\n# fields = {"tags": ["\\ud800", null]}\n')

    parse(f"{options} --output out.jsonl.gz")
    with gzip.open("out.jsonl.gz", "rt", encoding="utf-8") as file:
        results = list(map(json.loads, file))
    sentences = [result.pop("sentences") for result in results]
    assert results == records and sentences[1] == []
    words = [word for sentence in sentences[0] for word in sentence["words"]]
    assert "".join(TEXT[word["start"] : word["end"]] for word in words) == "".join(TEXT.split())
    assert [word["head"] for word in sentences[0][0]["words"]] == parse_conllu(conllu)[0].heads

    parse(f"{options} --output out.spacy")
    docs = list(DocBin().from_disk("out.spacy").get_docs(spacy.blank("en").vocab))
    assert [doc.text for doc in docs] == [record["body"] for record in records]
    assert docs[0][0]._.arc_confidence == pytest.approx(words[0]["arc_confidence"], abs=1e-4)
    assert json.loads(docs[0].user_data["record"]) == records[0]


def test_a_bad_document_stops_the_run_or_is_skipped(parse, tmp_path):
    (tmp_path / "b.txt").write_bytes(b"word " * 200_001 + b"\nFirst.\nCaf\xe9\nLast.\n")
    (tmp_path / "c.jsonl").write_text('{"id": "r1", "text": 3}')
    (tmp_path / "out").write_text("old")
    assert "b.txt, line 1: " in parse("b.txt --input lines --output out", 1).err
    assert (tmp_path / "out").read_text() == "old"
    printed = parse("b.txt --input lines --on-error skip")
    assert [sentence.text for sentence in parse_conllu(printed.out)] == ["First.", "Last."]
    assert printed.out.startswith("# newdoc id = b\n")
    assert "Skipped b-1: " in printed.err and "Skipped b-3: b.txt, line 3" in printed.err
    assert "Skipped r1: " in parse("c.jsonl --on-error skip").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.txt", "missing.txt: no such file"),
        ("a.txt --output a.txt", "both an input and the output"),
        ("a.txt --output .", "is a folder"),
        ("a.txt --keep-heads", "needs CoNLL-U"),
        ("a.txt --model nowhere --on-error skip", "neither the folder"),
        ("a.txt --model numpy", "cannot be loaded"),
        ("a.txt --device cuda:99", "finds no device"),
        ("a.txt --device gpu", "not a device"),
    ],
)
def test_mistakes_get_a_message(parse, arguments, message):
    printed = parse(arguments, 1)
    assert message in printed.err and not printed.out


@pytest.mark.parametrize(
    "arguments", [". --output a.txt", "link.txt --output a.txt", "--output a.txt"]
)
def test_an_input_is_never_replaced(parse, tmp_path, monkeypatch, arguments):
    (tmp_path / "link.txt").hardlink_to(tmp_path / "a.txt")
    with (tmp_path / "a.txt").open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert "both an input and the output" in parse(arguments, 1).err
    assert (tmp_path / "a.txt").read_text(encoding="utf-8") == TEXT


def test_any_pipeline_can_be_exported(parse):
    nlp = spacy.blank("xx")
    nlp.add_pipe("sentencizer")
    nlp.to_disk("model")
    sentences = parse_conllu(parse("a.txt --model model").out)
    assert (sentences[1].forms, sentences[1].heads) == (["She", "left", "."], [-1] * 3)
    assert "no confidences" in parse("a.txt --model model --confidence", 1).err


def test_shards_resume_and_refuse_other_input(parse, tmp_path):
    (tmp_path / "b.txt").write_text("".join(f"Room {i} is open.\n\n" for i in range(12)))
    whole = parse("b.txt").out
    parse("b.txt --output-dir out --shard-size 100")
    shards = sorted((tmp_path / "out").glob("*.conllu"))
    assert len(shards) == 4 and "".join(shard.read_text() for shard in shards) == whole
    shards[1].rename(tmp_path / "out" / f".partial-0-{shards[1].name}")
    untouched = shards[0].stat().st_ino
    assert "3 shard(s)" in parse("b.txt --output-dir out --shard-size 100").err
    assert sorted((tmp_path / "out").glob("*.conllu")) == shards
    assert "".join(shard.read_text() for shard in shards) == whole
    assert shards[0].stat().st_ino == untouched
    for other in "a.txt", "b.txt --confidence", "b.txt --format jsonl":
        assert "other input" in parse(f"{other} --output-dir out --shard-size 100", 1).err


def test_workers_and_reloading_change_nothing(parse, tmp_path, sample, monkeypatch):
    options = f"{sample / 'text.txt'} --shard-size 300 --output-dir"
    parse(f"{options} two --workers 2")
    loads = []
    monkeypatch.setattr(parse_job, "MAX_NEW_WORDS", -1)
    monkeypatch.setattr(spacy_distparse, "load", lambda: loads.append(1) or load_once())
    monkeypatch.setattr(parse_job.gc, "collect", lambda: None)
    parse(f"{options} one")
    one, two = ({p.name: p.read_bytes() for p in (tmp_path / x).iterdir()} for x in ("one", "two"))
    assert one == two and len(loads) > 2


def test_a_full_disk_leaves_the_old_file(parse, tmp_path):
    (tmp_path / "out").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
    try:
        message = parse("a.txt --output out", 1).err
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert message == "Error: out: File too large.\n"
    assert {path.name for path in tmp_path.iterdir()} == {"a.txt", "out"}
    assert (tmp_path / "out").read_text() == "old"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_leaves_the_old_file(tmp_path, number):
    (tmp_path / "out").write_text("old")
    with subprocess.Popen(
        [*COMMAND, "parse", "--output", tmp_path / "out"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"\n" * 200_000)  # More than a pipe holds, so it is running by now.
        process.stdin.flush()
        assert len(list(tmp_path.iterdir())) == 2
        process.send_signal(number)
        assert (process.wait(), process.stderr.read()) == (128 + number, b"")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_closed_pipe_ends_quietly(sample):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "evaluate", sample / "dev.conllu", sample / "dev.conllu"]
    finished = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (finished.returncode, finished.stderr) == (0, b"")
