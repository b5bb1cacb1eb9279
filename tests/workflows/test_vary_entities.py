"""Labelled English, varied by substitution."""

import re
from pathlib import Path

import pytest

from spacy_distparse.cli.main import run
from spacy_distparse.treebank.conllu import read_conllu, write_conllu
from spacy_distparse.treebank.sentence import Sentence
from spacy_distparse.workflows.distil.variation.phrases import on_one_line, phrase, substitute
from spacy_distparse.workflows.train.annotation import entity_spans

NOUNS = """  The licence
01 18 n 02 person 0 individual 0 002 ~i 02 n 0000 ~i 03 n 0000 | a human being
02 18 n 01 Mary_Anning 0 000 | a collector
03 18 n 01 Mary_Shelley 0 000 | a writer
04 15 n 01 municipality 0 001 ~i 05 n 0000 | a town
05 15 n 01 Dijon 0 000 | a city
06 06 n 02 medicine 0 medication 0 001 ~ 07 n 0000 | a drug
07 06 n 02 fluoxetine 0 Prozac 0 000 | an antidepressant
"""


def visit():
    return Sentence(
        ["Old", "Bob", "Ray", "'s", "visit", "ended", "."],
        xpos=["JJ", "NNP", "NNP", "POS", "NN", "VBD", "."],
        heads=[3, 3, 5, 3, 6, 0, 6],
        deprels=["amod", "compound", "poss", "case", "nsubj", "root", "punct"],
        misc=["NE=O", "NE=B-PERSON", "NE=I-PERSON|SpaceAfter=No", *["NE=O"] * 4],
    )


def test_a_filler_takes_over_the_head_the_dependents_and_the_space():
    filler = phrase(["Ash", "&", "Oak", "Ltd"], [True, True, True, False], "ORG", is_name=True)
    varied = substitute(visit(), range(1, 3), filler)
    assert varied.text == "Old Ash & Oak Ltd's visit ended ."
    assert varied.heads == [5, 5, 5, 5, 7, 5, 8, 0, 8]
    assert varied.deprels[:6] == ["amod", "compound", "cc", "compound", "poss", "case"]
    assert entity_spans(varied) == {("ORG", 1, 4)}


def test_fields_on_one_line_make_one_tree():
    field = phrase(["Ann", "Lee"], [True, False], "PERSON", is_name=True)
    line = on_one_line(field, "/", field)
    assert (line.text, line.heads) == ("Ann Lee / Ann Lee", [2, 0, 2, 5, 2])


@pytest.fixture
def vary(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.noun").write_text(NOUNS, "utf-8")
    Path("text").mkdir()
    write_conllu(Path("text/a.conllu"), [visit()])
    command = "vary-entities text --wordnet . --words 1500 --output text/new/b.conllu --teacher"
    return lambda teacher: run([*command.split(), teacher])


def test_the_command_writes_the_same_trees_and_entities_again(vary):
    assert vary("en_core") == 0
    first = Path("text/new/b.conllu").read_bytes()
    sentences = list(read_conllu(Path("text/new/b.conllu"), check_trees=True))
    assert sum(map(len, sentences)) == pytest.approx(1500, abs=50)
    assert all(sentence.heads.count(0) == 1 for sentence in sentences)
    found = {
        ("".join(s.forms[a : b + 1]), kind) for s in sentences for kind, a, b in entity_spans(s)
    }
    assert {kind for text, kind in found if re.fullmatch(r"\d{4}-\d\d-\d\d", text)} == {"DATE"}
    assert {kind for text, kind in found if text in ("Prozac", "Fluoxetine")} == {"PRODUCT"}
    assert ("Dijon", "GPE") in found
    assert vary("en_core") == 0
    assert Path("text/new/b.conllu").read_bytes() == first


def test_a_teacher_with_other_labels_is_refused(vary, capsys):
    assert vary("en_ud") != 0
    assert "spaCy's labels" in capsys.readouterr().err
