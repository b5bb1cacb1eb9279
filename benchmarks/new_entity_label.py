"""How well a pipeline learns a new entity label, and what that does to the rest of it.

    python benchmarks/new_entity_label.py paragraphs.txt [--models en_core en_core_web_sm]

The label is ANIMAL, for the words of a list, in sentences of the text. The examples also have the
entities that the model finds already, as spaCy's manual advises. Only `ner` is updated, with
spaCy's default optimizer. The old labels and the arcs are compared with the model's own before
training, on other sentences.
"""

import argparse
import random
import re
import time
from collections.abc import Iterable
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import filter_spans, fix_random_seed, minibatch

from spacy_distparse.treebank.textfiles import read_lines

LABEL = "ANIMAL"
ANIMALS = (
    "dog cat horse cow pig goat sheep lamb donkey mule camel elephant lion tiger leopard wolf fox "
    "deer rabbit squirrel rat monkey gorilla chimpanzee whale dolphin shark salmon trout turtle "
    "snake lizard frog crocodile eagle hawk owl pigeon sparrow parrot goose swan penguin bee ant "
    "spider butterfly mosquito beetle worm crab lobster oyster otter beaver zebra giraffe panda"
)
ANIMAL = re.compile(rf"\b({ANIMALS.replace(' ', '|')})s?\b")
TRAIN, TEST, OTHERS = 300, 300, 600  # sentences
Entity = tuple[int, int, int, str]


def read_sentences(path: Path) -> tuple[list[str], list[str]]:
    """Those with an animal, and as many others as are needed."""
    parts = (part for line in read_lines(path) for part in re.split(r"(?<=[a-z][.?!]) ", line))
    sentences = [*dict.fromkeys(s for s in parts if 30 < len(s) < 160 and s[0].isupper())]
    random.Random(0).shuffle(sentences)
    animals = [sentence for sentence in sentences if ANIMAL.search(sentence)]
    if len(animals) < TRAIN + TEST:
        raise SystemExit(f"{path} has {len(animals)} sentences with animals, not {TRAIN + TEST}.")
    return animals, [s for s in sentences[: 2 * OTHERS] if not ANIMAL.search(s)][:OTHERS]


def with_animals(nlp: Language, doc: Doc) -> Example:
    new = [Span(doc, t.i, t.i + 1, LABEL) for t in doc if ANIMAL.fullmatch(t.text)]
    entities = [(s.start_char, s.end_char, s.label_) for s in filter_spans([*new, *doc.ents])]
    return Example.from_dict(nlp.make_doc(doc.text), {"entities": entities})


def entities(docs: Iterable[Doc], *, new: bool) -> set[Entity]:
    spans = ((number, span) for number, doc in enumerate(docs) for span in doc.ents)
    return {(n, s.start, s.end, s.label_) for n, s in spans if (s.label_ == LABEL) == new}


def f1(found: set[Entity], wanted: set[Entity]) -> float:
    return 200 * len(found & wanted) / (len(found) + len(wanted))


def trial(nlp: Language, animals: list[str], others: list[str], epochs: int, drop: float) -> str:
    fix_random_seed(0)
    train = [with_animals(nlp, doc) for doc in nlp.pipe(animals[:TRAIN])]
    test = [with_animals(nlp, doc).reference for doc in nlp.pipe(animals[-TEST:])]
    before, started = list(nlp.pipe(others)), time.process_time()

    nlp.get_pipe("ner").add_label(LABEL)
    optimizer = nlp.resume_training()
    with nlp.select_pipes(enable="ner"):
        for _ in range(epochs):
            random.shuffle(train)
            for batch in minibatch(train, 8):
                nlp.update(batch, sgd=optimizer, drop=drop)

    seconds, after = time.process_time() - started, list(nlp.pipe(others))
    learned = f1(entities(nlp.pipe(doc.text for doc in test), new=True), entities(test, new=True))
    kept = f1(entities(after, new=False), entities(before, new=False))
    old, new = ([(t.head.i, t.dep_) for doc in docs for t in doc] for docs in (before, after))
    arcs = 100 * sum(a == b for a, b in zip(old, new, strict=True)) / len(old)
    return f"{learned:.1f} | {kept:.1f} | {arcs:.1f} | {seconds:.0f}"


def main() -> None:
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("text", type=Path, help="a paragraph a line; some millions of words")
    options.add_argument("--models", nargs="+", default=["en_core", "en_core_web_sm"])
    options.add_argument("--epochs", type=int, default=10)
    options.add_argument("--drop", type=float, default=0.2)
    arguments = options.parse_args()
    sentences = read_sentences(arguments.text)
    print("| Model | New label, F1 | Old labels kept, F1 | Arcs kept | CPU seconds |")
    print("|---|--:|--:|--:|--:|")
    for name in arguments.models:
        result = trial(spacy.load(name), *sentences, arguments.epochs, arguments.drop)
        print(f"| `{name}` | {result} |", flush=True)


if __name__ == "__main__":
    main()
