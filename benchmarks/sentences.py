"""How well models find a treebank's sentences, as it is written and as users' text comes.

    python benchmarks/sentences.py en_gum/dev.conllu.gz en_ud en_core en_core_web_sm

Each figure is the F1 of sentence starts, without the start of each text.

- Paragraphs are the treebank's own. Their false cuts are counted too.
- A transcript is five sentences, in lower case and without their punctuation.
- A wrapped page is twenty paragraphs of several sentences, with lines of at most 70 characters.
- A double-spaced page is the same, with a blank line after every line.
"""

import argparse
import random
import textwrap
from itertools import accumulate
from pathlib import Path

import spacy
from spacy.util import minibatch

from spacy_distparse.pipeline.training.noise import as_transcript
from spacy_distparse.treebank.conllu import paragraphs, read_conllu

Text = tuple[str, list[str]]  # with its sentences


def starts(sentences: list[str]) -> set[int]:
    """Counted in characters other than whitespace."""
    sizes = [size for each in sentences if (size := len("".join(each.split())))]
    return set(accumulate(sizes[:-1]))


def score(nlp: spacy.Language, texts: list[Text]) -> tuple[float, int]:
    """F1, and the number of false cuts."""
    right = false = missed = 0
    for doc, sentences in nlp.pipe(texts, as_tuples=True):
        found, gold = starts([each.text for each in doc.sents]), starts(sentences)
        right += len(found & gold)
        false += len(found - gold)
        missed += len(gold - found)
    return 200 * right / max(2 * right + false + missed, 1), false


def shapes(treebank: Path) -> list[list[Text]]:
    sentences = list(read_conllu(treebank))
    space = " " if 4 * sum(sum(s.spaces) for s in sentences) > sum(map(len, sentences)) else ""
    written = [[each.spelled_text() for each in own] for own in paragraphs(sentences)]
    spoken = [
        [each.spelled_text().lower() for each, _ in as_transcript(run, random.Random(0))]
        for run in minibatch([(each, None) for each in sentences], 5)
    ]
    pages = list(minibatch([own for own in written if len(own) > 1], 20))
    wrapped = [
        (
            "\n\n".join(textwrap.fill(space.join(own), break_on_hyphens=False) for own in page),
            [each for own in page for each in own],
        )
        for page in pages
    ]
    return [
        [(space.join(own), own) for own in written],
        [(space.join(own), own) for own in spoken],
        wrapped,
        [(text.replace("\n", "\n\n"), own) for text, own in wrapped],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path)
    parser.add_argument("models", nargs="+")
    arguments = parser.parse_args()
    kinds = shapes(arguments.treebank)
    print("| Model | Paragraphs | False cuts | Transcripts | Wrapped | Double-spaced |")
    print("|---|--:|--:|--:|--:|--:|")
    for model in arguments.models:
        nlp = spacy.load(model)
        (plain, false), *others = (score(nlp, texts) for texts in kinds)
        figures = " | ".join(f"{f1:.1f}" for f1, _ in others)
        print(f"| `{model}` | {plain:.1f} | {false} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
