"""How well `entity_confidence` tells right entities from wrong ones, and what it costs.

    python benchmarks/entity_confidence.py en_ewt-ud-test.iob2 [--model M] [--text RAW]

The file is one of Universal NER, whose sentences are parsed from their raw text. People,
organisations and places are scored. The two schemes differ in whether a name takes its "the" and
its "'s", so those are ignored.
"""

import argparse
import re
import time
from collections import deque
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
from calibration import calibration_error
from confidence import row
from sklearn.metrics import roc_auc_score
from spacy.language import Language
from spacy.util import minibatch

from spacy_distparse.treebank.textfiles import read_lines
from spacy_distparse.workflows.corpus.parse_job import load_pipeline

KINDS = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}
THRESHOLD = 0.9


def plain(name: str) -> str:
    return re.sub(r"^the |\s*['’]s?$", "", name.lower()).replace(" ", "")


def sentences(path: Path) -> Iterator[tuple[str, set[tuple[str, str]]]]:
    """Each one's text, and its entities' names and kinds."""
    for is_sentence, lines in groupby(read_lines(path), bool):
        text, entities = "", []
        for line in lines:
            if line.startswith("# text = "):
                text = line.removeprefix("# text = ")
            elif line[:1].isdigit():
                _, form, tag, *_ = line.split("\t")
                if tag.startswith("B"):
                    entities.append([form, tag[2:]])
                elif tag.startswith("I") and entities:
                    entities[-1][0] += f" {form}"
        if is_sentence:
            yield text, {(plain(name), kind) for name, kind in entities}


def outcomes(nlp: Language, path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The confidence in each entity, and whether it is right."""
    found = [
        (span._.entity_confidence, (plain(span.text), KINDS[span.label_]) in gold)
        for doc, gold in nlp.pipe(sentences(path), as_tuples=True)
        for span in doc.ents
        if span.label_ in KINDS
    ]
    return np.array([pair[0] for pair in found]), np.array([pair[1] for pair in found])


def report_cost(nlp: Language, text: Path) -> None:
    """Switch the confidence of entities alone, over runs of paragraphs that are each read once."""
    paragraphs = list(deque(filter(None, read_lines(text)), maxlen=7000))
    deque(nlp.pipe(paragraphs[:-5000]), maxlen=0)
    *others, (_, recognizer) = nlp.pipeline
    seconds, words, rest = np.zeros(2), np.zeros(2), 0.0
    for index, run in enumerate(minibatch(paragraphs[-5000:], 25)):
        started, side = time.process_time(), (index + 1) // 2 % 2
        with nlp.select_pipes(enable=[name for name, _ in others]):
            docs = list(nlp.pipe(run))
        recognizer.backbone.options.confidence = bool(side)
        halfway = time.process_time()
        recognizer.set_annotations(docs, recognizer.predict(docs))
        seconds[side] += time.process_time() - halfway
        rest += halfway - started
        words[side] += sum(map(len, docs))
        recognizer.backbone.options.confidence = True
    without, with_confidence = rest / words.sum() + seconds / words
    row("Speed lost to it in `nlp.pipe`", f"{1 - without / with_confidence:.1%}")


def main() -> None:
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("entities", type=Path)
    options.add_argument("--model", default="en_core")
    options.add_argument("--text", type=Path, help="a paragraph a line; the last 5,000 are timed")
    arguments = options.parse_args()
    nlp = load_pipeline(arguments.model)
    confidence, right = outcomes(nlp, arguments.entities)
    sure = confidence >= THRESHOLD
    print("| Measure | Result |\n|---|---|")
    row("Entities found / share that is right", f"{len(right):,} / {right.mean():.1%}")
    row("Mean confidence", f"{confidence.mean():.1%}")
    row(
        f"Share at {THRESHOLD} or more / of those, right",
        f"{sure.mean():.1%} / {right[sure].mean():.1%}",
    )
    row("Area under the ROC curve", f"{roc_auc_score(right, confidence):.3f}")
    row("Expected calibration error", f"{calibration_error(confidence, right):.3f}")
    if arguments.text:
        report_cost(nlp, arguments.text)


if __name__ == "__main__":
    main()
