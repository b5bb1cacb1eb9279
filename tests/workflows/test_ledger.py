import json
import shutil

import pytest

from spacy_distparse.errors import DistparseError
from spacy_distparse.workflows.distil.label_text import label_text
from spacy_distparse.workflows.jobs.ledger import Ledger


def test_the_last_entry_counts(tmp_path):
    Ledger(tmp_path).record("a", {"size": 1, "model": "m"}, ["lost"])
    Ledger(tmp_path).record("a", {"size": 2, "model": "m"}, ["é"])
    ledger = Ledger(tmp_path)
    assert ledger.changes("a", {"size": 1, "model": "m"}) == ["size"]
    assert (ledger.notes("a"), ledger.changes("b", {"size": 1})) == (["é"], ["size"])


def test_a_training_job_of_version_1_is_known(tmp_path):
    (tmp_path / "result.json").write_text('{"fingerprint": "abc", "dev_score": 0.5}')
    assert Ledger(tmp_path).changes("result.json", {"job": "abc"}) == []


def test_labelling_of_version_1_is_resumed(repository, tmp_path):
    stored = repository / "tests" / "fixtures" / "format1"
    folder = shutil.copytree(stored / "labelled", tmp_path / "labelled")
    size = json.loads((folder / "labelling.json").read_text())["shard_words"]
    arguments = stored / "text.txt", str(stored / "ud"), folder
    with pytest.raises(DistparseError, match="another shard_words\\."):
        list(label_text(*arguments, shard_words=size + 1))
    (folder / "shard-000001.votes").unlink()
    assert len(list(label_text(*arguments, shard_words=size))) == 2
    assert (folder / "shard-000001.votes").exists()
