"""The bundled UD model on ordinary English."""

import json

import pytest

import spacy_distparse


@pytest.fixture(scope="module")
def nlp():
    return spacy_distparse.load()


def test_words_sentences_and_lemmas(nlp):
    doc = nlp("Daniel smiled and shook his head. The company's lawyer cited Roe v. Wade.")
    assert [len(sent) for sent in doc.sents] == [7, 9]
    lemmas = "Daniel smile and shake his head . the company 's lawyer cite Roe v. Wade ."
    assert [token.lemma_ for token in doc] == lemmas.split()


def test_a_common_lemma_beats_one_that_nobody_uses(nlp):
    doc = nlp("They gaped at the lenses, counted calories, hid their biases and kept swinging.")
    lemmas = "they gape at the lens , count calorie , hide their bias and keep swing ."
    assert [token.lemma_ for token in doc] == lemmas.split()


def test_a_curly_apostrophe_gives_the_lemma_of_a_straight_one(nlp):
    text = "He'd gone, so I'd say that she's sure they'll ask O'Brien."
    straight, curly = ([t.lemma_ for t in nlp(each)] for each in (text, text.replace("'", "’")))
    assert curly == [*straight[:-2], "O’Brien", "."]
    assert curly[:2] == ["he", "have"]


def is_right(doc, case):
    found = {
        "sentences": [sent.text.split() for sent in doc.sents],
        "words": [token.text for token in doc if not token.is_space],
        "lemmas": {t.text: t.lemma_ for t in doc if t.text in case.get("lemmas", ())},
    }
    if "sentences" in case:
        case = case | {"sentences": [text.split() for text in case["sentences"]]}
    return all(found[kind] == case[kind] for kind in found.keys() & case.keys())


def test_english_cases(nlp, shared_data):
    lines = (shared_data / "english-cases.jsonl").read_text("utf-8").splitlines()
    assert sum(is_right(nlp(case["text"]), case) for case in map(json.loads, lines)) >= 84
