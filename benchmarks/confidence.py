"""How good the parser's confidence is: calibration, k-best trees, and finding planted errors.

    python benchmarks/confidence.py TEST.conllu [--model M] [--text RAW] [--plot FILE]
    python benchmarks/confidence.py TRAIN.conllu --jackknife 5

Words and sentences are the treebank's. Labels are compared without subtypes, as in LAS.
"""

import argparse
import copy
import random
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from calibration import binned, calibration_error
from sklearn.metrics import roc_auc_score
from spacy.language import Language
from spacy.util import minibatch

from spacy_distparse.pipeline.doc_io.conllu.docs import sentences_to_doc
from spacy_distparse.pipeline.doc_io.extensions.confidence import read_confidence
from spacy_distparse.review.doubts import Doubts, Judge, find_parser
from spacy_distparse.review.jackknife import jackknife_doubts
from spacy_distparse.review.ranking import Review
from spacy_distparse.treebank.conllu import Sentence, read_conllu
from spacy_distparse.treebank.textfiles import read_lines
from spacy_distparse.trees.structure import dominance
from spacy_distparse.workflows.corpus.parse_job import load_pipeline

PLANTED_SHARE = 0.05
Place = tuple[int, int]
Outcomes = dict[str, tuple[np.ndarray, np.ndarray]]


def row(measure: str, value: str) -> None:
    print(f"| {measure} | {value} |", flush=True)


def parse(nlp: Language, sentences: list[Sentence]) -> list:
    given = ["SENT_START"]
    return list(nlp.pipe(sentences_to_doc(nlp.vocab, [s], annotations=given) for s in sentences))


def outcomes(docs: list, sentences: list[Sentence]) -> Outcomes:
    """The confidence in each word's head and arc, and whether that is right."""
    tokens = [token for doc in docs for token in doc]
    heads = [0 if token.head == token else token.head.i + 1 for token in tokens]
    labels = [token.dep_.lower().split(":")[0] for token in tokens]
    right_head = np.array(heads) == [head for s in sentences for head in s.heads]
    gold_labels = [label.split(":")[0] for s in sentences for label in s.deprels]
    head, arc = np.concatenate([read_confidence(doc)[:2] for doc in docs], axis=1)
    return {
        "head": (head, right_head),
        "arc": (arc, right_head & (np.array(labels) == gold_labels)),
    }


def report_calibration(found: Outcomes, note: str) -> None:
    for measure, compute in (
        ("Expected calibration error", calibration_error),
        ("Area under the ROC curve", lambda confidence, right: roc_auc_score(right, confidence)),
    ):
        values = " / ".join(f"{compute(*pair):.3f}" for pair in found.values())
        row(f"{measure}, head / arc{note}", values)


def report_oracle(nlp: Language, docs: list, sentences: list[Sentence]) -> None:
    parser = find_parser(nlp)
    best = oracle = 0
    for doc, sentence in zip(docs, sentences, strict=True):
        hits = [np.equal(tree.heads, sentence.heads).sum() for tree in parser.kbest(doc[:], k=10)]
        best, oracle = best + hits[0], oracle + max(hits)
    best, oracle = 100 * np.array([best, oracle]) / sum(map(len, sentences))
    row("UAS of the best tree / oracle of the 10 best", f"{best:.1f} / {oracle:.1f}")


