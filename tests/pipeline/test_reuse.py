"""A trained pipeline that is trained further, taken apart, or run in other processes."""

import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.training import Example

import spacy_distparse
from spacy_distparse.errors import DistparseError
from spacy_distparse.model.description import Calibration
from spacy_distparse.pipeline.training.optimizer import create_optimizer

TINY = Path(__file__).parent.parent / "fixtures" / "format1" / "ud"
TEXT = "The children can't eat."

IN_PROCESSES = """
import multiprocessing, sys, spacy, torch

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    torch.set_num_threads(2)
    nlp = spacy.blank("en")
    nlp.add_pipe("fog_parser", config={"fast": False})
    texts = [f"Room {n} is open, and nobody came to it. " * 30 for n in range(4)]
    def read(docs):
        return [[(t.head.i, t.dep_, round(t._.arc_confidence, 1)) for t in d[:11]] for d in docs]
    assert read(nlp.pipe(texts)) == read(nlp.pipe(texts, n_process=2, batch_size=2))
"""


def analysis(nlp):
    return [(token.text, token.head.i, token.dep_, token.tag_, token.lemma_) for token in nlp(TEXT)]


def only_trees(nlp, label="nsubj"):
    gold = {"heads": [1, 1], "deps": [label, "ROOT"]}
    return [Example.from_dict(nlp.make_doc("Dogs bark"), gold)]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_n_process(method, tmp_path):
    (tmp_path / "run.py").write_text(IN_PROCESSES)
    subprocess.run([sys.executable, tmp_path / "run.py", method], check=True, timeout=300)


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_forked_child_keeps_its_threads_unless_this_package_has_run_torch():
    program = """
import os, spacy, spacy_distparse, torch
torch.set_num_threads(2)
spacy_distparse.load()("Only the int8 path runs.")
if not os.fork():
    os._exit(torch.get_num_threads())
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"2"


@pytest.mark.filterwarnings("ignore:The optimizer")
def test_changes_between_calls_take_effect():
    def shares(nlp):
        return [token._.arc_confidence for token in nlp(TEXT)]

    nlp, fresh = spacy.load(TINY), spacy.load(TINY)
    before, parser = shares(nlp), nlp.get_pipe("fog_parser")
    parser.confidence = False
    assert set(shares(nlp)) == {None}
    parser.confidence = True
    for each in nlp, fresh:
        each.get_pipe("fog_parser").description.calibration = Calibration([3.0, 3.0])
    assert shares(nlp) == shares(fresh) != before
    tagger, other = nlp.get_pipe("fog_tagger"), fresh.get_pipe("fog_tagger")
    other.description["classes"] = [f"{name}!" for name in other.classes]
    other.shim.weights_changed()
    tagger.model = other.model
    assert all(token.tag_.endswith("!") for token in nlp(TEXT))


def test_updates_learn_labels_and_tags_that_are_new(tmp_path):
    nlp = spacy.load(TINY, exclude=["arc_filter"])
    before, parser = analysis(nlp), nlp.get_pipe("fog_parser")
    assert (parser.add_label("unused"), parser.add_label("unused")) == (1, 0)
    assert analysis(nlp) == before
    gold = {"heads": [1, 1], "deps": ["novel", "ROOT"], "tags": ["NEW", "VBP"]}
    gold |= {"pos": ["SYM", "VERB"], "morphs": ["New=Yes", ""]}
    examples = [Example.from_dict(nlp.make_doc("Dogs bark"), gold)]
    optimizer = create_optimizer(0.02)
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(tmp_path)
    dogs = spacy.load(tmp_path)("Dogs bark")[0]
    assert (dogs.dep_, dogs.tag_, dogs.pos_, str(dogs.morph)) == ("novel", "NEW", "SYM", "New=Yes")


def test_initialising_for_another_component_keeps_everything():
    nlp = spacy_distparse.load()
    nlp.config["initialize"]["components"] = {"fog_parser": {"start_from": str(TINY)}}
    before = analysis(nlp)
    nlp.add_pipe("ner")
    entity = Example.from_dict(nlp.make_doc("Anna left"), {"entities": [(0, 4, "PERSON")]})
    nlp.initialize(lambda: [entity])
    assert analysis(nlp) == before


def test_a_column_that_new_data_lacks_is_left_unset():
    nlp = spacy.load(TINY, exclude=["arc_filter"])
    nlp.initialize(lambda: only_trees(nlp))
    assert {(tag, lemma) for *_, tag, lemma in analysis(nlp)} == {("", "")}


def test_a_column_refuses_another_parsers_encoder(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("fog_parser")
    nlp.add_pipe("fog_tagger", source=spacy.load(TINY))
    nlp.to_disk(tmp_path)
    with pytest.raises(DistparseError, match="another fog_parser"):
        spacy.load(tmp_path)(TEXT)


def test_a_renamed_parser_loads(tmp_path):
    nlp = spacy.load(TINY)
    nlp.rename_pipe("fog_parser", "parser")
    nlp.to_disk(tmp_path)
    assert analysis(spacy.load(tmp_path)) == analysis(nlp)
