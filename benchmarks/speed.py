"""Time the ready models beside spaCy's and a release, and print the tables of docs/benchmarks.md.

    python benchmarks/speed.py TEXTS [--released VENV/bin/python] [--released-clone FOLDER]

TEXTS is a folder with LANG.txt or LANG.txt.gz for each model's language, a paragraph a line: 3.5
million words of English, and 1.5 million of the others.
Run it on a quiet machine with two cores, under Linux or macOS.
"""

import argparse
import re
from collections import defaultdict
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from speed_rounds import Text, Timer, Timing, Worker, table, take_turns

from spacy_distparse.catalogue.models import all_models, installed_folder
from spacy_distparse.runtime.kernels.instructions import best_instructions
from spacy_distparse.runtime.kernels.matrices import supported_instructions

ROOT = Path(__file__).resolve().parent.parent
ENGLISH = ["en_ud", "en_core"]
RELEASE, SPACY = "Times the release", "Times spaCy"
TABLES = {
    "pipe": ("Raw text through `nlp.pipe`", "Words a second", SPACY, RELEASE),
    "cold": ("A new process", "Words a second", RELEASE, "Peak memory, MB", "The release's"),
    "single": ("One sentence a call", "Words a second", SPACY, RELEASE),
    "cores": ("Two cores", "Words a second, on one", "`n_process=2`", "Two threads"),
    "command": ("`distparse parse`, from text to CoNLL-U", "Words a second", RELEASE),
}
_PEER_SHARE = 0.1
_WITH_TAGGER = {"de", "en", "it", "nl", "zh"}
_WITHOUT_CACHE = {"ja", "zh"}  # spaCy's tokenizers for these gain nothing from a warm-up.


def peer_of(name: str) -> tuple[str, list[str]] | None:
    """spaCy's installed model of that language, and the components of it that are timed."""
    lang = name.partition("_")[0]
    sizes = ["sm"] if lang == "en" else ["md", "lg"]
    names = (f"{lang}_core_{genre}_{size}" for size in sizes for genre in ("news", "web"))
    if not (peer := next(filter(find_spec, names), None)):
        return None
    tagger = "tagger" if lang in _WITH_TAGGER else "morphologizer"
    return peer, [] if name == "en_core" else ["tok2vec", tagger, "parser"]


def source(name: str, clone: Path | None) -> str | Path | None:
    """What loads a model, if anything. Each installation has its own English ones."""
    if name in ENGLISH:
        return name
    return clone and next(clone.glob(f"packages/*/{name}/model"), None)


