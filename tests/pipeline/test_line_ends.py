import json

import pytest
import spacy

from spacy_distparse.cli.main import run
from spacy_distparse.errors import DistparseError

TEXT = "Tide tables\nThe harbour dries out when the tide is low in\nspring"


@pytest.fixture(scope="module")
def nlp(tiny_model, few_examples, fit):
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("fog_parser", config={"model": tiny_model})
    fit(nlp, few_examples(nlp), steps=1)
    parser.network.segmenter.output.bias.data -= 50  # It finds no boundary of its own.
    return nlp


def first_words(doc):
    return [sent[0].text for sent in doc.sents]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        (None, ["Tide", "The"]),
        ("layout", ["Tide", "The"]),
        ("space", ["Tide"]),
        ("boundary", ["Tide", "The", "spring"]),
    ],
)
def test_the_setting(nlp, monkeypatch, setting, expected):
    monkeypatch.setattr(nlp.get_pipe("fog_parser"), "line_ends", setting)
    docs = list(nlp.pipe(["Plain words", "", TEXT, "Last line\n\ufeff", TEXT]))
    assert first_words(docs[2]) == first_words(docs[4]) == expected


def test_a_preset_boundary_outranks_the_layout(nlp):
    doc = nlp.make_doc(TEXT)
    doc[3].is_sent_start = False
    assert first_words(nlp(doc)) == ["Tide"]


def test_an_unknown_setting_is_refused(nlp, monkeypatch):
    monkeypatch.setattr(nlp.get_pipe("fog_parser"), "line_ends", "keep")
    with pytest.raises(DistparseError, match="line_ends"):
        nlp(TEXT)


def test_a_released_pipeline_reads_a_line_end_as_a_space(repository):
    nlp = spacy.load(repository / "tests" / "fixtures" / "format1" / "ud")
    assert first_words(nlp(TEXT)) == first_words(nlp(TEXT.replace("\n", " ")))
    assert "The" not in first_words(nlp(TEXT))


@pytest.mark.parametrize(("options", "count"), [([], 2), (["--line-ends", "boundary"], 3)])
def test_the_command_passes_line_ends_on(nlp, tmp_path, options, count):
    nlp.to_disk(tmp_path / "model")
    (tmp_path / "in.txt").write_text(TEXT, "utf-8")
    files = [tmp_path / "in.txt", "--model", tmp_path / "model", "--output", tmp_path / "out"]
    assert run(["parse", *map(str, files), *options]) == 0
    assert (tmp_path / "out").read_text("utf-8").count("# text = ") == count


DOUBLE_SPACED = (
    "Tide tables\n\n  The harbour dries out when the tide is at its \n \nlowest in the spring.\n\n"
    "Boats lie on the sand."
)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [(None, ["Tide", "The", "Boats"]), ("boundary", ["Tide", "The", "lowest", "Boats"])],
)
def test_a_sentence_goes_on_over_a_blank_line(nlp, monkeypatch, setting, expected):
    monkeypatch.setattr(nlp.get_pipe("fog_parser"), "line_ends", setting)
    assert [*map(first_words, nlp.pipe([DOUBLE_SPACED] * 2))] == [expected] * 2


def test_a_doc_never_goes_on_from_the_one_before(nlp):
    text = "\u200b" * 50 + "\n\nlowest in the spring.\n\nBoats lie there."
    docs = [nlp.make_doc("Tide tables"), nlp.make_doc(text)]
    starts = nlp.get_pipe("fog_parser").backbone.pack(docs).words.paragraph_starts
    assert starts.nonzero()[0].tolist() == [0, 2, 7]


def test_the_command_goes_on_over_a_blank_line(nlp, tmp_path):
    nlp.to_disk(tmp_path / "model")
    (tmp_path / "in.txt").write_text(DOUBLE_SPACED, "utf-8")
    files = [tmp_path / "in.txt", "--model", tmp_path / "model", "--output", tmp_path / "out.jsonl"]
    assert run(["parse", *map(str, files)]) == 0
    records = [*map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())]
    assert [len(record["sentences"]) for record in records] == [1, 1, 1]
    assert records[1]["text"].startswith("The") and records[1]["text"].endswith("spring.")
    assert all(DOUBLE_SPACED[each["offset"] :].startswith(each["text"]) for each in records)
