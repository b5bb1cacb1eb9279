"""Write what the installed package makes of the sample, a file for each feature, in a folder.

Run it where assets/sample and tests/fixtures are.
"""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

import spacy

import spacy_distparse
from spacy_distparse.cli.main import run

TEXT, GOLD = "assets/sample/text.txt", "assets/sample/test.conllu"
SAVED = "tests/fixtures/format1/ud"
PARAGRAPHS = Path(TEXT).read_text(encoding="utf-8").split("\n\n")


def commands(folder: Path) -> dict[str, list[str]]:
    """Each file, and the command that prints it."""
    bundled, saved = str(folder / "words.conllu"), str(folder / "saved.conllu")
    return {
        "text.conllu": ["parse", TEXT, "--confidence"],
        "text.jsonl": ["parse", TEXT, "--confidence", "--format", "jsonl"],
        "words.conllu": ["parse", GOLD, "--confidence"],
        "saved.conllu": ["parse", GOLD, "--confidence", "--model", SAVED],
        "kept.conllu": ["parse", GOLD, "--confidence", "--keep-heads"],
        "evaluate.txt": ["evaluate", GOLD, bundled],
        "vote.conllu": ["vote", GOLD, bundled, saved],
        "review-text.tsv": ["review", TEXT, "--format", "tsv"],
        "review-gold.html": ["review", GOLD, "--format", "html"],
    }


def rows(doc: spacy.tokens.Doc) -> Iterator[object]:
    for token in doc:
        yield token.text, token.lemma_, token.pos_, token.tag_, token.morph, token.ent_type_
        yield token.head.i, token.dep_, token._.arc_confidence, token._.head_candidates


def columns() -> Iterator[object]:
    for doc in spacy_distparse.load().pipe(PARAGRAPHS):
        yield from rows(doc)


def kbest() -> Iterator[object]:
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("fog_parser", config={"marginals": True})
    for doc in nlp.pipe(PARAGRAPHS):
        yield from rows(doc)
        yield from (parser.kbest(sent, k=5) for sent in doc.sents)


def constraints() -> Iterator[object]:
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("fog_parser", config={"overwrite": False, "spans": "whole"})
    for doc in map(nlp.make_doc, PARAGRAPHS):
        doc[0].head, doc[0].dep_ = doc[2], "dep"
        doc.spans["whole"] = [doc[3:6]]
        yield from rows(nlp(doc))
        yield parser.kbest(next(doc.sents), k=3)


def filter_and_ensemble() -> Iterator[object]:
    for doc in spacy.load(SAVED).pipe(PARAGRAPHS):
        yield doc[:]._.arc_mask.tobytes().hex()
    nlp = spacy.blank("en")
    ensemble = nlp.add_pipe("mbr_ensemble", config={"members": [SAVED], "probabilities": True})
    ensemble.add_member(spacy_distparse.load())
    for doc in nlp.pipe(PARAGRAPHS):
        yield from rows(doc)


def main(folder: Path) -> None:
    folder.mkdir()
    for name, arguments in commands(folder).items():
        with (folder / name).open("w", encoding="utf-8") as file, contextlib.redirect_stdout(file):
            if run(arguments):
                sys.exit(f"distparse {' '.join(arguments)} failed.")
    for feature in columns, kbest, constraints, filter_and_ensemble:
        lines = "".join(f"{item!r}\n" for item in feature())
        (folder / f"{feature.__name__}.txt").write_text(lines, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
