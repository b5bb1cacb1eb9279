"""The bundled parser on the 8-bit path, through spaCy."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc
from spacy.training import Example

from spacy_distparse.pipeline.doc_io.conllu.docs import sentences_to_doc
from spacy_distparse.pipeline.doc_io.extensions.confidence import arc_confidences, read_confidence
from spacy_distparse.treebank.conllu import read_conllu

COLUMNS = ["HEAD", "DEP", "POS", "TAG", "MORPH", "LEMMA", "SENT_START"]


@pytest.fixture(scope="module")
def sentences(sample):
    return list(read_conllu(sample / "train.conllu"))


@pytest.fixture(scope="module")
def texts(sentences):
    return [" ".join(each.text for each in sentences[at : at + 3]) for at in range(0, 150, 3)]


@pytest.fixture(scope="module")
def nlp(sentences):
    """Columns with the sample's classes and random weights, whose choices are easily upset."""
    torch.manual_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("fog_parser")
    gold = sentences_to_doc(nlp.vocab, sentences[:60])
    example = Example(Doc(nlp.vocab, [token.text for token in gold]), gold)
    for name in ("fog_tagger", "fog_morphologizer", "fog_lemmatizer"):
        nlp.add_pipe(name).initialize(lambda: [example], nlp=nlp)
    return nlp


def results(doc):
    return doc.to_array(COLUMNS).tolist(), read_confidence(doc).table().tolist()


def test_a_doc_is_the_same_alone_in_a_batch_and_among_threads(nlp, texts):
    assert nlp.get_pipe("fog_parser").engine.name.startswith("int8")
    together = list(map(results, nlp.pipe(texts)))
    assert list(map(results, nlp.pipe(texts[::-1], batch_size=7)))[::-1] == together
    with ThreadPoolExecutor(3) as pool:
        assert list(map(results, pool.map(nlp, texts))) == together


def test_the_trained_model_parses_as_it_does_in_float32(nlp, texts):
    plain = spacy.blank("en")
    assert plain.add_pipe("fog_parser", config={"fast": False}).engine.name == "torch"
    ours, theirs = (
        np.array([(t.head.i, t.dep % 997, t._.arc_confidence) for d in each.pipe(texts) for t in d])
        for each in (nlp, plain)
    )
    same = (ours[:, :2] == theirs[:, :2]).all(axis=1)
    assert same.mean() > 0.975
    assert np.abs(ours[same, 2] - theirs[same, 2]).mean() < 0.01


def test_caches_outlive_a_memory_zone(nlp):
    def strings(doc):
        return [(t.head.i, t.dep_, t.tag_, str(t.morph), t.lemma_) for t in doc]

    text = "The Glorbs were snarfling their quibbets."
    with nlp.memory_zone():
        first = strings(nlp(text))
    assert "snarfling" not in nlp.vocab.strings
    with nlp.memory_zone():
        assert strings(nlp(text)) == first
    assert strings(nlp(text)) == first


def test_labels_survive_reloading_a_vocabulary_that_lacks_them(texts):
    nlp = spacy.blank("en")
    nlp.add_pipe("fog_parser")
    empty = nlp.vocab.to_bytes()
    expected = [token.dep_ for token in nlp(texts[0])]
    nlp.vocab.from_bytes(empty)
    assert [token.dep_ for token in nlp(texts[0])] == expected


def test_a_used_pipeline_can_be_pickled(nlp, texts):
    expected = results(nlp(texts[0]))
    assert results(pickle.loads(pickle.dumps(nlp))(texts[0])) == expected


def test_lemmas_follow_the_lexicon_and_then_the_best_rule_that_fits(nlp, texts):
    parser, lemmatizer = nlp.get_pipe("fog_parser"), nlp.get_pipe("fog_lemmatizer")
    doc = nlp(" ".join(texts[15:30]))
    scores = torch.tensor(lemmatizer.layer(parser.predict([doc]).parse.summaries))
    lexicon, rules = lemmatizer.network.description["lexicon"], lemmatizer.memory.rules
    sources = set()
    for token, ranked in zip(doc, scores.argsort(descending=True).tolist(), strict=True):
        if token.is_ascii and token.is_lower and token.is_alpha:
            listed = lexicon.get(f"{token.pos_} {token.text}")
            derived = [rules.apply(lemmatizer.labels[rule], token.text) for rule in ranked[:10]]
            assert token.lemma_ == next(filter(None, [listed, *derived]), token.text)
            sources.add("lexicon" if listed else "best rule" if derived[0] else "other rule")
    assert len(sources) == 3


def test_invisible_tokens_change_nothing_around_them(nlp):
    words = ["She", "reads", "old", "books", "."]
    plain = nlp(Doc(nlp.vocab, words))
    marked = nlp(Doc(nlp.vocab, ["\ufeff", *words[:2], "\u200b\u200b", *words[2:]]))
    assert [(t.head.text, t.dep_, t.tag_) for t in marked if t.is_ascii] == [
        (t.head.text, t.dep_, t.tag_) for t in plain
    ]
    assert [marked[0].dep_, marked[3].dep_] == ["dep", "dep"]
    assert nlp("\ufeff")[0].dep_ == "ROOT"


def test_confidence_arrays_drop_an_edited_arc(nlp):
    doc = nlp("She reads old books.")
    doc[2].dep_ = "nummod"
    head, arc = arc_confidences(doc, *doc.to_array(["ORTH", "HEAD", "DEP"]).T)
    assert np.isnan(head).tolist() == np.isnan(arc).tolist() == [False, False, True, False, False]
    assert (head[0], arc[0]) == (doc[0]._.head_confidence, doc[0]._.arc_confidence)


def test_the_tokenizers_cache_grows_unless_the_user_chose_its_size(nlp):
    assert nlp.tokenizer.max_cache_size == 200_000
    other = spacy.blank("en")
    other.tokenizer.max_cache_size = 500
    other.add_pipe("fog_parser")
    assert other.tokenizer.max_cache_size == 500


def test_new_words_parse_after_workers_were_spawned():
    """Spawning pickles the pipeline, and torch's pickler moves the weights that it sends."""
    program = """
import multiprocessing, spacy_distparse
multiprocessing.set_start_method("spawn")
nlp = spacy_distparse.load()
nlp("One sentence.")
list(nlp.pipe(["A second."], n_process=2))
text = "Quokkas nibbled unfamiliar shrubbery."
assert nlp(text).to_json() == spacy_distparse.load()(text).to_json()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
