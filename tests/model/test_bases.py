"""A saved pipeline that takes most of its weights from another."""

import pickle
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import spacy

from spacy_distparse.errors import DistparseError
from spacy_distparse.model.bases import share_with_base
from spacy_distparse.model.saved import SavedModel
from spacy_distparse.model.weights import Weights
from spacy_distparse.pipeline.base import model_holder
from spacy_distparse.treebank.conllu import read_conllu
from spacy_distparse.workflows.project.wheel import build_wheel

TEXT = "The waitress apologised and brought us two free desserts."


def annotation(nlp):
    return [(t.head.i, t.dep_, t._.arc_confidence, str(t.morph), t.ent_type_) for t in nlp(TEXT)]


def size(folder):
    return sum(file.stat().st_size for file in folder.rglob("*"))


def changed(nlp, shift):
    """With another bias, and another name for a label."""
    shim = nlp.get_pipe("fog_parser").shim
    description, stored = shim.saved.description, dict(shim.saved.weights.stored)
    stored["embedding.norm.bias"] = stored["embedding.norm.bias"] + np.float16(shift)
    labels = [label.replace("iobj", "obl:arg") for label in description.vocabulary.labels]
    vocabulary = replace(description.vocabulary, labels=labels)
    shim.saved = SavedModel(replace(description, vocabulary=vocabulary), Weights(stored))
    return nlp


@pytest.fixture(scope="module")
def made(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    nlp = spacy.load(repository / "tests/fixtures/format2/ud", exclude=["arc_filter"])
    nlp.get_pipe("fog_parser").description.seen = "0" * 2000
    nlp.to_disk(folder / "xx_base")
    changed(nlp, 0.01).to_disk(folder / "whole")
    share_with_base(shutil.copytree(folder / "whole", folder / "own"), folder / "xx_base")
    return folder


@pytest.fixture
def package(made, tmp_path):
    return shutil.copytree(made, tmp_path / "package")


@pytest.fixture(scope="module")
def expected(made):
    whole = annotation(spacy.load(made / "whole"))
    assert whole != annotation(spacy.load(made / "xx_base"))
    return whole


def test_it_is_small_and_loads_as_the_whole_one(made, expected):
    assert size(made / "own/fog_parser") < size(made / "whole/fog_parser") / 8
    nlp = spacy.load(made / "own")
    assert annotation(nlp) == expected
    assert nlp.get_pipe("fog_parser").description.seen == "0" * 2000


def test_models_with_a_base_share_its_arrays_in_memory(made):
    one, other = (spacy.load(made / "own").get_pipe("fog_parser").shim.saved for _ in range(2))
    assert one.weights.stored["summary.weight"] is other.weights.stored["summary.weight"]


def test_a_head_finds_its_backbone_without_the_parser(made):
    doc = spacy.load(made / "own", exclude=["fog_parser"])(TEXT)
    assert [entity.text for entity in doc.ents] == ["two"]


def test_whatever_a_user_saves_stands_alone(package, expected, tmp_path):
    nlp, sourced = spacy.load(package / "own"), spacy.blank("xx")
    for name in nlp.pipe_names:
        sourced.add_pipe(name, source=nlp)
    sourced.to_disk(tmp_path / "sourced")
    nlp.to_disk(package / "own")
    pickled, data = pickle.dumps(nlp), nlp.to_bytes()
    shutil.rmtree(package / "xx_base")
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(data)
    loaded = map(spacy.load, (package / "own", tmp_path / "sourced"))
    for copy in pickle.loads(pickled), from_bytes, *loaded:
        assert annotation(copy) == expected


def test_its_wheel_stands_alone(made, expected, tmp_path):
    with zipfile.ZipFile(build_wheel(made / "own", tmp_path, name="own", version="1")) as wheel:
        wheel.extractall(tmp_path)
    assert annotation(spacy.load(tmp_path / "xx_own/xx_own-1")) == expected


def test_a_copy_finds_the_installed_base_and_refuses_another(
    package, expected, tmp_path, monkeypatch
):
    copy = shutil.copytree(package / "own", tmp_path / "copy")
    with pytest.raises(DistparseError, match="shares its weights with xx_base.*nlp.to_disk"):
        spacy.load(copy)
    monkeypatch.setattr(model_holder, "installed_folder", lambda name: package / name)
    assert annotation(spacy.load(copy)) == expected
    changed(spacy.load(package / "xx_base"), 0.5).to_disk(package / "xx_base")
    with pytest.raises(DistparseError, match="the right version"):
        spacy.load(copy)


def test_a_damaged_base_is_named(package):
    weights = package / "xx_base/fog_parser/model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1] + b"?")
    with pytest.raises(DistparseError, match="xx_base.fog_parser is not a complete"):
        spacy.load(package / "own")


def test_the_stored_format_opens(repository, tiny_accurate):
    folder = repository / "tests/fixtures/format3"
    gold = next(read_conllu(folder / "gold.conllu"))
    own, base = (spacy.load(folder / name)(gold.text) for name in ("with_base", "accurate"))
    assert [token.tag_ for token in own] == gold.xpos
    assert [token.dep_ for token in own] == [token.dep_.upper() for token in base]
