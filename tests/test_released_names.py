"""Every module of a release still imports, with every public name that it defined."""

from importlib import import_module
from pathlib import Path

import pytest

LINES = (Path(__file__).parent / "fixtures" / "released_names.txt").read_text().splitlines()


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.split()[0])
def test_module_and_its_names(line):
    path, *names = line.split()
    module = import_module(f"spacy_distparse.{path}")
    assert [name for name in names if not hasattr(module, name)] == []