def plant(sentences: list[Sentence], kinds: list[str]) -> tuple[list[Sentence], dict[Place, str]]:
    """Change some "heads" (to others that keep a tree) or "labels", and say where."""
    rng = random.Random(0)
    sentences = copy.deepcopy(sentences)
    labels = sorted({label for s in sentences for label in s.deprels} - {"root"})
    places = [(number, i) for number, s in enumerate(sentences) for i in range(len(s))]
    count = round(PLANTED_SHARE * len(places))
    planted: dict[Place, str] = {}
    for number, i in rng.sample(places, len(places)):
        if len(planted) == count * len(kinds):
            break
        sentence, kind = sentences[number], kinds[len(planted) // count]
        if kind == "heads":
            outside = np.flatnonzero(~dominance(sentence.heads)[:, i + 1])
            values, options = sentence.heads, outside[1:].tolist()
        else:
            values, options = sentence.deprels, labels if sentence.heads[i] else []
        if options := [option for option in options if option != values[i]]:
            values[i] = rng.choice(options)
            planted[number, i] = kind
    return sentences, planted


def report_planted(
    sentences: list[Sentence], kinds: list[str], judge: Callable[[list], list[Doubts]]
) -> None:
    """Each kind is ranked against the unchanged arcs."""
    spoiled, planted = plant(sentences, kinds)
    ranked = [
        planted.get(place[:2]) for place in Review("", spoiled, judge(spoiled), True).ranked()
    ]
    for kind in kinds:
        count = ranked.count(kind)
        found = [entry for entry in ranked if entry in (kind, None)][:count].count(kind)
        row(f"Changed {kind} among as many top-ranked arcs", f"{found / count:.1%} of {count:,}")


def report_speed(nlp: Language, text: Path) -> None:
    """Alternate the setting over runs of paragraphs, so that no text is parsed twice."""
    paragraphs = list(deque(filter(None, read_lines(text)), maxlen=7000))
    deque(nlp.pipe(paragraphs[:-5000]), maxlen=0)
    parser = find_parser(nlp)
    seconds, words = np.zeros(2), np.zeros(2)
    for index, run in enumerate(minibatch(paragraphs[-5000:], 50)):
        side = (index + 1) // 2 % 2
        parser.confidence = bool(side)
        started = time.process_time()
        words[side] += sum(map(len, nlp.pipe(run)))
        seconds[side] += time.process_time() - started
    without, with_confidence = words / seconds
    row("Speed lost to confidence in `nlp.pipe`", f"{1 - with_confidence / without:.1%}")


def plot(found: Outcomes, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5, 5.4), layout="constrained")
    curve, sizes = figure.subplots(2, sharex=True, height_ratios=[4, 1])
    curve.plot([0, 1], [0, 1], color="0.6", linestyle=":", label="perfect calibration")
    for name, pair in found.items():
        shares, claimed, accuracy = binned(*pair)
        curve.plot(claimed, accuracy, marker="o", label=f"{name}_confidence")
        sizes.plot(claimed, 100 * shares, marker="o")
    curve.set(ylabel="Share that is right", xlim=(0, 1.01), ylim=(0, 1.01))
    curve.legend(frameon=False)
    sizes.set(xlabel="Mean confidence in the bin", ylabel="% of words", yscale="log")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def main() -> None:
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("treebank", type=Path)
    options.add_argument("--model", help="a pipeline; default: the bundled one")
    options.add_argument("--text", type=Path, help="a paragraph a line; the last 5,000 are timed")
    options.add_argument("--plot", type=Path, help="where to save the reliability plot")
    options.add_argument("--jackknife", type=int, metavar="K", help="only plant and find errors")
    arguments = options.parse_args()
    torch.set_num_threads(1)
    sentences = list(read_conllu(arguments.treebank, check_trees=True))
    print("| Measure | Result |\n|---|---|")
    if arguments.jackknife:
        # Both kinds at once halve the training, and leave the parsers noisier data to learn from.
        started, folds = time.process_time(), arguments.jackknife
        report_planted(sentences, ["heads", "labels"], lambda s: jackknife_doubts(s, folds))
        row(f"CPU time for {len(sentences):,} sentences", f"{time.process_time() - started:.0f} s")
        return
    nlp = load_pipeline(arguments.model)
    docs = parse(nlp, sentences)
    found = outcomes(docs, sentences)
    report_calibration(found, "")
    find_parser(nlp).marginals = True
    report_calibration(outcomes(parse(nlp, sentences), sentences), ", with `marginals`")
    find_parser(nlp).marginals = False
    report_oracle(nlp, docs, sentences)
    for kind in ("heads", "labels"):
        report_planted(sentences, [kind], lambda spoiled: list(Judge(nlp, spoiled)(spoiled)))
    if arguments.text:
        report_speed(nlp, arguments.text)
    if arguments.plot:
        plot(found, arguments.plot)


if __name__ == "__main__":
    main()
