"""Timing pipelines in many short turns, so that a busy moment slows them all alike."""

import atexit
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spacy_distparse.treebank.textfiles import read_lines

ROUND_WORDS = 20_000
_UNSPACED = re.compile(r"[\u3000-\u9fff]")  # Chinese and Japanese
_CHARACTERS_A_WORD = 1.6
_SETTINGS = dict.fromkeys(
    ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONHASHSEED"], "1"
)

Timer = Callable[[list[str]], Sequence[float]]
"""From texts to their words and the seconds that they took."""


class Text:
    """Hands out a file's paragraphs in order, so that none is timed twice."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: Iterator[str] = filter(None, map(str.strip, read_lines(path)))

    def take(self, words: float) -> list[str]:
        """Paragraphs of about so many words, of which one in seven is a mark."""
        paragraphs = []
        for line in self._lines:
            paragraphs.append(line)
            words -= (line.count(" ") + 1) * 7 / 6
            words -= len(_UNSPACED.findall(line)) / _CHARACTERS_A_WORD
            if words <= 0:
                return paragraphs
        raise SystemExit(f"{self.path} is too short. Give a longer text, or lower --scale.")

    def rounds(self, words: float, size: int = ROUND_WORDS) -> list[list[str]]:
        """At least three, so that they show their spread."""
        return [self.take(size) for _ in range(max(round(words / size), 3))]


class Worker:
    """A process of speed_worker.py under `python`, with one pipeline at a time."""

    def __init__(self, kernels: str, python: str | Path = sys.executable) -> None:
        command = [python, Path(__file__).with_name("speed_worker.py"), kernels]
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen(command, env=os.environ | _SETTINGS, **pipes)
        self._is_loaded = self._is_busy = False
        atexit.register(self._process.communicate)

    def load(self, model: str | Path, enable: Sequence[str] = ()) -> None:
        """In the background, as `start`. With an empty `model`, it times the command."""
        if self._is_loaded:
            self._send(None)
        self._send([str(model), enable])
        self._is_loaded = True

    def start(self, request: str, *arguments: Any) -> None:
        self._send([request, *arguments])

    def wait(self) -> Any:
        if not self._is_busy:
            return None
        self._is_busy, line = False, self._process.stdout.readline()
        if not line:
            raise SystemExit("A timed pipeline failed, as the lines above say.")
        return json.loads(line)

    def run(self, request: str, *arguments: Any) -> Any:
        self.start(request, *arguments)
        return self.wait()

    def timer(self, request: str, *arguments: Any) -> Timer:
        self.wait()  # Warm-ups run side by side. Timings never do.
        return lambda texts: self.run(request, texts, *arguments)

    def _send(self, request: Any) -> None:
        self.wait()
        print(json.dumps(request), file=self._process.stdin, flush=True)
        self._is_busy = True


@dataclass
class Timing:
    """The words and seconds of each round."""

    words: np.ndarray
    seconds: np.ndarray

    @property
    def rate(self) -> float:
        return self.words.sum() / self.seconds.sum()

    def against(self, other: "Timing | None") -> str:
        """How many times as fast it was in the same rounds, with the standard error."""
        if other is None:
            return ""
        rounds = np.array([self.words, self.seconds, other.words, other.seconds]).T

        def ratio(sums: np.ndarray) -> np.ndarray:
            return sums[..., 0] / sums[..., 1] / (sums[..., 2] / sums[..., 3])

        found, total = ratio(rounds.sum(axis=0)), rounds.sum(axis=0)
        digits = 2 if found < 5 else 1
        error = ratio(total - rounds).std() * (len(rounds) - 1) ** 0.5  # the jackknife's
        return f"{found:.{digits}f} ± {error:.{digits}f}"


def take_turns(
    timers: Mapping[str, Timer], rounds: list[list[str]], shares: Mapping[str, float] | None = None
) -> dict[str, Timing]:
    """Time each on each round, in alternating order. A slow one gets only its share of a round."""
    found = {name: np.zeros((2, len(rounds))) for name in timers}
    for number, texts in enumerate(rounds):
        for name in [*timers][:: -1 if number % 2 else 1]:
            count = max(round(len(texts) * (shares or {}).get(name, 1)), 1)
            found[name][:, number] = timers[name](texts[:count])
    return {name: Timing(*columns) for name, columns in found.items()}


def table(title: str, header: list[str], rows: Iterable[list[str]]) -> None:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    print(f"\n### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)
