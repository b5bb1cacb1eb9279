"""What fine-tuning gains and forgets, and whether `review`'s order is worth following.

    python benchmarks/finetune.py gain TRAIN TEST --general DEV [--set steps=120,pull=5 ...]
    python benchmarks/finetune.py order TREEBANK

`gain` fine-tunes on TRAIN, with the defaults and then with each --set of changes to them.
`order` corrects either the 50 sentences that `review` ranks first or random ones of the same total
length, in every other document of TREEBANK, and scores on the rest; then the reverse.
All figures are changes in LAS from gold words, as the mean over the seeds and the range.
"""

import argparse
import random
import time
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import mean

import spacy_distparse
from spacy_distparse.review.doubts import Judge
from spacy_distparse.treebank.conllu import read_conllu
from spacy_distparse.treebank.sentence import Sentence
from spacy_distparse.workflows.train.adapt import Recipe, Tuner
from spacy_distparse.workflows.train.annotation import predict
from spacy_distparse.workflows.train.replay import own_parses, read_paragraphs, shipped_text
from spacy_distparse.workflows.train.scores import score

CORRECTED = 50


class Trial:
    def __init__(self) -> None:
        self.nlp = spacy_distparse.load()
        self.tuner = Tuner(self.nlp)
        self.replayed = list(own_parses(self.nlp, read_paragraphs(shipped_text("en"))))

    def las(self, gold: list[Sentence]) -> float:
        return score(gold, predict(self.nlp, gold))["LAS"]

    def changes(self, train: list[Sentence], tests: list, recipe: Recipe) -> list[float]:
        self.tuner.restore()
        before = [*map(self.las, tests)]
        self.tuner.tune(train, self.replayed, recipe)
        return [self.las(test) - start for test, start in zip(tests, before, strict=True)]


def summary(values: list[float]) -> str:
    return f"{mean(values):+.2f} ({min(values):+.2f} to {max(values):+.2f})"


def gain(options: argparse.Namespace) -> None:
    files = options.train, options.test, options.general
    trial, (train, *tests) = Trial(), (list(read_conllu(path)) for path in files)
    print("| Recipe | Own test | General | CPU seconds |\n|---|---:|---:|---:|")
    for changes in ["", *options.set]:
        pairs = (pair.split("=") for pair in changes.split(",") if pair)
        recipe = Recipe(**{name: type(getattr(Recipe, name))(value) for name, value in pairs})
        start = time.process_time()
        runs = [trial.changes(train, tests, replace(recipe, seed=s)) for s in range(options.seeds)]
        seconds = (time.process_time() - start) / options.seeds
        cells = " | ".join(summary(column) for column in zip(*runs, strict=True))
        print(f"| {changes or 'Defaults'} | {cells} | {seconds:.0f} |", flush=True)


def ranked_first(trial: Trial, pool: list[Sentence]) -> list[Sentence]:
    trial.tuner.restore()
    bare = [replace(s, heads=[-1] * len(s), deprels=["_"] * len(s)) for s in pool]
    surprises = [doubts.surprise for doubts in Judge(trial.nlp, bare)(bare)]
    return [pool[i] for i in sorted(range(len(pool)), key=lambda i: -surprises[i])[:CORRECTED]]


def as_many_words(pool: list[Sentence], words: int, seed: int) -> list[Sentence]:
    shuffled = random.Random(seed).sample(pool, len(pool))
    totals = accumulate(map(len, shuffled))
    return [s for s, total in zip(shuffled, totals, strict=True) if total - len(s) / 2 <= words]


def order(options: argparse.Namespace) -> None:
    trial, halves, document = Trial(), ([], []), 0
    for sentence in read_conllu(options.treebank):
        document += any(line.startswith("# newdoc") for line in sentence.comments)
        halves[document % 2].append(sentence)
    gains: dict[str, list[float]] = {"Ranked first": [], "Random": []}
    for pool, test in (halves, halves[::-1]):
        ranked = ranked_first(trial, pool)
        words = sum(map(len, ranked))
        print(f"{words} words out of {sum(map(len, pool))}")
        for seed in range(options.seeds):
            choices = ranked, as_many_words(pool, words, seed)
            for name, chosen in zip(gains, choices, strict=True):
                gains[name] += trial.changes(chosen, [test], Recipe(seed=seed))
    for name, values in gains.items():
        print(f"{name}: {summary(values)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=3)
    commands = parser.add_subparsers(required=True)
    first, second = commands.add_parser("gain"), commands.add_parser("order")
    first.add_argument("train", type=Path)
    first.add_argument("test", type=Path)
    first.add_argument("--general", type=Path, required=True)
    first.add_argument("--set", action="append", default=[], help="Fields of Recipe")
    first.set_defaults(run=gain)
    second.add_argument("treebank", type=Path)
    second.set_defaults(run=order)
    options = parser.parse_args()
    options.run(options)
