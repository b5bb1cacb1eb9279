from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data
from spacy.util import load_config, load_model_from_config

from spacy_distparse.errors import DistparseError
from spacy_distparse.workflows.project.configs import config_path

WHOLE = sorted(path.stem for path in (Path(__file__).parents[2] / "configs").glob("*.cfg"))
WHOLE.remove("multilingual")  # Its command brings the corpus, so `spacy train` cannot run it.


@pytest.mark.parametrize("name", ["fog", "fog.cfg"])
def test_finds_a_config_from_any_folder(name, repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert config_path(name).read_bytes() == (repository / "configs/fog.cfg").read_bytes()


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(DistparseError, match="Choose from: .*fog"):
        config_path("frog")


@pytest.mark.parametrize("name", WHOLE)
def test_spacy_debug_config_accepts_it(name, capsys):
    debug_config(config_path(name))
    assert "Config is valid" in capsys.readouterr().out


@pytest.mark.parametrize("name", WHOLE)
def test_spacy_debug_data_reads_its_corpora(name, sample, tmp_path, capsys, request):
    config = load_config(config_path(name))
    paths = {"train": sample / "train.conllu", "dev": sample / "dev.conllu"}
    if "labelled" in config["paths"]:
        paths["labelled"] = paths.pop("train")
    if config["paths"].get("transformer"):
        paths["transformer"] = request.getfixturevalue("tiny_encoder")
    if "StaticVectors" in config.to_str():
        source = spacy.blank("en")
        source.vocab.set_vector("the", np.ones(2, np.float32))
        source.to_disk(paths.setdefault("vectors", tmp_path))
    overrides = {f"paths.{key}": str(path) for key, path in paths.items()}
    if "epoch_words" in config["corpora"]["train"]:
        overrides["corpora.train.epoch_words"] = 0
    # spaCy wants more Examples than the sample has paragraphs.
    if "Passage" in config["corpora"]["train"]["@readers"]:
        (tmp_path / "more.conllu").write_bytes(5 * paths["labelled"].read_bytes())
        overrides["paths.labelled"] = str(tmp_path / "more.conllu")
        overrides["components.fog_parser.model.encoder.layers"] = 0  # The tiny encoder has two.
    else:
        overrides["corpora.train.unit"] = "sentence"
    debug_data(config_path(name), config_overrides=overrides, silent=False)
    assert "checks passed" in capsys.readouterr().out


def test_a_config_without_the_learned_tokenizer_takes_the_languages_own():
    config = load_config(config_path("fog"), overrides={"nlp.lang": "zh"})
    nlp = load_model_from_config(config, auto_fill=True)
    assert [token.text for token in nlp.make_doc("你好")] == ["你", "好"]
