"""The `demo` workflow, run as a user runs it."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
import spacy
import torch

from spacy_distparse.losses.costs import distillation_cost, hamming_cost
from spacy_distparse.treebank.conllu import read_conllu
from spacy_distparse.votes.format import read_votes


@pytest.fixture(scope="module")
def output(repository, sample, tmp_path_factory):
    project = tmp_path_factory.mktemp("a project")
    shutil.copy(repository / "project.yml", project)
    shutil.copytree(repository / "configs", project / "configs")
    shutil.copytree(sample, project / "assets" / "sample")
    command = [sys.executable, "-m", "spacy", "project", "run", "demo"]
    finished = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return project / "output" / "demo"


def heads(path):
    return np.concatenate([sentence.heads for sentence in read_conllu(path)])


@pytest.mark.parametrize("name", ["single", "ensemble", "hamming", "distilled"])
def test_each_parser_beats_attaching_words_to_their_neighbours(output, sample, name):
    gold = heads(sample / "test.conllu")
    lengths = [len(sentence) for sentence in read_conllu(sample / "test.conllu")]
    previous = np.concatenate([np.arange(n) for n in lengths])
    following = np.concatenate([np.arange(2, n + 2) % (n + 1) for n in lengths])
    baseline = max((gold == previous).mean(), (gold == following).mean())
    assert (gold == heads(output / f"{name}.conllu")).mean() > baseline + 0.1


def test_the_distillation_cost_differs_from_hamming(output, sample):
    sentences = list(read_conllu(sample / "train.conllu"))
    differences = []
    for sentence, votes in zip(
        sentences, read_votes(output / "train.votes", sentences), strict=True
    ):
        gold = torch.tensor([[-1, *sentence.heads]])
        cost = distillation_cost(gold, torch.from_numpy(votes.head_matrix())[None])
        differences += (hamming_cost(gold) - cost)[0, 1:].amax(dim=1).tolist()
    assert min(differences) == 0
    assert 0.1 < np.mean(np.array(differences) > 0) < 0.9
    # Both students start from one seed, so only the cost can set them apart.
    assert (heads(output / "hamming.conllu") != heads(output / "distilled.conllu")).any()


def test_the_saved_pipelines_run_on_raw_text(output):
    for name in "ensemble", "distilled":
        doc = spacy.load(output / "pipelines" / name)("The train left. We missed it.")
        assert all(token.pos_ and token.dep_ and token._.head_candidates for token in doc)
    doc = spacy.load(output / "filter")("We missed it.")
    assert doc[:]._.arc_mask.shape == (5, 5)


def test_the_tables_are_saved(output):
    report = (output / "paper.md").read_text(encoding="utf-8")
    assert "| ensemble of 3" in report and "Words a second" in report
    assert (output / "filter.md").stat().st_size
