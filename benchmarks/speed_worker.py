"""The process in which speed.py times a pipeline. It also runs under an earlier release's Python.

Each request is a line of JSON, and so is its answer. Every pipeline is loaded in a fork, so that it
has caches of its own and spaCy is imported only once.
"""

import gc
import json
import os
import resource
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any


def use_kernels(name: str) -> None:
    """Make this process take the CPU for one whose best instructions are `name`."""
    folder = "runtime.kernels" if find_spec("spacy_distparse.runtime.kernels") else "runtime"
    module = import_module(f"spacy_distparse.{folder}.instructions")
    module.supported_instructions = lambda: ["portable", name]
    module.best_instructions.cache_clear()


def _timed(clock: Callable[[], float], count_words: Callable[[], int]) -> tuple[int, float]:
    start = clock()
    return count_words(), clock() - start


def _words(docs: Iterable[Any]) -> int:
    return sum(map(len, docs))


class Pipeline:
    """Its methods are the requests. Those that time something give the words and the seconds."""

    def __init__(self, model: str, enable: list[str]) -> None:
        import spacy

        import spacy_distparse

        self._memory_before = self._peak()
        load = spacy_distparse.load if model in ("en_ud", "en_core") else spacy.load
        # spaCy's Russian lemmatizer needs a library of its own even to load.
        self.nlp = load(model, exclude=["lemmatizer"] if enable else [])
        if enable:
            self.nlp.select_pipes(enable=[name for name in enable if name in self.nlp.pipe_names])
        self.nlp("Start.")  # which quantises the weights
        gc.collect()

    def pipe(self, texts: list[str]) -> tuple[int, float]:
        return _timed(time.process_time, lambda: _words(self.nlp.pipe(texts)))

    def calls(self, texts: list[str]) -> tuple[int, float]:
        return _timed(time.process_time, lambda: _words(map(self.nlp, texts)))

    def tokenize(self, texts: list[str]) -> tuple[int, float]:
        """All that a long run warms in spaCy's own models, in a fraction of the time."""
        return _timed(time.process_time, lambda: _words(map(self.nlp.make_doc, texts)))

    def processes(self, texts: list[str], count: int) -> tuple[int, float]:
        return _timed(time.perf_counter, lambda: _words(self.nlp.pipe(texts, n_process=count)))

    def threads(self, texts: list[str], count: int) -> tuple[int, float]:
        shares = (self.nlp.pipe(texts[first::count]) for first in range(count))
        with ThreadPoolExecutor(count) as pool:
            return _timed(time.perf_counter, lambda: sum(pool.map(_words, shares)))

    def choose_blas(self, texts: list[str]) -> None:
        """Give spaCy's own models the faster of Thinc's BLIS and NumPy's BLAS."""

        def use(blis: bool) -> float:
            for _, component in self.nlp.pipeline:
                for layer in component.model.walk() if hasattr(component, "cfg") else ():
                    layer.ops.use_blis = blis
            return self.pipe(texts)[1]

        _, blis = min((use(blis), blis) for blis in (False, True) * 4)
        use(blis)

    def megabytes(self) -> float:
        """How far loading and parsing have raised the process's peak memory."""
        return (self._peak() - self._memory_before) / 1e6

    @staticmethod
    def _peak() -> int:
        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


class Command:
    def parse(self, model: str, short: str, long: str) -> float:
        """How much more CPU time `distparse parse` takes for a long file than for a short one."""
        run, seconds = import_module("spacy_distparse.cli.main").run, []
        with TemporaryDirectory() as folder:
            for number, path in enumerate([short, short, long]):  # The first pays for the imports.
                start = time.process_time()
                if run(["parse", path, "-m", model, "-o", f"{folder}/{number}.conllu"]):
                    sys.exit(1)
                seconds.append(time.process_time() - start)
        return seconds[2] - seconds[1]


def _answer(value: Any) -> None:
    print(json.dumps(value), flush=True)


def _serve(pipeline: Pipeline | Command) -> None:
    _answer(None)
    while (request := json.loads(sys.stdin.readline() or "null")) is not None:
        _answer(getattr(pipeline, request[0])(*request[1:]))


def main(kernels: str) -> None:
    use_kernels(kernels)
    import_module("spacy").blank("en")
    # A full collection would also walk all that is imported: 0.2 s, in whichever round it falls.
    # Without those objects, collections are smaller and more frequent.
    gc.collect()
    gc.freeze()
    gc.collect()
    while line := sys.stdin.readline():
        if not os.fork():
            model, enable = json.loads(line)
            _serve(Pipeline(model, enable) if model else Command())
            os._exit(0)
        if os.wait()[1]:
            sys.exit(1)
        _answer(None)


if __name__ == "__main__":
    main(*sys.argv[1:])
