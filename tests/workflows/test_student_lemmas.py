"""A student takes over a lemmatizer that has no layer."""

from collections import Counter

import spacy

from spacy_distparse.words.lemma_lists import WordList
from spacy_distparse.words.lemmatization.learning import learn_lemmas
from spacy_distparse.workflows.distil.student_lemmas import add_lemmatizer, teachers_lemmas

NOUNS = ["dog", "pen", "map", "cup", "hat", "bag", "lamp", "desk"]


def teacher(lang):
    rows = Counter((noun + "s", "NOUN", "Number=Plur", noun) for noun in NOUNS)
    rows.update((noun + "z", "NOUN", "Number=Sing", noun + "z") for noun in NOUNS)
    words = WordList()
    words.readings = [("geese", "NOUN", "Number=Plur", "goose")]
    nlp = spacy.blank(lang)
    add_lemmatizer(nlp, learn_lemmas(rows, words, {"width": 0, "parser": ""}))
    return nlp


def test_the_student_has_the_lists_forms_and_entries_for_common_words(tmp_path):
    lines = [f"1\t{form}\t_\tNOUN\t_\tNumber=Plur\t0\troot\t_\t_\n\n" for form in ("cats", "owls")]
    (shard := tmp_path / "shard.conllu").write_text(lines[0] * 2 + lines[1])
    description = teachers_lemmas(teacher("en"), [shard])
    assert description["lexicon"]["NOUN cats"] == "cat"
    assert "NOUN owls" not in description["lexicon"]

    student = spacy.load("en_ud", exclude=["fog_lemmatizer"])
    add_lemmatizer(student, description)
    student.to_disk(tmp_path / "student")
    doc = spacy.load(tmp_path / "student")("The cats chased the geese and the owls.")
    assert [token.lemma_ for token in doc if token.pos_ == "NOUN"] == ["cat", "goose", "owl"]


def test_a_student_gets_the_pronouns_that_news_lacks():
    assert teachers_lemmas(teacher("de"), [])["lexicon"]["PRON dir"] == "du"


def test_a_layer_and_the_lemmatizer_for_any_language_are_not_taken():
    assert teachers_lemmas(spacy.load("en_ud"), []) is None
    assert teachers_lemmas(teacher("xx"), []) is None
