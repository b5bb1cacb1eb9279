from collections import Counter

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

import spacy_distparse
from spacy_distparse.errors import DistparseError
from spacy_distparse.pipeline.training.targets import Annotated
from spacy_distparse.words.lemma_lists import WordList
from spacy_distparse.words.lemmatization.learning import learn_lemmas
from spacy_distparse.workflows.multilingual.lemmas import save_lemmatizer
from spacy_distparse.workflows.train.adapt import Recipe, Tuner
from spacy_distparse.workflows.train.devices import network_shims


def test_typos_teach_nothing_and_the_saved_pipeline_needs_no_list(tmp_path):
    (tmp_path / "list.tsv").write_text("shook\tshake\tVERB\n")
    nlp = spacy.blank("en")
    nlp.add_pipe("fog_parser")
    words = ["Ann", "Lee", "saw", "tress"]
    gold = Doc(
        nlp.vocab,
        words,
        lemmas=["AnnLee", "Lee", "see", "tree"],
        pos=["PROPN", "X", "VERB", "NOUN"],
        morphs=["", "", "", "Number=Plur|Typo=Yes"],
        heads=[2, 0, 2, 2],
        deps=["nsubj", "goeswith", "ROOT", "obj"],
    )
    examples = [Example(Doc(nlp.vocab, words), gold) for _ in range(3)]
    word_list = spacy.registry.get("misc", "distparse.WordList.v1")(str(tmp_path / "list.tsv"))
    lemmatizer = nlp.add_pipe("fog_lemmatizer")
    lemmatizer.initialize(lambda: examples, nlp=nlp, word_list=word_list)
    assert lemmatizer.memory.description["lexicon"] == {"VERB saw": "see"}
    assert lemmatizer.gold_classes(Annotated.read(examples[:1])).tolist() == [-1, -1, 0, -1]
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "list.tsv").unlink()
    doc = spacy.load(tmp_path / "saved")("Ann shook a tress")
    assert [token.lemma_ for token in doc] == ["Ann", "shake", "a", "tress"]


@pytest.mark.parametrize(
    "damage",
    [
        {"known": "AAAA"},
        {"weights": {"-s": {"9" * 30: 1.0}}},
        {"ratings": "AAAA"},
        {"tags": {"NOUN": [10**6]}},
        {"ambiguous": {"NOUN a": [1]}},
    ],
)
def test_a_damaged_word_list_or_rating_is_named(damage):
    lemmatizer = spacy_distparse.load().get_pipe("fog_lemmatizer")
    if "weights" in damage:  # Version 0.1 has these in place of the ratings.
        del lemmatizer.description["ratings"]
    lemmatizer.description.update(damage)
    with pytest.raises(DistparseError, match="not a complete fog_lemmatizer"):
        lemmatizer.from_bytes(lemmatizer.to_bytes())


@pytest.fixture
def layerless(tmp_path):
    """en_ud, with a lemmatizer that was made without it."""
    rows = {
        ("saw", "VERB", "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin", "see"): 5,
        ("saw", "VERB", "VerbForm=Inf", "saw"): 5,
        ("gave", "VERB", "", "give"): 2,
    }
    start = {"width": 0, "parser": "", "particles": True}
    save_lemmatizer(learn_lemmas(Counter(rows), WordList(), start), tmp_path / "part")
    nlp = spacy_distparse.load()
    nlp.get_pipe("fog_lemmatizer").from_disk(tmp_path / "part")
    return nlp


def verb_lemmas(nlp, text):
    return [token.lemma_ for token in nlp(text) if token.pos_ == "VERB"]


def test_one_without_a_layer_reads_features_and_particles(layerless):
    doc = layerless.make_doc("She saw it. We will saw the log. He gave it up.")
    doc[6].set_morph("VerbForm=Inf")
    assert verb_lemmas(layerless, doc) == ["see", "saw", "upgive"]


def test_one_without_a_layer_is_saved_without_a_second_backbone(layerless, tmp_path):
    layerless.to_disk(tmp_path / "saved")
    assert not (tmp_path / "saved/fog_lemmatizer/encoder").exists()
    alone = spacy.load(tmp_path / "saved", exclude=["fog_parser"])
    assert alone("He gave it up.")[1].lemma_ == "upgive"


def test_one_without_a_layer_sits_out_updates_and_gets_one_when_trained_anew(layerless, tmp_path):
    gold = layerless("He gave it.")
    gold[1].lemma_ = "grant"
    examples = [Example(layerless.make_doc(gold.text), gold)]
    lemmatizer = layerless.get_pipe("fog_lemmatizer")
    assert lemmatizer.update(examples) == {"fog_lemmatizer": 0.0}
    assert verb_lemmas(layerless, gold.text) == ["give"]
    layerless.to_disk(tmp_path / "saved")
    lemmatizer.initialize(lambda: examples, nlp=layerless, start_from=str(tmp_path / "saved"))
    assert lemmatizer.has_layer
    assert verb_lemmas(layerless, gold.text) == ["grant"]


def test_one_without_a_layer_learns_a_correction_in_fine_tuning(layerless):
    (old,), (new,) = (spacy_distparse.doc_to_sentences(layerless("He gave it.")) for _ in range(2))
    new.lemmas[1] = "grant"
    Tuner(layerless).tune([new], [[(old, None)]], Recipe(steps=2, drills=0, replayed_words=4))
    assert verb_lemmas(layerless, "She gave it.") == ["grant"]
    assert layerless.get_pipe("fog_lemmatizer").shim not in network_shims(layerless)
