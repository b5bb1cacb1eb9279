"""A new entity label is learned on a copy of the encoder."""

import pickle

import pytest
import spacy
from spacy.training import Example

import spacy_distparse

TEXT = "Anna Smith saw a horse in Lisbon on Monday."
DATA = {
    "Anna fed the horse.": [(0, 4, "PERSON"), (13, 18, "ANIMAL")],
    "A horse crossed the road.": [(2, 7, "ANIMAL")],
}


def syntax(doc):
    return [(t.head.i, t.dep_, t.tag_, t.lemma_, t._.arc_confidence) for t in doc]


def entities(nlp):
    return [(span.text, span.label_) for span in nlp(TEXT).ents]


@pytest.mark.filterwarnings("error:The optimizer's warm-up")
def test_a_new_label_leaves_the_rest_alone_and_is_saved(tmp_path):
    nlp = spacy_distparse.load("en_core")
    before, optimizer = syntax(nlp(TEXT)), nlp.resume_training()
    examples = [Example.from_dict(nlp.make_doc(t), {"entities": DATA[t]}) for t in DATA]
    with nlp.select_pipes(enable="ner"):
        for _ in range(20):
            nlp.update(examples, sgd=optimizer)
    found = entities(nlp)
    assert {("Anna Smith", "PERSON"), ("horse", "ANIMAL"), ("Lisbon", "GPE")} <= set(found)
    assert syntax(nlp(TEXT)) == before
    nlp.to_disk(tmp_path)
    assert (tmp_path / "ner" / "encoder").is_dir()
    for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert entities(copy) == found
        assert syntax(copy(TEXT)) == before
