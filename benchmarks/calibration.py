"""Whether the confidence of arcs holds on each kind of text.

    python benchmarks/calibration.py GOLD.conllu... [--model M] [--genres]

Each file is parsed from its gold words and sentences, from its raw paragraphs, and as a transcript:
five sentences at a time, in lower case and without punctuation. Labels are compared without
subtypes, as in LAS. In raw text, a word that is split wrongly is a mistake, as are its dependents.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_distparse.pipeline.doc_io.conllu.docs import sentences_to_doc
from spacy_distparse.pipeline.doc_io.extensions.confidence import read_confidence
from spacy_distparse.treebank.conllu import Sentence, paragraphs, raw_paragraphs, read_conllu
from spacy_distparse.workflows.corpus.parse_job import load_pipeline

BINS = 10
Word = tuple[str, int, str]  # its form, the place of its head, and its label


def binned(confidence: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each occupied bin's share of the words, mean confidence and accuracy."""
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    counts, sums, hits = (np.bincount(bins, weights, BINS) for weights in (None, confidence, right))
    used = counts > 0
    return counts[used] / len(bins), sums[used] / counts[used], hits[used] / counts[used]


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    shares, claimed, accuracy = binned(confidence, right)
    return float(shares @ np.abs(claimed - accuracy))


def gold_words(sentences: list[Sentence]) -> list[Word]:
    """End to end. A root is its own head."""
    words: list[Word] = []
    for s in sentences:
        heads = [len(words) + (head - 1 if head else i) for i, head in enumerate(s.heads)]
        words += zip(s.forms, heads, s.deprels, strict=True)
    return words


def transcript(sentences: list[Sentence]) -> tuple[str, list[Word]]:
    words = gold_words(sentences)
    kept = {old: new for new, old in enumerate(i for i, w in enumerate(words) if w[2] != "punct")}
    joined = [
        any(token.first <= word < token.last for token in s.multiwords)
        for s in sentences
        for word in range(1, len(s) + 1)
    ]
    text = "".join(words[i][0].lower() + ("" if joined[i] else " ") for i in kept)
    return text.strip(), [(words[i][0], kept.get(words[i][1], -1), words[i][2]) for i in kept]


def arcs(words: list[Word]) -> list[tuple]:
    """With each word as the letters that it spans, so that two splittings can be compared."""
    ends = list(accumulate(len("".join(form.split())) for form, _, _ in words))
    spans = list(zip([0, *ends], ends, strict=False))
    return [(spans[i], spans[w[1]], w[2].lower().split(":")[0]) for i, w in enumerate(words)]


def outcomes(doc: Doc, gold: list[Word]) -> Iterator[tuple[float, bool]]:
    right = set(arcs(gold))
    found = arcs([(token.text, token.head.i, token.dep_) for token in doc])
    for token, arc, confidence in zip(doc, found, read_confidence(doc).arc, strict=True):
        if not token.is_space:
            yield confidence, arc in right


def inputs(nlp: Language, sentences: list[Sentence]) -> dict[str, list[tuple]]:
    """Each kind of input, as pairs of a text or Doc and its gold words."""
    given = [sentences_to_doc(nlp.vocab, [s], annotations=["SENT_START"]) for s in sentences]
    raw = zip(raw_paragraphs(sentences), map(gold_words, paragraphs(sentences)), strict=True)
    return {
        "gold words": [(doc, gold_words([s])) for doc, s in zip(given, sentences, strict=True)],
        "raw text": list(raw),
        "transcript": [transcript(run) for run in minibatch(sentences, 5)],
    }


def by_genre(sentences: list[Sentence]) -> dict[str, list[Sentence]]:
    """From IDs such as GUM_news_iodine and reviews-001."""
    genres, genre = defaultdict(list), ""
    for sentence in sentences:
        if found := re.search(r"newdoc id = (?:GUM_)?([a-z]+)", " ".join(sentence.comments)):
            genre = found[1]
        genres[genre].append(sentence)
    return genres


def main() -> None:
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("treebanks", type=Path, nargs="+")
    options.add_argument("--model", help="a pipeline; default: the bundled one")
    options.add_argument("--genres", action="store_true", help="also score each genre alone")
    arguments = options.parse_args()
    nlp = load_pipeline(arguments.model)
    print("| Text | Input | Words | Mean confidence | Right | Calibration error |")
    print("|---|---|--:|--:|--:|--:|")
    for path in arguments.treebanks:
        sentences = list(read_conllu(path, check_trees=True))
        parts = {f"{path.parent.name}/{path.name}": sentences}
        for name, part in (parts | (by_genre(sentences) if arguments.genres else {})).items():
            for kind, pairs in inputs(nlp, part).items():
                parsed = nlp.pipe(pairs, as_tuples=True)
                confidence, right = np.array([o for pair in parsed for o in outcomes(*pair)]).T
                figures = confidence.mean(), right.mean(), calibration_error(confidence, right)
                cells = " | ".join(f"{figure:.3f}" for figure in figures)
                print(f"| {name} | {kind} | {len(right):,} | {cells} |")


if __name__ == "__main__":
    main()
