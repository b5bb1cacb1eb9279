"""The accurate models beside spaCy's own, in each language for which one of those is installed.

    python benchmarks/spacy_peers.py DATA [--parsed output/xx_ud_trf/parsed] [--cache FOLDER]

`--parsed` is where `distparse remake` or `publish` left our parses of the test sets. spaCy's
models parse the same raw text, once, into `--cache`. CLAS is the official scorer's. Lemmas are
those of nouns, verbs and adjectives, in lower case and without compound marks, because models of
different treebanks disagree on the rest.
"""

import argparse
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import spacy
from udtools import udeval

from spacy_distparse import doc_to_sentences, read_conllu, write_conllu
from spacy_distparse.treebank.alignment import Layout
from spacy_distparse.treebank.conllu import raw_paragraphs
from spacy_distparse.workflows.multilingual.sources import read_languages
from spacy_distparse.workflows.project.card import markdown_table, read_card, with_section

# Beside each language's first treebank, these: spaCy's model learned from their training files.
PEERS_OWN = {"fr_sequoia", "es_ancora"}
OTHER_LABELS = {"de", "zh"}  # whose peers' trees are not UD's
NO_LEMMAS = {"zh"}
WITHOUT_MARKS = str.maketrans("", "", "#_")


def peer_of(lang: str) -> str | None:
    names = (f"{lang}_core_{kind}_{size}" for size in ("md", "lg") for kind in ("news", "web"))
    return next(filter(find_spec, names), None)


def parse(peer: str, gold: Path, output: Path) -> None:
    # The Russian model of spaCy 3.4 names a library that Python 3.11 cannot run.
    config = {"components.lemmatizer.mode": "pymorphy3"} if peer.startswith("ru") else {}
    nlp = spacy.load(peer, exclude=["ner"], config=config)
    docs = nlp.pipe(filter(None, raw_paragraphs(read_conllu(gold))))
    write_conllu(output, [sentence for doc in docs for sentence in doc_to_sentences(doc)])


def lemmas(path: Path) -> Iterator[tuple[int, str, str, str]]:
    """Each word's place in the text, form, UPOS tag and lemma."""
    sentences = list(read_conllu(path))
    columns = (row for each in sentences for row in zip(each.upos, each.lemmas, strict=True))
    for word, (tag, lemma) in zip(Layout(sentences).words, columns, strict=True):
        yield word.start, word.form, tag, lemma.lower().translate(WITHOUT_MARKS)


def lemma_accuracy(gold: Path, system: Path) -> float:
    found = {(start, lemma) for start, _, _, lemma in lemmas(system)}
    right = [
        (start, lemma) in found
        for start, form, tag, lemma in lemmas(gold)
        if tag in ("NOUN", "VERB", "ADJ") and form.isalpha() and lemma
    ]
    return 100 * sum(right) / len(right)


def scores(gold: Path, system: Path) -> list[str]:
    """Words, CLAS and lemmas."""
    found = udeval.evaluate(*(udeval.load_conllu_file(str(path)) for path in (gold, system)))
    values = 100 * found["Words"].f1, 100 * found["CLAS"].f1, lemma_accuracy(gold, system)
    return [f"{value:.1f}" for value in values]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    options.add_argument("data", type=Path, help="The recipes' data folder.")
    options.add_argument("--parsed", type=Path, help="Without it, only the peers are scored.")
    options.add_argument("--cache", type=Path, default=Path("output/peers"))
    options.add_argument("--page", type=Path, help="A page of the manual, to put the table in.")
    given = options.parse_args()

    rows = []
    for lang, language in read_languages(given.data).items():
        first, *others = language.treebanks
        peer = peer_of(lang)
        for treebank in [first, *(t for t in others if t.name in PEERS_OWN)] if peer else ():
            gold, theirs = (given.cache / f"{treebank.name}.{n}.conllu" for n in ("gold", peer))
            if not theirs.exists():
                write_conllu(gold, treebank.sentences("test"))  # The scorer reads no gzip.
                parse(peer, gold, theirs)
            peers, ours = scores(gold, theirs), [""] * 3
            if given.parsed:
                ours = scores(gold, given.parsed / f"{treebank.name}.conllu")
            peers[1] = "" if lang in OTHER_LABELS else peers[1]
            peers[2] = "" if lang in NO_LEMMAS else peers[2]
            pairs = (cell for pair in zip(ours, peers, strict=True) for cell in pair)
            rows.append([f"`{treebank.name}`", f"`{peer}`", *pairs])
    measures = [cell for name in ("Words", "CLAS", "Lemmas") for cell in (name, "spaCy")]
    table = markdown_table(["Test set", "spaCy's model", *measures], rows, range(2, 8))
    print(table)
    if given.page:
        page = with_section(read_card(given.page, "peers"), table, "peers")
        given.page.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
