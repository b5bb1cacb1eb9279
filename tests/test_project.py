"""project.yml, as spaCy reads it."""

import shlex
import shutil

import pytest
from weasel.cli.run import project_run
from weasel.util import load_project_config, split_command

from spacy_distparse.cli.main import run, unquoted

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


def test_scripts_get_the_same_arguments_on_windows(project):
    for command in load_project_config(project, overrides=OWN_FILES)["commands"]:
        for line in command["script"]:
            words = shlex.split(line, posix=False)  # as Weasel splits there
            is_ours = words[2] == "spacy_distparse"
            assert (unquoted(words) if is_ours else words) == shlex.split(line)


def test_workflows_run_in_a_copied_project(tmp_path):
    folder = tmp_path / "new" / "project"
    assert run(["project", str(folder)]) == 0
    for command in load_project_config(folder)["commands"]:
        shipped = [path for path in command.get("deps", []) if path.startswith("configs")]
        assert all((folder / path).is_file() for path in shipped)
    files = {f"vars.{split}": f"assets/sample/{split}.conllu" for split in ("train", "dev", "test")}
    project_run(folder, "prepare", overrides=files)
    assert (folder / "output/ewt/data/train.conllu").is_file()


def test_a_copied_project_never_overwrites_edits(tmp_path, capsys):
    assert run(["project", str(tmp_path)]) == 0
    (tmp_path / "configs/fog.cfg").unlink()
    assert run(["project", str(tmp_path)]) == 0 and (tmp_path / "configs/fog.cfg").is_file()
    (tmp_path / "project.yml").write_text("mine")
    assert run(["project", str(tmp_path)]) == 1 and "project.yml" in capsys.readouterr().err
    assert (tmp_path / "project.yml").read_text() == "mine"
