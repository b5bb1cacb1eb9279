"""project.yml, as spaCy reads it."""

import shutil

import pytest
from weasel.cli.run import project_run
from weasel.util import load_project_config, split_command

from spacy_distparse.cli.main import run

OWN_FILES = {f"vars.{split}": f"my données/{split}.conllu" for split in ("train", "dev", "test")}


@pytest.fixture
def project(tmp_path, repository, sample):
    shutil.copy(repository / "project.yml", tmp_path)
    shutil.copytree(sample, tmp_path / "my données")
    return tmp_path


def test_no_two_paths_are_fused_by_interpolation(project):
    for command in load_project_config(project)["commands"]:
        for path in command.get("deps", []) + command.get("outputs", []):
            assert ", " not in path, command["name"]


def test_own_files_replace_every_use_of_the_assets(project):
    commands = load_project_config(project, overrides=OWN_FILES)["commands"]
    assert "assets/en_ewt" not in str(commands)


def test_every_script_calls_a_command_that_exists(project, capsys):
    commands = load_project_config(project)["commands"]
    scripts = [split_command(line) for command in commands for line in command["script"]]
    ours = [words[3:] for words in scripts if words[:3] == ["python", "-m", "spacy_distparse"]]
    assert ours
    for arguments in ours:
        # Click reads every option before it prints the help, so an unknown one fails.
        assert run([*arguments, "--help"]) == 0, (arguments, capsys.readouterr().err)


def test_a_missing_download_stops_the_workflow_at_once(project, capfd):
    with pytest.raises(SystemExit):
        project_run(project, "fog")
    assert "spacy project assets" in capfd.readouterr().err
    assert not (project / "output").exists()


def test_prepare_reruns_only_when_a_file_changes(project, capfd):
    project_run(project, "check-assets", overrides=OWN_FILES)
    project_run(project, "prepare", overrides=OWN_FILES)
    project_run(project, "prepare", overrides=OWN_FILES)
    assert capfd.readouterr().out.count("Also in train") == 1

    shutil.copy(project / "my données/test.conllu", project / "my données/dev.conllu")
    project_run(project, "prepare", overrides=OWN_FILES)
    data = project / "output/ewt/data"
    assert (data / "dev.conllu").read_bytes() == (data / "test.conllu").read_bytes()
