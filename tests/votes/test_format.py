import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from spacy_distparse.errors import DistparseError
from spacy_distparse.treebank.conllu import Sentence
from spacy_distparse.votes.format import SentenceVotes, read_votes, write_votes

SENTENCES = [
    Sentence(["Dogs", "bark"], heads=[2, 0], deprels=["nsubj", "root"]),
    Sentence(["Go", "home", "!"], heads=[0, 1, -1], deprels=["root", "advmod", "_"]),
]
ENTRIES = [
    [[(2, "nsubj", 0.5), (2, "obj", 0.25), (0, "root", 0.125)], [(0, "root", 1.0)]],
    [[(0, "root", 1.0)], [(3, "obj", 0.75)], []],
]


@pytest.fixture
def path(tmp_path):
    votes = map(SentenceVotes.from_entries, ENTRIES)
    write_votes(tmp_path / "train.votes", SENTENCES, votes, members=8)
    return tmp_path / "train.votes"


def test_round_trip(path):
    votes = read_votes(path, SENTENCES)
    assert (len(votes), votes.members) == (2, 8)
    assert [votes[0].entries(word) for word in (1, 2)] == ENTRIES[0]
    assert votes[0].head_matrix().tolist() == [[0, 0, 0], [0.125, 0, 0.75], [1, 0, 0]]
    assert votes[-1].leftover.tolist() == [0, 0.25, 1]
    assert votes[0].tags is None and votes[0].boundaries is None


def test_reference_head_is_stored_without_votes(path):
    votes = read_votes(path, SENTENCES)[1]
    assert votes.entries(2) == [(3, "obj", 0.75), (1, "advmod", 0.0)]
    assert votes.entries(3) == []


def test_dense_votes_with_tags_and_boundaries(tmp_path):
    votes = SentenceVotes.from_dense(
        np.array([[2, 0], [0, 0]]),
        np.array([[1, 0], [0, 0]]),
        np.array([[0.5, 0.25], [1, 0]]),
        ["root", "nsubj"],
        boundaries=np.array([1, 0.25]),
        tags=["NOUN", "VERB"],
    )
    write_votes(tmp_path / "votes", SENTENCES[:1], [votes])
    (found,) = read_votes(tmp_path / "votes", SENTENCES[:1])
    assert found.entries(1) == [(2, "nsubj", 0.5), (0, "root", 0.25)]
    assert found.entries(2) == [(0, "root", 1.0)]
    assert (found.tags, found.boundaries.tolist()) == (["NOUN", "VERB"], [1, 0.25])


@pytest.mark.parametrize(
    ("forms", "cause"),
    [
        (["Dogs bark", "Go away !"], "sentence 2 .'Go away !'"),
        (["Dogs bark Go", "home !"], "sentence 1"),
        (["Go home !", "Dogs bark"], "sentence 1"),
        (["Dogs bark"], "covers 2 sentences and the treebank has 1"),
    ],
)
def test_another_treebank_is_refused(path, forms, cause):
    with pytest.raises(DistparseError, match=cause):
        read_votes(path, [Sentence(text.split()) for text in forms])


def test_damaged_foreign_and_newer_files_are_refused(path):
    whole, arrays = path.read_bytes(), load_file(path)
    for content in whole[:-5], b"", b"1\tword\n" * 20:
        path.write_bytes(content)
        with pytest.raises(DistparseError, match="not a votes file"):
            read_votes(path, SENTENCES)
    save_file(arrays, path)
    with pytest.raises(DistparseError, match="not a votes file"):
        read_votes(path, SENTENCES)
    save_file(arrays, path, {"distparse.votes": json.dumps({"version": 2})})
    with pytest.raises(DistparseError, match="Upgrade"):
        read_votes(path, SENTENCES)


def test_a_changed_number_or_label_is_refused_by_name(path):
    whole = path.read_bytes()
    quarter, eighth = np.float32(0.25).tobytes(), np.float32(0.125).tobytes()
    for content in whole.replace(quarter, eighth), whole.replace(b"advmod", b"advmad"):
        path.write_bytes(content)
        with pytest.raises(DistparseError, match="train.votes.*checksum"):
            read_votes(path, SENTENCES)


def test_votes_must_cover_the_sentences(tmp_path):
    with pytest.raises(DistparseError, match="word for word"):
        write_votes(tmp_path / "votes", SENTENCES, [SentenceVotes.from_entries(ENTRIES[0])])
    assert not list(tmp_path.iterdir())
