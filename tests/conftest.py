"""Fixtures that every part of the suite shares."""

import os
from pathlib import Path

import pytest

# The suite runs on several processes, whose thread pools would fight over the cores. Torch and
# the BLAS libraries read these when they load, and subprocesses inherit them.
for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def repository():
    """The top folder of the checkout."""
    return ROOT


@pytest.fixture(scope="session")
def sample():
    """The folder of the sample treebank: train.conllu, dev.conllu, test.conllu and text.txt."""
    return ROOT / "assets" / "sample"


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real treebanks and validator cases, which lies beside the checkout."""
    path = ROOT.parent / "shared" / "data"
    if not path.is_dir():
        pytest.skip("needs the treebanks and validator cases in ../shared/data")
    return path