class Benchmark:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.rows: dict[str, list[list[str]]] = defaultdict(list)
        self.ours, self.peer = Worker(args.kernels), Worker(args.kernels)
        self.released = args.released and Worker(args.kernels, args.released)

    def text(self, name: str) -> Text:
        lang = name.partition("_")[0]
        for path in self.args.texts.glob(f"{lang}.txt*"):
            return Text(path)
        raise SystemExit(f"{self.args.texts} has no {lang}.txt or {lang}.txt.gz for {name}.")

    def note(self, section: str, name: str, timings: dict[str, Timing], *columns: str) -> None:
        """A row of our rate, our ratio to each side that `columns` names, and the rest as text."""
        ours, sides = timings["ours"], ("peer", "released")
        cells = [ours.against(timings.get(each)) if each in sides else each for each in columns]
        self.rows[section].append([f"`{name}`", f"{ours.rate:,.0f}", *cells])

    def model(self, name: str) -> None:
        text, scale, only = self.text(name), self.args.scale, self.args.only
        workers = {"ours": self.ours}
        self.ours.load(source(name, None) or installed_folder(name) or source(name, ROOT) or name)
        if self.released and (earlier := source(name, self.args.released_clone)):
            workers["released"] = self.released
            self.released.load(earlier)
        if peer := peer_of(name) if {"pipe", "single"} & set(only) else None:
            self.peer.load(*peer)
            self.peer.wait()

        first = text.rounds(500_000 * scale)
        cold = take_turns({side: each.timer("pipe") for side, each in workers.items()}, first)
        warm_up = text.take(500_000 * scale**3)
        for worker in workers.values():
            worker.start("pipe", warm_up)
        if peer:
            if name.partition("_")[0] not in _WITHOUT_CACHE:
                self.peer.run("tokenize", [*(each for texts in first for each in texts), *warm_up])
            self.peer.run("choose_blas", first[0][: len(first[0]) // 20 + 1])
        everyone = workers | ({"peer": self.peer} if peer else {})

        def compare(request: str, rounds: list[list[str]]) -> dict[str, Timing]:
            timers = {side: each.timer(request) for side, each in everyone.items()}
            return take_turns(timers, rounds, {"peer": _PEER_SHARE})

        timed = text.rounds((600_000 if name in ENGLISH else 250_000) * scale)
        self.note("pipe", name, compare("pipe", timed), "peer", "released")
        peaks = [f"{each.run('megabytes'):,.0f}" for each in workers.values()]
        self.note("cold", name, cold, "released", *[*peaks, ""][:2])
        if name in ENGLISH and "single" in only:
            paragraphs = text.rounds(60_000 * scale, 3000)
            rounds = [re.split(r"(?<=[.?!]) |\n", "\n".join(each)) for each in paragraphs]
            self.note("single", name, compare("calls", rounds), "peer", "released")
        if name in ENGLISH and "cores" in only:
            self.cores(name, text)
        if name == "en_ud" and "command" in only:
            self.command(name, self.text(name).take(400_000 * scale), workers)

    def cores(self, name: str, text: Text) -> None:
        """By the clock. The ways share a pipeline, so each gets text of its own."""
        words = 150_000 * self.args.scale**0.5

        def timer(way: str, count: int) -> Timer:
            return lambda _: self.ours.run(way, text.take(words), count)

        timers = {
            "one": timer("processes", 1),
            "n": timer("processes", 2),
            "threads": timer("threads", 2),
        }
        one, *two = take_turns(timers, [[]] * 4).values()
        self.note("cores", name, {"ours": one}, *(each.against(one) for each in two))

    def command(self, name: str, paragraphs: list[str], workers: dict[str, Worker]) -> None:
        words, _ = self.ours.run("tokenize", paragraphs)
        with TemporaryDirectory() as folder:
            short, long = Path(folder, "short.txt"), Path(folder, "long.txt")
            short.write_text(paragraphs[0], encoding="utf-8")
            long.write_text("\n\n".join(paragraphs), encoding="utf-8")

            def timer(worker: Worker) -> Timer:
                def seconds() -> float:
                    worker.load("")
                    return worker.run("parse", name, str(short), str(long))

                return lambda _: (words, seconds())

            timers = {side: timer(worker) for side, worker in workers.items()}
            timings = take_turns(timers, [[]] * (2 if self.args.quick else 4))
        self.note("command", name, timings, "released")


def main() -> None:
    fast = [model.name for model in all_models() if model.kind == "fast"]
    sections = [*TABLES, "breakdown"]
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("texts", type=Path)
    options.add_argument("--released", type=Path, help="the Python of an earlier release")
    options.add_argument("--released-clone", type=Path, help="its repository, for its other models")
    options.add_argument("--models", nargs="+", choices=fast, default=fast)
    options.add_argument("--only", nargs="+", choices=sections, default=sections)
    options.add_argument("--accurate", default="en_ud_trf", help="a model for the breakdown")
    options.add_argument("--kernels", choices=supported_instructions(), default=best_instructions())
    options.add_argument("--scale", type=float, default=1, help="the share of the text to use")
    options.add_argument("--quick", action="store_true", help="about a quarter of the text")
    args = options.parse_args()
    args.scale *= 0.25 if args.quick else 1
    print(f"Kernels: {args.kernels}. spaCy {version('spacy')}. Scale {args.scale:g}.", flush=True)
    benchmark = Benchmark(args)
    for name in args.models if TABLES.keys() & args.only else ():
        benchmark.model(name)
    for section, (title, *header) in TABLES.items():
        if section in args.only and benchmark.rows[section]:
            table(title, ["Model", *header], benchmark.rows[section])
    if "breakdown" in args.only:
        from speed_breakdown import print_breakdown

        print_breakdown(benchmark.text("en"), args.accurate, args.kernels, args.scale)


if __name__ == "__main__":
    main()
