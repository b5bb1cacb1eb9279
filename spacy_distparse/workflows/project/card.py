"""A model's scores, as meta.json holds them and as its card shows them."""

import re
from collections.abc import Container, Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language

from ...errors import DistparseError
from ...pipeline.doc_io.conllu.docs import sentences_to_doc
from ...pipeline.doc_io.conllu.export import doc_to_sentences
from ...pipeline.training.labelled_text import find_shards
from ...treebank.conllu import raw_paragraphs, read_conllu
from ...treebank.scores import evaluate
from .recipe import GoldSet

_MEASURES = ("Words", "Sentences", "UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS", "CLAS")

Row = dict[str, Any]
"""The test set's title in "text", the kind of "input", and percentages by name in "measures"."""


def score_rows(nlp: Language, test: GoldSet, gold_path: Path) -> list[Row]:
    """The CoNLL 2018 measures that mean something for this model, test set and input."""
    gold = [sentence for file in find_shards(gold_path) for sentence in read_conllu(file)]
    rows = []
    for kind in test.inputs:
        if kind == "raw text":
            docs = nlp.pipe(filter(None, raw_paragraphs(gold)))
            left_out = set()
        else:
            docs = nlp.pipe(
                sentences_to_doc(nlp.vocab, [s], annotations=["SENT_START"]) for s in gold
            )
            left_out = {"Words", "Sentences"}
        parsed = [sentence for doc in docs for sentence in doc_to_sentences(doc)]
        if not all(any(tag != "_" for s in side for tag in s.xpos) for side in (gold, parsed)):
            left_out.add("XPOS")
        if any("pobj" in sentence.deprels for sentence in gold):
            left_out.add("CLAS")  # It knows content words by UD's labels.
        found = evaluate(gold, parsed, punctuation=test.punctuation)
        measures = {name: round(found[name].f1, 2) for name in _MEASURES if name not in left_out}
        rows.append({"text": test.text, "input": kind, "measures": measures})
    return rows


def markdown_table(
    header: list[str], rows: Iterable[list[str]], numbers: Container[int] = ()
) -> str:
    """The columns at the places in `numbers` are aligned right."""
    rule = "|" + "".join("---:|" if place in numbers else "---|" for place in range(len(header)))
    first, *rest = (f"| {' | '.join(cells)} |" for cells in (header, *rows))
    return "\n".join([first, rule, *rest]) + "\n"


def score_table(rows: list[Row]) -> str:
    names = [n for n in (*_MEASURES, "Entities") if any(n in row["measures"] for row in rows)]
    lines = []
    for row in rows:
        cells = [f"{row['measures'][n]:.1f}" if n in row["measures"] else "" for n in names]
        lines.append([row["text"], row["input"].capitalize(), *cells])
    return markdown_table(["Text", "Input", *names], lines, range(2, 2 + len(names)))


def _section(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)


def read_card(path: Path, section: str = "scores") -> str:
    text = path.read_text("utf-8")
    if not _section(section).search(text):
        raise DistparseError(
            f"{path} has no place for the {section}. "
            f"Add the lines <!-- {section} --> and <!-- /{section} -->."
        )
    return text


def with_section(card: str, content: str, section: str = "scores") -> str:
    return _section(section).sub(lambda _: f"\n{content}\n", card)


def with_scores(card: str, rows: list[Row]) -> str:
    return with_section(card, score_table(rows))
