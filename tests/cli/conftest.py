from functools import cache

import pytest

import spacy_distparse
from spacy_distparse.cli.main import run

load_once = cache(spacy_distparse.load)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `distparse parse` in an empty folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(spacy_distparse, "load", load_once)

    def parse(arguments, code=0):
        actual = run(["parse", *arguments.split()])
        printed = capsys.readouterr()
        assert actual == code, printed.err
        return printed

    return parse
