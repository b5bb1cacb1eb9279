"""Finding models by name, as this package does and as spaCy does."""

import json
import os
import subprocess
import sys
from dataclasses import asdict

import pytest
import spacy
from spacy.util import load_config_from_str

import spacy_distparse
from spacy_distparse.catalogue import models
from spacy_distparse.cli.main import run
from spacy_distparse.errors import DistparseError
from spacy_distparse.workflows.project.index import index_of

# A program that imports only spaCy. `spacy validate` gets an empty table in place of its download.
SPACY_ALONE = """
import sys
from importlib.metadata import distributions
from unittest import mock
import spacy
from spacy.cli.validate import get_model_pkgs

assert "spacy_distparse" not in sys.modules
assert [e.label_ for e in spacy.load("en_core")("She flew to Paris.").ents] == ["GPE"]
assert spacy.load("sv_one").meta["name"] == "one"
assert spacy.info("en_ud")["name"] == "ud" and spacy.info("sv_two")["name"] == "two"
names = {"en_core", "en_ud", "sv_one", "sv_two"}
assert names <= set(spacy.util.get_installed_models())
answer = mock.Mock(status_code=200, json=lambda: {"spacy": {}})
with mock.patch("requests.get", return_value=answer):
    found, _ = get_model_pkgs(silent=True)
assert all(found[name]["compat"] and found[name]["version"] for name in names), found
assert not names & {each.name for each in distributions()}
assert not spacy.util.is_package("en_nothing")
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """One distribution that holds two of our models, and a pipeline that is not ours."""
    site = tmp_path_factory.mktemp("site")
    (site / "several").mkdir()
    (site / "several-1.0.dist-info").mkdir()
    spacy.blank("sv").to_disk(site / "sv_plain")
    (site / "sv_plain/__init__.py").touch()
    lines = ["[spacy_models]", "sv_plain = sv_plain"]
    for name in "one", "two":
        nlp = spacy.blank("sv")
        nlp.meta |= {"name": name, "performance": {"dep_las": 0.8125}}
        nlp.config["initialize"]["after_init"] = {"@callbacks": "distparse.Calibrate.v1"}
        nlp.to_disk(site / "several" / name)
        lines.append(f"sv_{name} = several.{name}")
    (site / "several-1.0.dist-info/entry_points.txt").write_text("\n".join(lines))
    (site / "several-1.0.dist-info/METADATA").write_text("Name: several\nVersion: 1.0\n")
    return site


def test_spacy_alone_takes_every_name(site, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(site)}
    command = [sys.executable, "-c", SPACY_ALONE]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_command_lists_ready_models_and_a_users_own(site, monkeypatch, capsys):
    monkeypatch.syspath_prepend(site)
    assert run(["models"]) == 0
    rows = {
        line.split()[0]: line.split()[1:] for line in capsys.readouterr().out.splitlines() if line
    }
    assert rows["sv_one"] == ["Swedish", "fast", "0.1", "yes", "81.2", "on", "its", "dev", "set"]
    assert rows["en_core"][:2] == ["English", "fast"] and rows["en_core"][3] == "yes"
    assert "sv_plain" not in rows
    assert rows["de_ud"][3:6] == ["pip", "install", "./packages/de"] or rows["de_ud"][3] == "yes"
    assert run(["models", "swedish"]) == 0
    listed = capsys.readouterr().out
    assert "sv_two" in listed and "en_core" not in listed
    assert run(["models", "yi"]) == 1


def test_an_untrained_parser_names_its_languages_accurate_model(monkeypatch):
    row = models._index()["en_ud_trf"] | {"lang": "lt", "module": "no"}
    monkeypatch.setitem(models._index(), "lt_ud_trf", row)
    nlp = spacy.blank("lt")
    nlp.add_pipe("fog_parser")
    with pytest.raises(
        DistparseError, match=r'source=spacy.load\("lt_ud_trf.*install ./packages/trf'
    ):
        nlp("Labas.")


def test_the_index_is_true_of_the_checkout(repository):
    remedy = "Run: python -m spacy_distparse.workflows.project.index"
    assert json.loads(models.INDEX.read_text("utf-8")) == index_of(repository), remedy


def test_a_model_is_chosen_by_language_labels_and_kind(monkeypatch):
    core = asdict(models.find_model("en_core"))
    assert (core.pop("name"), core["scheme"], core["kind"]) == ("en_core", "spacy", "fast")
    monkeypatch.setitem(models._index(), "en_core_trf", core | {"kind": "accurate", "module": "no"})
    assert models.ready_name("en", "spacy", "accurate") == "en_core_trf"
    assert [models.ready_name("en"), models.ready_name("en", "spacy")] == ["en_ud", "en_core"]
    assert models.ready_name("yi") is None


def test_a_folder_with_a_models_name_is_not_its_package(tmp_path, monkeypatch):
    spacy.blank("de").to_disk(tmp_path / "xx_saved")
    monkeypatch.syspath_prepend(tmp_path)
    assert models.package_folder("xx_saved") is None


def test_a_folder_with_a_models_name_is_loaded_only_if_it_is_a_pipeline(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "en_ud").mkdir()
    spacy.blank("de").to_disk("en_core")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "en_ud", raising=False)
    assert spacy.load("en_core").lang == "de"
    assert "fog_parser" in spacy.load("en_ud").pipe_names


def test_a_wrong_name_is_refused_with_the_right_ones():
    with pytest.raises(DistparseError, match="no ready model 'en_cor'.*en_core"):
        spacy_distparse.load("en_cor")
    with pytest.raises(DistparseError, match=r'spacy.load\("en_core"\)'):
        spacy.load("spacy_distparse")


def test_a_path_can_be_saved_as_a_source():
    config = spacy.blank("en").config
    config["components"]["ner"] = {"source": spacy_distparse.path("en_core")}
    saved = load_config_from_str(config.to_str())["components"]["ner"]["source"]
    assert saved == str(models.model_folder("en_core"))
