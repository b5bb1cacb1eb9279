import pytest

from spacy_distparse.errors import DistparseError
from spacy_distparse.workflows.project.configs import config_path


@pytest.mark.parametrize("name", ["fog", "fog.cfg"])
def test_finds_a_config_from_any_folder(name, repository, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert config_path(name).read_bytes() == (repository / "configs/fog.cfg").read_bytes()


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(DistparseError, match="Choose from: .*fog"):
        config_path("frog")
