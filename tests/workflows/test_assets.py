import pytest

from spacy_distparse.cli.main import run

MD5_OF_ABC = "900150983cd24fb0d6963f7d28e17f72"  # RFC 1321, appendix A.5


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "project.yml").write_text(
        f"assets:\n- {{dest: pinned.conllu, checksum: {MD5_OF_ABC}}}\n- {{dest: loose.conllu}}\n"
    )


def test_a_matching_asset_passes(tmp_path):
    (tmp_path / "pinned.conllu").write_text("abc")
    assert run(["check-assets", "pinned.conllu"]) == 0


def test_own_files_need_no_assets(tmp_path):
    (tmp_path / "mine.conllu").write_text("anything")
    assert run(["check-assets", "mine.conllu"]) == 0


@pytest.mark.parametrize("spelling", ["pinned.conllu", "./pinned.conllu", "{}/pinned.conllu"])
def test_a_changed_asset_is_refused_however_it_is_spelled(tmp_path, capsys, spelling):
    (tmp_path / "pinned.conllu").write_text("404: Not Found")
    assert run(["check-assets", spelling.format(tmp_path)]) == 1
    assert f"not {MD5_OF_ABC}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("path", "message"),
    [("pinned.conllu", "spacy project assets"), ("typo", "Check the path"), (".", "is a folder")],
)
def test_a_missing_file_gets_its_remedy(capsys, path, message):
    assert run(["check-assets", path]) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("content", ["", "- a list", "assets: [", "assets: [{checksum: x}]"])
def test_a_damaged_project_file_is_named(tmp_path, capsys, content):
    (tmp_path / "project.yml").write_text(content)
    assert run(["check-assets", "mine.conllu"]) == 1
    assert "project.yml: not a readable" in capsys.readouterr().err
