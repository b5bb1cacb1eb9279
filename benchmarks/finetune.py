"""What fine-tuning gains, keeps and forgets, and whether `review`'s order is worth following.

    python benchmarks/finetune.py gain TRAIN [--test TEST] [--general DEV] [--set steps=120 ...]
    python benchmarks/finetune.py order TREEBANK [--test TEST] [--words 1500]

`gain` corrects the first 50 sentences of TRAIN, with the defaults and then with each --set of
changes to them. With --text, the words of the other sentences are the unlabelled text.
`order` corrects some sentences of every other document of TREEBANK, and scores on the rest; then
the reverse. With --test, it chooses among the first 500 sentences of TREEBANK, and scores on TEST.
It chooses as `review` does, with and without --second-opinion, and at random.
Figures are changes in LAS, as the mean over the seeds and the range.
"""

import argparse
import random
import time
from dataclasses import replace
from itertools import accumulate, islice
from pathlib import Path
from statistics import mean

import numpy as np

from spacy_distparse import doc_to_sentences
from spacy_distparse.catalogue.pipelines import load_pipeline
from spacy_distparse.review.doubts import Judge
from spacy_distparse.treebank.conllu import raw_paragraphs, read_conllu
from spacy_distparse.treebank.scores import evaluate
from spacy_distparse.treebank.sentence import Sentence
from spacy_distparse.trees.structure import nonprojective_arcs
from spacy_distparse.workflows.train.adapt import Recipe, Tuner
from spacy_distparse.workflows.train.annotation import predict, wrong_arcs
from spacy_distparse.workflows.train.replay import replay_of, shipped_text
from spacy_distparse.workflows.train.unlabelled import accurate_twin, labelled_by
from spacy_distparse.workflows.train.words import teach_tokenizer

CORRECTED = 50
POOL = 500


class Trial:
    def __init__(self, options: argparse.Namespace) -> None:
        self.nlp, self.accurate_model = load_pipeline(options.model), options.accurate_model
        self.tuner, self.tokenizer = Tuner(self.nlp), self.nlp.tokenizer.to_bytes()
        vocabulary = self.tuner.parser.description.vocabulary
        self.replayed = replay_of(self.nlp, vocabulary, shipped_text(self.nlp.lang))

    def restore(self) -> None:
        self.tuner.restore()
        self.nlp.tokenizer.from_bytes(self.tokenizer)

    def las(self, gold: list[Sentence]) -> float:
        return evaluate(gold, predict(self.nlp, gold))["LAS"].f1

    def raw_las(self, gold: list[Sentence]) -> float:
        docs = self.nlp.pipe(raw_paragraphs(gold))
        return evaluate(gold, [s for doc in docs for s in doc_to_sentences(doc)])["LAS"].f1

    def learn(self, train: list[Sentence], recipe: Recipe, text: list[Sentence]) -> None:
        self.restore()
        teach_tokenizer(self.nlp, train, [s for passage in self.replayed for s, _ in passage])
        accurate = accurate_twin(self.nlp, self.accurate_model, "cpu") if text else None
        labelled = labelled_by(accurate, train, text, recipe) if accurate else []
        self.tuner.tune(train, self.replayed, recipe, labelled)

    def wrong(self, gold: list[Sentence]) -> set[tuple[int, int]]:
        parses = enumerate(map(wrong_arcs, gold, predict(self.nlp, gold)))
        return {(number, word) for number, words in parses for word in words}


def summary(values: list[float]) -> str:
    spread = f" ({min(values):+.2f} to {max(values):+.2f})" if len(values) > 1 else ""
    return f"{mean(values):+.2f}{spread}"


