import gzip
import json

import pytest

from spacy_distparse.treebank.sentence import Sentence
from spacy_distparse.words.lemmatization.lemmatizer import Lemmas
from spacy_distparse.workflows.multilingual.lemmas import (
    language_lemmatizer,
    neutral_lemmatizer,
    without_marks,
)
from spacy_distparse.workflows.multilingual.sources import LanguageData, Treebank


@pytest.mark.parametrize(
    ("form", "upos", "marked", "word"),
    [
        ("wetsontwerpen", "NOUN", "wet_ontwerp", "wetsontwerp"),
        ("Kinderbijslagregelingen", "NOUN", "kind_bijslag_regeling", "kinderbijslagregeling"),
        ("SPD-voorzitters", "NOUN", "SPD_voorzitter", "SPD-voorzitter"),
        ("hoofdsteden", "NOUN", "hoofd_stad", "hoofdstad"),
        ("aangeboden", "VERB", "aan_bieden", "aanbieden"),
        ("biedt", "VERB", "aan_bieden", "aanbieden"),
        ("@a_b", "X", "@a_b", "@a_b"),
        ("iets", "PRON", "_", "_"),
    ],
)
def test_a_compounds_lemma_is_spelled_as_the_word_is(form, upos, marked, word):
    sentence = Sentence([form], lemmas=[marked], upos=[upos])
    assert without_marks(sentence, "_").lemmas == [word]


def test_the_neutral_lemmatizer_only_lowers_what_is_no_name():
    lemmas = Lemmas(neutral_lemmatizer())
    asked = [("Domy", "NOUN"), ("Kraków", "PROPN"), ("były", "AUX"), ("XIV", "NUM"), ("?", "PUNCT")]
    assert [lemmas.look_up(*pair) for pair in asked] == ["domy", "Kraków", "były", "XIV", "?"]


def treebank(folder, rows):
    """One sentence, of (form, lemma, UPOS, relation) under its first word."""
    folder.mkdir()
    lines = [
        f"{number}\t{form}\t{lemma}\t{upos}\t_\t_\t{int(number > 1)}\t{label}\t_\t_\n"
        for number, (form, lemma, upos, label) in enumerate(rows, 1)
    ]
    (folder / "train.conllu.gz").write_bytes(gzip.compress(("".join(lines) + "\n").encode()))
    return Treebank(folder.name, folder)


def test_a_further_treebank_adds_words_but_not_its_conventions(tmp_path):
    first = [
        ("biedt", "aan_bieden", "VERB", "root"),
        ("aan", "aan", "ADP", "compound:prt"),
        ("mij", "mij", "PRON", "obj"),
    ]
    further = [
        ("ging", "gaan", "VERB", "root"),
        ("mij", "ik", "PRON", "obj"),
        ("hem", "hij", "PRON", "obj"),
    ]
    treebanks = [treebank(tmp_path / "first", first), treebank(tmp_path / "further", further)]
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"vocab": [["▁mij", -9.0]]}}))
    language = LanguageData("nl", treebanks, compound_mark="_")
    description = language_lemmatizer(language, tmp_path / "tokenizer.json")
    lemmas = Lemmas(description)
    asked = [("biedt", "VERB"), ("ging", "VERB"), ("mij", "PRON"), ("hem", "PRON")]
    assert [lemmas.look_up(*pair) for pair in asked] == ["bieden", "gaan", "mij", "hem"]
    assert description["particles"]
