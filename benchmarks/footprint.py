"""What the slim install costs: disk, peak memory for one sentence, and time to the first parse.

    python benchmarks/footprint.py                 # builds packages/slim
    python benchmarks/footprint.py --wheel dist/spacy_distparse_slim-*.whl

It makes one environment with spaCy alone and one with the slim package. en_core_web_sm, which
must be installed where this script runs, is timed in the first. For Linux and macOS.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
PARSE = "doc = nlp('John saw the woman with a telescope.'); assert doc.has_annotation('DEP')"


def install(folder: Path, requirement: str | Path) -> int:
    """Make an environment, and return its size in bytes."""
    venv.create(folder, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder, "install", "--quiet"]
    command = [*pip, "--constraint", ROOT / "constraints.txt", requirement]
    subprocess.run(command, env=ENVIRONMENT, check=True)
    files = (path for path in folder.rglob("*") if path.is_file() and not path.is_symlink())
    return sum(path.stat().st_size for path in files)


def first_parse(folder: Path, load: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a new process that parses one sentence."""
    started = time.perf_counter()
    command = [folder / "bin" / "python", "-c", f"{load}; {PARSE}"]
    process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {load}")
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - started, usage.ru_maxrss * unit / 1e6


def spread(values: list[float], digits: int) -> str:
    middle, low, high = (f"{f(values):.{digits}f}" for f in (statistics.median, min, max))
    return f"{middle} ({low} to {high})"


def main(
    wheel: Annotated[Path | None, typer.Option(help="A slim wheel that is already built.")] = None,
    runs: Annotated[int, typer.Option(min=1)] = 9,
    model: Annotated[list[str] | None, typer.Option(help="For `load`. Default: en_ud.")] = None,
) -> None:
    if (spec := find_spec("en_core_web_sm")) is None:
        sys.exit("Run `python -m spacy download en_core_web_sm` first.")
    (config,) = Path(spec.origin).parent.glob("*/config.cfg")
    with tempfile.TemporaryDirectory() as temporary:
        alone, slim = Path(temporary, "spacy"), Path(temporary, "slim")
        disk = install(slim, wheel or ROOT / "packages" / "slim") - install(alone, "spacy")
        loads = {
            "en_core_web_sm": (alone, f"import spacy; nlp = spacy.load({str(config.parent)!r})")
        }
        for name in model or ["en_ud"]:
            loads[name] = slim, f"import spacy_distparse; nlp = spacy_distparse.load({name!r})"
        # They take turns. The first round only fills the disk cache.
        rounds = [[first_parse(*load) for load in loads.values()] for _ in range(runs + 1)][1:]

    print(f"Disk over spaCy alone: {disk / 1e6:.1f} MB. Median and range of {runs} runs:\n")
    print("| Pipeline | Peak memory (MB) | Start to first parse (s) | Against en_core_web_sm |")
    print("|---|---:|---:|---:|")
    for index, name in enumerate(loads):
        seconds, memory = zip(*(results[index] for results in rounds), strict=True)
        ratios = [results[index][0] / results[0][0] for results in rounds]
        print(f"| {name} | {spread(memory, 0)} | {spread(seconds, 2)} | {spread(ratios, 2)} |")


if __name__ == "__main__":
    typer.run(main)
