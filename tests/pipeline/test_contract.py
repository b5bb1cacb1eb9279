"""What every parsing component promises."""

import pickle

import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_distparse.errors import DistparseError

TEXTS = ["Dogs bark at the old mail van", "", "Why ?", " ", "She said that it was far too late ."]


def build(factory, tiny_model):
    nlp = spacy.blank("xx")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe(factory, "parser", config={"model": tiny_model} if factory == "fog_parser" else {})
    return nlp


@pytest.fixture(scope="module", params=["fog_parser", "stack_lstm_parser", "mbr_ensemble"])
def trained(request, tiny_model, few_examples, fit):
    member = build("fog_parser" if request.param == "mbr_ensemble" else request.param, tiny_model)
    fit(member, few_examples(member), steps=80)
    if request.param != "mbr_ensemble":
        return member
    nlp = build("mbr_ensemble", tiny_model)
    nlp.get_pipe("parser").add_member(member)
    return nlp


def trees(docs):
    return [[(token.head.i, token.dep_) for token in doc] for doc in docs]


def test_overfits_a_tiny_corpus(trained, few_examples):
    examples = few_examples(trained, given=["SENT_START"])
    found = trees(trained.pipe(example.predicted for example in examples))
    assert found == trees(example.reference for example in examples)


def test_same_alone_and_in_a_batch(trained):
    assert trees(trained.pipe(TEXTS)) == trees(map(trained, TEXTS))


def test_survives_disk(trained, tmp_path):
    trained.to_disk(tmp_path)
    assert trees(spacy.load(tmp_path).pipe(TEXTS)) == trees(trained.pipe(TEXTS))


def test_survives_bytes(trained):
    copy = spacy.util.load_model_from_config(trained.config).from_bytes(trained.to_bytes())
    assert trees(copy.pipe(TEXTS)) == trees(trained.pipe(TEXTS))


def test_survives_pickle(trained):
    assert trees(pickle.loads(pickle.dumps(trained)).pipe(TEXTS)) == trees(trained.pipe(TEXTS))


def test_can_be_sourced(trained):
    nlp = spacy.blank("xx")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("parser", source=trained)
    assert trees(nlp.pipe(TEXTS)) == trees(trained.pipe(TEXTS))


@pytest.mark.parametrize("factory", ["fog_parser", "stack_lstm_parser"])
def test_trains_beside_empty_and_partly_annotated_examples(factory, tiny_model, few_examples, fit):
    nlp = build(factory, tiny_model)
    whole = few_examples(nlp, 2, given=["SENT_START"])
    partial = Example.from_dict(
        Doc(nlp.vocab, words=["Red", "cars", "sell"]),
        {"heads": [1, None, None], "deps": ["amod", None, None]},
    )
    empty = Example(nlp.make_doc(""), nlp.make_doc(""))
    fit(nlp, [*whole, partial, empty], steps=60)
    assert trees(nlp.pipe(e.predicted for e in whole)) == trees(e.reference for e in whole)


@pytest.mark.parametrize("factory", ["fog_parser", "stack_lstm_parser"])
def test_untrained_says_how_to_train(factory, tiny_model):
    with pytest.raises(DistparseError, match="spacy train"):
        build(factory, tiny_model)("Dogs bark.")
