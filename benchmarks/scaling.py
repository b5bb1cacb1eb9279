"""`distparse parse` against `nlp.pipe`, on two workers against one, and its peak memory.

    python benchmarks/scaling.py --text en.txt.gz

The text has a paragraph a line, and is repeated to reach the size. Each run is a
new process with one thread. Sizes count words between spaces; rates count tokens. Linux only.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from spacy_distparse.treebank.textfiles import read_lines
from spacy_distparse.workflows.corpus.passages import split_paragraphs

ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Run(NamedTuple):
    seconds: float
    megabytes: float


def write_corpus(source: Path, target: Path, words: int) -> Path:
    with target.open("w", encoding="utf-8") as file:
        for paragraph in cycle(read_lines(source)):
            file.write(paragraph + "\n\n")
            words -= len(paragraph.split())
            if words <= 0:
                break
    return target


def time_command(corpus: Path, model: str | None, workers: int = 1) -> Run:
    """Wall-clock time with start-up, and the largest resident size of any one process."""
    output = corpus.with_suffix(".conllu")
    command = [sys.executable, "-m", "spacy_distparse", "parse", str(corpus), "-o", str(output)]
    command += ["--workers", str(workers), *(["--model", model] if model else [])]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, ENVIRONMENT), 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{' '.join(command)} failed")
    output.unlink()
    return Run(seconds, usage.ru_maxrss / 1024)


def time_pipe(corpus: Path, model: str | None) -> tuple[float, int]:
    """Seconds and tokens for `nlp.pipe` alone, over paragraphs that are already in memory."""
    command = [sys.executable, __file__, "--text", str(corpus), "--pipe-only"]
    command += ["--model", model] if model else []
    seconds, tokens = subprocess.check_output(command, env=ENVIRONMENT).split()
    return float(seconds), int(tokens)


def pipe_only(corpus: Path, model: str | None) -> None:
    from spacy_distparse.workflows.corpus.parse_job import load_pipeline

    nlp = load_pipeline(model)
    nlp("Try it.")
    texts = [paragraph.text for paragraph in split_paragraphs(read_lines(corpus))]
    start = time.perf_counter()
    tokens = sum(map(len, nlp.pipe(texts)))
    print(time.perf_counter() - start, tokens)


def median(runs: list[Run]) -> Run:
    return Run(*map(statistics.median, zip(*runs, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", type=Path, required=True)
    parser.add_argument("--model", help="default: the bundled pipeline")
    parser.add_argument("--words", type=int, default=10_000_000, help="the large corpus's size")
    parser.add_argument("--repeats", type=int, default=3, help="runs on a tenth of that size")
    parser.add_argument("--large-repeats", type=int, default=3, help="runs on the large corpus")
    parser.add_argument("--pipe-only", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    model, words = options.model, options.words
    if options.pipe_only:
        pipe_only(options.text, model)
        return

    with tempfile.TemporaryDirectory() as folder:
        tiny, small, large = (
            write_corpus(options.text, Path(folder, f"{size}.txt"), size)
            for size in (1, words // 10, words)
        )
        starts, smalls, pipes, singles, doubles = [], [], [], [], []
        for _ in range(options.repeats):
            starts.append(time_command(tiny, model))
            smalls.append(time_command(small, model))
            pipes.append(time_pipe(small, model))
        for _ in range(options.large_repeats):
            singles.append(time_command(large, model))
            doubles.append(time_command(large, model, workers=2))

    start, short, one, two = map(median, (starts, smalls, singles, doubles))
    pipe_seconds, tokens = statistics.median_low(pipes)
    pipe, command = tokens / pipe_seconds, tokens / (short.seconds - start.seconds)
    rows = {
        "Start-up": f"{start.seconds:.1f} s",
        f"`nlp.pipe`, {words // 10:,} words": f"{pipe:,.0f} tokens a second",
        "`distparse parse`, past start-up": f"{command:,.0f} ({command / pipe:.0%})",
        f"One worker, {words:,} words, with start-up": f"{one.seconds:.1f} s",
        "Two workers": f"{two.seconds:.1f} s ({one.seconds / two.seconds:.2f}×)",
        f"Peak memory, {words // 10:,} words": f"{short.megabytes:.0f} MB",
        f"Peak memory, {words:,} words": (
            f"{one.megabytes:.0f} MB ({one.megabytes / short.megabytes - 1:+.1%})"
        ),
    }
    print("| Measure | Result |\n|---|---|")
    for name, value in rows.items():
        print(f"| {name} | {value} |")


if __name__ == "__main__":
    main()
