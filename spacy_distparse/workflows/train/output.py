"""The folder that a trained pipeline goes to."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ...errors import DistparseError


@contextmanager
def pipeline_output(output: Path) -> Iterator[Path]:
    """Yield a path to save a pipeline at, and copy that to `output` if the block succeeds.

    The path's parent is for scratch files. An earlier pipeline at `output` is replaced, and any
    other file there stays.
    """
    is_pipeline = all((output / name).is_file() for name in ("config.cfg", "meta.json"))
    if output.exists() and not is_pipeline and (not output.is_dir() or any(output.iterdir())):
        raise DistparseError(f"{output} exists and is not a pipeline. Name a new folder.")
    # Made where the output will be, so that a place that cannot be written fails at once.
    place = output if output.is_dir() else output.parent
    place.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=place) as scratch:
        yield Path(scratch, "pipeline")
        shutil.copytree(Path(scratch, "pipeline"), output, dirs_exist_ok=True)
