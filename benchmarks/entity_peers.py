"""The fast models' entities beside those of spaCy's models.

    python benchmarks/entity_peers.py DATA de es fr pt

Each model reads the sentences of the language's test set one at a time. Only PER, ORG and LOC
count, so spaCy's models lose nothing by finding MISC too.
"""

import argparse
from pathlib import Path

import spacy
from spacy_peers import peer_of

from spacy_distparse import Sentence
from spacy_distparse.workflows.multilingual.sources import read_language
from spacy_distparse.workflows.project.card import markdown_table
from spacy_distparse.workflows.project.family.scoring import Test, entity_score, gold_of

LABELS = ("PER", "ORG", "LOC")


def f1(model: str, gold: list[Sentence]) -> str:
    docs = list(spacy.load(model).pipe(sentence.text for sentence in gold))
    for doc in docs:
        doc.ents = [entity for entity in doc.ents if entity.label_ in LABELS]
    return f"{entity_score(gold, docs).f1:.1f}"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("data", type=Path, help="The recipes' data folder.")
    options.add_argument("languages", nargs="+")
    given = options.parse_args()

    rows = []
    for lang in given.languages:
        entities, peer = read_language(given.data, lang).entities, peer_of(lang)
        if entities is None or peer is None:
            raise SystemExit(f"{lang} has no set of entities, or no model of spaCy's is installed.")
        gold = gold_of(Test(entities.name, Path(), entities=entities))
        rows.append([f"`{entities.name}`", f1(f"{lang}_ud", gold), f1(peer, gold)])
    print(markdown_table(["Test set", "The fast model", "spaCy's"], rows, range(1, 3)))


if __name__ == "__main__":
    main()
