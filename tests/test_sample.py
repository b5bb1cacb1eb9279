"""The sample treebank is valid UD, and is what assets/README.md says it is."""

import subprocess
import sys
from itertools import product

import conllu
import pytest

SPLITS = ("train", "dev", "test")


def read(sample, split):
    return conllu.parse((sample / f"{split}.conllu").read_text("utf-8"))


def has_crossing_arcs(sentence):
    arcs = [sorted((word["id"], word["head"])) for word in sentence if word["head"] is not None]
    return any(a < c < b < d for (a, b), (c, d) in product(arcs, arcs))


def test_passes_the_validator_at_its_highest_level(sample):
    command = [sys.executable, "-m", "udtools.cli", "--lang", "en", "--level", "5"]
    files = [sample / f"{split}.conllu" for split in SPLITS]
    result = subprocess.run([*command, *files], capture_output=True, text=True)
    assert "*** PASSED ***" in result.stderr, result.stderr


@pytest.mark.parametrize("split", SPLITS)
def test_readme_counts(sample, split):
    sentences = read(sample, split)
    multiword = sum(any(isinstance(word["id"], tuple) for word in s) for s in sentences)
    crossing = sum(map(has_crossing_arcs, sentences))
    row = f"| `sample/{split}.conllu` | {len(sentences)} | {multiword} | {crossing} |"
    assert multiword and crossing
    assert row in (sample.parent / "README.md").read_text("utf-8")


def test_no_sentence_repeats(sample):
    texts = [sentence.metadata["text"] for split in SPLITS for sentence in read(sample, split)]
    assert len(set(texts)) == len(texts) >= 200
