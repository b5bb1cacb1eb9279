"""How close pipelines come to en_core_web_trf, in annotation and in code that reads it.

    python benchmarks/drop_in.py paragraphs.txt --cache teacher.spacy

It takes the last paragraphs of the text, which no student may have trained on. It needs
en_core_web_sm, _lg and _trf, textacy and negspacy. Each figure is an F1 against the teacher.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import spacy
from negspacy.negation import Negex
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin
from textacy.extract import subject_verb_object_triples

import spacy_distparse
from spacy_distparse.treebank.textfiles import read_lines

BLANK = spacy.blank("en")
NEGEX: Negex = BLANK.create_pipe("negex")
PREPOSITIONS = [
    {"RIGHT_ID": "head", "RIGHT_ATTRS": {}},
    {"LEFT_ID": "head", "REL_OP": ">", "RIGHT_ID": "prep", "RIGHT_ATTRS": {"DEP": "prep"}},
    {"LEFT_ID": "prep", "REL_OP": ">", "RIGHT_ID": "object", "RIGHT_ATTRS": {"DEP": "pobj"}},
]


def triples(doc: Doc) -> Iterator[tuple]:
    for triple in subject_verb_object_triples(doc):
        yield tuple(tuple(token.i for token in part) for part in triple)


def prepositions(doc: Doc) -> Iterator[tuple]:
    matcher = DependencyMatcher(doc.vocab)
    matcher.add("prepositions", [PREPOSITIONS])
    return (tuple(tokens) for _, tokens in matcher(doc))


def drawn_arcs(doc: Doc) -> Iterator[tuple]:
    displacy.render(doc)  # It has to run, and draws these arcs.
    parse = displacy.parse_deps(doc, {"collapse_punct": False})
    return (tuple(arc.values()) for arc in parse["arcs"])


MEASURES: dict[str, Callable[[Doc], Iterator]] = {
    "Labelled arcs, without punctuation": lambda doc: (
        (t.i, t.head.i, t.dep_) for t in doc if not (t.is_punct or t.is_space)
    ),
    "Entities": lambda doc: ((e.start, e.end, e.label_) for e in doc.ents),
    "Tags": lambda doc: ((t.i, t.tag_) for t in doc),
    "Lemmas": lambda doc: ((t.i, t.lemma_) for t in doc),
    "Noun chunks": lambda doc: ((chunk.start, chunk.end) for chunk in doc.noun_chunks),
    "textacy's triples": triples,
    "`DependencyMatcher` on `prep` and `pobj`": prepositions,
    "negspacy's negated entities": lambda doc: (
        (e.start, e.end) for e in NEGEX(doc).ents if e._.negex
    ),
    "displaCy's arcs": drawn_arcs,
}


def last_paragraphs(path: Path, words: int) -> list[str]:
    texts = []
    for line in reversed([line for line in read_lines(path) if line.strip()]):
        texts.append(line)
        if (words := words - len(BLANK.make_doc(line))) <= 0:
            break
    return texts


def teacher_docs(texts: list[str], cache: Path) -> list[Doc]:
    if not cache.exists():
        DocBin(docs=spacy.load("en_core_web_trf").pipe(texts, batch_size=1)).to_disk(cache)
    docs = list(DocBin().from_disk(cache).get_docs(BLANK.vocab))
    if [doc.text for doc in docs] != texts:
        raise SystemExit(f"{cache} holds the parses of another text.")
    return docs


def found(docs: list[Doc], measure: Callable) -> set[tuple]:
    return {(number, item) for number, doc in enumerate(docs) for item in measure(doc)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("text", type=Path, help="a paragraph a line; may be .gz")
    parser.add_argument("--cache", type=Path, required=True, help="for the teacher's parses")
    parser.add_argument("--words", type=int, default=50_000)
    options = parser.parse_args()
    texts = last_paragraphs(options.text, options.words)
    teacher = teacher_docs(texts, options.cache)
    pipelines = {name: spacy.load(name) for name in ("en_core_web_sm", "en_core_web_lg")}
    pipelines["en_core"] = spacy_distparse.load("en_core")
    parsed = [list(nlp.pipe(texts)) for nlp in pipelines.values()]
    print(f"| | The teacher finds | {' | '.join(f'`{name}`' for name in pipelines)} |")
    print("|---|---:|---:|---:|---:|")
    for name, measure in MEASURES.items():
        wanted, *others = (found(docs, measure) for docs in (teacher, *parsed))
        scores = (200 * len(wanted & own) / (len(wanted) + len(own)) for own in others)
        print(f"| {name} | {len(wanted):,} | {' | '.join(f'{score:.1f}' for score in scores)} |")


if __name__ == "__main__":
    main()
