"""Train the tokenizer alone, and give its official Words F1 on raw paragraphs.

    python benchmarks/words.py TREEBANK...

A treebank is a folder such as de_small, which starts with its language's code and holds
{train,dev,test}.conllu.gz. Prints a Markdown table.
"""

import argparse
import io
import time
from pathlib import Path

import spacy
from spacy.tokens import Doc
from udtools import udeval

from spacy_distparse.pipeline.doc_io.multiwords import (
    multiword_ranges,
    multiword_surfaces,
    word_forms,
)
from spacy_distparse.pipeline.doc_io.uncut.word_docs import word_doc
from spacy_distparse.treebank.conllu import format_sentence, raw_paragraphs, read_conllu

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "distparse.Tokenizer.v1"}}}


def as_conllu(doc: Doc) -> str:
    """One flat sentence, which is all that the scorer needs to compare words."""
    doc = word_doc(doc)
    surfaces = multiword_surfaces(doc)
    ends = {start: end for start, end, _ in multiword_ranges(doc)}
    lines = []
    for index, form in enumerate(word_forms(doc)):
        if index in ends:
            lines.append(f"{index + 1}-{ends[index]}\t{surfaces[index]}" + "\t_" * 8)
        lines.append(f"{index + 1}\t{form}\t_\t_\t_\t_\t{min(index, 1)}\tdep\t_\t_")
    return "\n".join(lines) + "\n\n"


def words_f1(nlp: spacy.Language, gold: Path) -> float:
    sentences = list(read_conllu(gold))
    docs = nlp.pipe(" ".join(text.split()) for text in raw_paragraphs(sentences))
    files = "".join(map(format_sentence, sentences)), "".join(map(as_conllu, docs))
    scores = udeval.evaluate(*(udeval.load_conllu(io.StringIO(each), "", {}) for each in files))
    return 100 * scores["Words"].f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, nargs="+")
    print("| Treebank | Words F1, dev | Words F1, test | Training, CPU seconds | File, MB |")
    print("|---|---|---|---|---|")
    for treebank in parser.parse_args().treebanks:
        train, dev, test = (treebank / f"{split}.conllu.gz" for split in ("train", "dev", "test"))
        nlp = spacy.blank(treebank.name.split("_")[0], config=CONFIG)
        start = time.process_time()
        nlp.tokenizer.initialize(list, nlp=nlp, train=str(train), dev=str(dev))
        seconds = time.process_time() - start
        scores = " | ".join(f"{words_f1(nlp, gold):.2f}" for gold in (dev, test))
        size = len(nlp.tokenizer.to_bytes()) / 1e6
        print(f"| `{treebank.name}` | {scores} | {seconds:.0f} | {size:.1f} |", flush=True)


if __name__ == "__main__":
    main()
