"""`distparse pick-text`."""

import gzip

import pytest
import spacy

import spacy_distparse
from spacy_distparse.cli.main import run
from spacy_distparse.treebank.conllu import raw_paragraphs, read_conllu
from spacy_distparse.workflows.distil.hard_text import pick_hard_text

EASY = "The dog ate the food."
HARD = "What he said modified in our view connotes change the states are challenging."


def pick(folder, lines, *options, model="en_core", output="hard.txt.gz"):
    (folder / "text.txt").write_text("\n".join(lines), "utf-8")
    command = ["pick-text", folder / "text.txt", "--model", model, "--output", folder / output]
    return run([*map(str, [*command, *options])])


def picked(folder):
    return gzip.decompress((folder / "hard.txt.gz").read_bytes()).decode().splitlines()


def test_the_hardest_sentences_come_first_and_once(tmp_path):
    lines = [f"{EASY} {HARD}", "12 | 3.5 | of | 7 % | ( 9 )", HARD]
    assert pick(tmp_path, lines, "--words", 5) == 0
    assert picked(tmp_path) == [HARD]
    assert pick(tmp_path, lines, "--words", 1000) == 0
    assert picked(tmp_path) == [f"{HARD} {EASY}"]


def test_a_sentence_without_a_mark_ends_its_line(tmp_path):
    assert pick(tmp_path, [EASY, HARD[:-1]], "--words", 1000) == 0
    assert picked(tmp_path) == [HARD[:-1], EASY]


def test_labels_choose_whose_doubts_count(sample, tmp_path):
    paragraphs = raw_paragraphs(read_conllu(sample / "train.conllu"))
    (tmp_path / "text.txt").write_text("\n".join(paragraphs), "utf-8")
    nlp = spacy_distparse.load("en_core")

    def doubt(label, labels):
        lines = pick_hard_text(tmp_path / "text.txt", "en_core", 150, labels=labels)
        assert 150 <= len(" ".join(lines).split()) < 200
        tokens = [token for doc in nlp.pipe(lines) for token in doc if token.dep_ == label]
        return sum(1 - token._.arc_confidence for token in tokens)

    assert doubt("prep", ["prep"]) > doubt("prep", ["nsubj"])


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ([EASY], ["--labels", "nsubj, obj"], "has no label obj."),
        (["", "1 2 3"], [], "no sentences to pick from"),
    ],
)
def test_bad_input_is_named_and_leaves_no_file(tmp_path, capsys, lines, options, message):
    assert pick(tmp_path, lines, "--words", 5, *options) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["text.txt"]


def test_the_text_is_not_overwritten_and_a_model_needs_confidence(tmp_path, capsys):
    assert pick(tmp_path, [EASY], "--words", 5, output="text.txt") == 1
    assert (tmp_path / "text.txt").read_text() == EASY
    spacy.blank("en").to_disk(tmp_path / "blank")
    assert pick(tmp_path, [EASY], "--words", 5, model=tmp_path / "blank") == 1
    assert "gives no confidence" in capsys.readouterr().err


@pytest.mark.parametrize("model", ["en_core", "en_ud"])
def test_short_text_is_questions_commands_and_headlines_made_from_clauses(tmp_path, model):
    lines = [
        "It rained all day. Where is the key? Close that window.",
        "The new mayor opened a bridge in Leeds, and everybody cheered.",
        "That shop opens early, as you know.",
    ]
    assert pick(tmp_path, lines, "--words", 1000, "--short", model=model) == 0
    *sentences, headline = picked(tmp_path)
    assert sorted(sentences) == ["Close that window.", "Where is the key?"]
    assert headline.lower() == "new mayor opens bridge in leeds"
