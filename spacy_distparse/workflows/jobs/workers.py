"""What holds for a worker process, whether the local pool or Ray runs it."""

import os
import sys

from ...errors import DistparseError

ATTEMPTS = 3
"""How often a job is started when the worker that runs it keeps dying."""


def use_one_thread() -> None:
    """There is a worker for each core, so thread pools would only compete."""
    for variable in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[variable] = "1"
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(1)


def died_too_often() -> DistparseError:
    return DistparseError(
        f"A worker died {ATTEMPTS} times during the same job. "
        "It may have run out of memory: try fewer workers."
    )
