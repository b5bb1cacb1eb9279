"""`distparse finetune`."""

from dataclasses import replace

import pytest
import spacy

import spacy_distparse
from spacy_distparse.cli.main import run
from spacy_distparse.treebank.conllu import read_conllu, write_conllu
from spacy_distparse.workflows.train.annotation import predict
from spacy_distparse.workflows.train.scores import score

TEXT = "The children didn't eat. Mice ran across the floor."


@pytest.fixture
def corrected(sample, tmp_path, monkeypatch):
    """Only the arcs of determiners are given, with a label that no model has."""
    monkeypatch.chdir(tmp_path)
    sentences = []
    for sentence in list(read_conllu(sample / "train.conllu"))[:30]:
        given = [label == "det" for label in sentence.deprels]
        blanks = {name: [] for name in ("lemmas", "upos", "xpos", "feats")}
        heads = [head if known else -1 for head, known in zip(sentence.heads, given, strict=True)]
        labels = ["det:own" if known else "_" for known in given]
        sentences.append(replace(sentence, heads=heads, deprels=labels, **blanks))
    write_conllu("corrected.conllu", sentences)
    return "corrected.conllu"


def columns(nlp):
    return [(t.text, t.lemma_, t.tag_, str(t.morph), t.head.i, t.is_sent_start) for t in nlp(TEXT)]


def test_partial_corrections_are_learned_and_the_rest_is_kept(corrected, sample, capsys):
    dev = sample / "dev.conllu"
    assert run(["finetune", corrected, "--output", "mine", "--dev", str(dev)]) == 0
    printed = capsys.readouterr()
    assert "New labels: det:own" in printed.err
    assert "Before   After" in printed.out and "general text" in printed.out
    start, mine = spacy_distparse.load(), spacy.load("mine")
    assert "det:own" in mine.get_pipe("fog_parser").labels
    assert columns(mine) == columns(start)
    parsers = [nlp.get_pipe("fog_parser") for nlp in (start, mine)]
    assert parsers[0].description.calibration == parsers[1].description.calibration
    assert parsers[1].engine.name.startswith("int8")
    gold = list(read_conllu(dev))
    before, after = (score(gold, predict(nlp, gold))["LAS"] for nlp in (start, mine))
    assert after > before - 2


def test_without_dev_and_with_the_users_text(corrected, sample, capsys):
    options = ["--replay", str(sample / "text.txt"), "--steps", "4", "--model", "en_core"]
    assert run(["finetune", corrected, "--output", "mine", *options]) == 0
    assert "held out of a trial run" in capsys.readouterr().out
    mine = spacy.load("mine")
    assert mine.pipe_names == ["tagger", "parser", "lemmatizer", "ner"]
    assert [entity.label_ for entity in mine("Anna Smith flew to Paris.").ents] == ["PERSON", "GPE"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "holds no sentences"), ("1\tHi\t_\t_\t_\t_\t_\t_\t_\t_\n\n", "has a head")],
)
def test_nothing_to_learn_leaves_nothing_behind(tmp_path, capsys, text, message):
    (tmp_path / "empty.conllu").write_text(text)
    assert run(["finetune", str(tmp_path / "empty.conllu"), "-o", str(tmp_path / "mine")]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "mine").exists()


def test_the_starting_model_is_never_replaced(corrected, capsys):
    assert run(["finetune", corrected, "--output", str(spacy_distparse.path())]) == 1
    assert "is the model to start from" in capsys.readouterr().err
