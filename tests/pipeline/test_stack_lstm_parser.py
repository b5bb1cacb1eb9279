import pickle

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

from spacy_distparse.errors import DistparseError

TREES = [
    (
        "A hearing is scheduled on the issue today .",
        [1, 3, 3, 3, 6, 6, 1, 3, 3],
        "det nsubj:pass aux:pass ROOT case det nmod obl punct",
        "DET NOUN AUX VERB ADP DET NOUN NOUN PUNCT",
    ),
    ("Dogs chase cats !", [1, 1, 1, 1], "nsubj ROOT obj punct", "NOUN VERB NOUN PUNCT"),
]
READS_TAGS = {"@architectures": "distparse.WordEmbedding.v1", "buckets": 100, "tag_width": 8}


def examples(nlp):
    result = []
    for text, heads, deps, pos in TREES:
        words, tags = text.split(), pos.split()
        gold = Doc(nlp.vocab, words, heads=heads, deps=deps.split(), pos=tags)
        result.append(Example(Doc(nlp.vocab, words, tags=tags), gold))
    return result


def arcs(doc):
    return [(token.head.i, token.dep_, token.pos_, token.tag_) for token in doc]


@pytest.fixture(scope="module")
def nlp():
    fix_random_seed(0)
    nlp = spacy.blank("xx")
    nlp.vocab.set_vector("Dogs", np.arange(4, dtype="f"))
    nlp.add_pipe("bilstm_tagger")
    nlp.add_pipe("stack_lstm_parser", config={"model": {"embedding": READS_TAGS}})
    nlp.initialize(lambda: examples(nlp))
    optimizer = Adam(0.005, use_averages=False)
    for _ in range(50):
        nlp.update(examples(nlp), sgd=optimizer)
    return nlp


@pytest.mark.parametrize(("text", "heads", "deps", "pos"), TREES)
def test_it_learns_its_corpus_crossing_arcs_included(nlp, text, heads, deps, pos):
    assert arcs(nlp(text)) == list(zip(heads, deps.split(), pos.split(), pos.split(), strict=True))


def test_round_trips(nlp, tmp_path):
    text = "Cats chase the issue. Dogs bark"
    nlp.to_disk(tmp_path)
    from_bytes = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in spacy.load(tmp_path), from_bytes, pickle.loads(pickle.dumps(nlp)):
        assert arcs(copy(text)) == arcs(nlp(text))


def test_a_batch_parses_as_its_docs_do_alone(nlp):
    texts = ["", "Dogs", " \n ", " Dogs  chase\ncats!\n\nA hearing", TREES[0][0]]
    assert [arcs(doc) for doc in nlp.pipe(texts)] == [arcs(nlp(text)) for text in texts]


def test_sentences_come_from_presets_and_then_punctuation(nlp):
    doc = nlp('He said "Go!" "Why?" she asked (twice.) Dogs\n\nCats')
    expected = ['He said "Go!"', '"Why?"', "she asked (twice.)", "Dogs", "Cats"]
    assert [sentence.text.strip() for sentence in doc.sents] == expected
    doc = Doc(nlp.vocab, ["Dogs", ".", "Cats", "chase"], sent_starts=[True, None, False, True])
    assert [sentence.text for sentence in nlp(doc).sents] == ["Dogs . Cats", "chase"]


def test_the_tagger_keeps_given_tags(nlp):
    doc = nlp(Doc(nlp.vocab, ["Dogs", "chase", "cats", "!"], tags=["X", "", "", ""]))
    assert [token.tag_ for token in doc] == ["X", "VERB", "NOUN", "PUNCT"]


def test_sentences_without_a_whole_tree_teach_nothing(nlp):
    parser = pickle.loads(pickle.dumps(nlp.get_pipe("stack_lstm_parser")))
    words = ["Dogs", "chase", "cats"]
    gold = Doc(nlp.vocab, words, heads=[1, 1, None], deps=["nsubj", "ROOT", None])
    partial = Example(Doc(nlp.vocab, words, tags=["NOUN"] * 3), gold)
    empty = Example(Doc(nlp.vocab), Doc(nlp.vocab))
    assert parser.update([partial, empty]) == {"stack_lstm_parser": 0}
    assert parser.update([partial, empty, *examples(nlp)])["stack_lstm_parser"] > 0


def test_missing_inputs_are_named(nlp):
    with pytest.raises(DistparseError, match="Put a tagger before"):
        nlp("Dogs bark", disable=["bilstm_tagger"])
    blank = spacy.blank("xx")
    for name in "stack_lstm_parser", "bilstm_tagger":
        component = blank.add_pipe(name)
        with pytest.raises(DistparseError, match="not trained"):
            component(blank.make_doc("Dogs bark"))
        with pytest.raises(DistparseError, match="to learn from"):
            component.initialize(lambda: [Example(blank.make_doc("a b"), blank.make_doc("a b"))])