def gain(options: argparse.Namespace) -> None:
    trial, sentences = Trial(options), list(read_conllu(options.train))
    train, text = sentences[:CORRECTED], sentences[CORRECTED:] if options.text else []
    measures = {
        f"{name}, {inputs}": (measure, list(read_conllu(path)))
        for name, path in (("Test", options.test), ("General", options.general))
        for inputs, measure in (("gold words", trial.las), ("raw text", trial.raw_las))
        if path
    }
    before = {name: measure(gold) for name, (measure, gold) in measures.items()}
    corrected = trial.wrong(train)
    crossing = {(n, i) for n, i in corrected if nonprojective_arcs(np.array(train[n].heads))[i]}
    for changes in options.set or [""]:
        pairs = (pair.split("=") for pair in changes.split(",") if pair)
        recipe = Recipe(**{name: type(getattr(Recipe, name))(value) for name, value in pairs})
        gains: dict[str, list[float]] = {name: [] for name in measures}
        for seed in range(options.seeds):
            start = time.process_time()
            trial.learn(train, replace(recipe, seed=seed), text)
            seconds, wrong = time.process_time() - start, trial.wrong(train)
            print(
                f"{changes or 'Defaults'}, seed {seed}: {seconds:.0f} CPU seconds. "
                f"{len(corrected - wrong)} of {len(corrected)} corrected arcs stick, and "
                f"{len(crossing - wrong)} of {len(crossing)} crossing ones. "
                f"UD's rules overrule {sum(map(len, trial.tuner.overruled(train)))} arcs.",
                flush=True,
            )
            for name, (measure, gold) in measures.items():
                gains[name].append(measure(gold) - before[name])
        for name, values in gains.items():
            print(f"  {name}: {before[name]:.2f} {summary(values)}", flush=True)


def rankings(trial: Trial, pool: list[Sentence]) -> dict[str, list[int]]:
    """As `Review.ranked` orders the sentences."""
    trial.restore()
    bare = [replace(s, heads=[], deprels=[]) for s in pool]
    accurate = accurate_twin(trial.nlp, trial.accurate_model, "cpu")
    surprises = [[-d.surprise for d in Judge(nlp, bare)(bare)] for nlp in (trial.nlp, accurate)]
    disputed = map(wrong_arcs, predict(accurate, bare), predict(trial.nlp, bare))
    return {
        "Least sure first": np.argsort(surprises[0]).tolist(),
        "Disputed first": np.lexsort((surprises[1], [-len(arcs) for arcs in disputed])).tolist(),
    }


def order(options: argparse.Namespace) -> None:
    trial, halves, document = Trial(options), ([], []), 0
    for sentence in read_conllu(options.treebank):
        document += any(line.startswith("# newdoc") for line in sentence.comments)
        halves[document % 2].append(sentence)
    gains: dict[str, list[float]] = {}
    pairs = [halves, halves[::-1]][: options.halves]
    if options.test:
        pairs = [
            (list(islice(read_conllu(options.treebank), POOL)), list(read_conllu(options.test)))
        ]
    for pool, test in pairs:
        orders = rankings(trial, pool)
        before = trial.las(test)
        for seed in range(options.seeds):
            orders["Random"] = random.Random(seed).sample(range(len(pool)), len(pool))
            for name, numbers in orders.items():
                totals = accumulate(len(pool[number]) for number in numbers)
                count = sum(total <= options.words for total in totals)
                trial.learn([pool[number] for number in numbers[:count]], Recipe(seed=seed), [])
                gains.setdefault(name, []).append(trial.las(test) - before)
    for name, values in gains.items():
        print(f"{name}: {summary(values)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--model", default="en_ud")
    parser.add_argument("--accurate-model")
    commands = parser.add_subparsers(required=True)
    first, second = commands.add_parser("gain"), commands.add_parser("order")
    first.add_argument("train", type=Path)
    first.add_argument("--test", type=Path)
    first.add_argument("--general", type=Path)
    first.add_argument("--text", action="store_true")
    first.add_argument("--set", action="append", help="Fields of Recipe")
    first.set_defaults(run=gain)
    second.add_argument("treebank", type=Path)
    second.add_argument("--halves", type=int, choices=(1, 2), default=2, help="1 skips the reverse")
    second.add_argument("--test", type=Path)
    second.add_argument("--words", type=int, default=1500, help="How many are corrected")
    second.set_defaults(run=order)
    options = parser.parse_args()
    options.run(options)
