"""Treebanks and Docs as the written tokens that the tokenizer learns from."""

from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...treebank.conllu import read_conllu
from ...words.splitting.gold import Written, WrittenPassage, treebank_passages
from ..doc_io.multiwords import multiword_ranges, multiword_surfaces
from .corpus import dev_corpus, distinct
from .whole_tokens import COPY


def read_passages(path: str, nlp: Language) -> list[WrittenPassage]:
    if Path(path).suffix == ".spacy" or Path(path).is_dir():
        return example_passages(dev_corpus(path)(nlp))
    return treebank_passages(read_conllu(path))


def example_passages(examples: Iterable[Example]) -> list[WrittenPassage]:
    passages: list[WrittenPassage] = [
        written_tokens(example.reference)
        for example in distinct(examples)
        if COPY not in example.reference.user_data
    ]
    # What spaCy makes up when `initialize` is called with no examples.
    if [[token.form for token in passage] for passage in passages] == [["x", "y", "z"]]:
        return []
    return [passage for passage in passages if passage]


def written_tokens(doc: Doc) -> list[Written]:
    surfaces = multiword_surfaces(doc)
    ranges = {start: (end, words) for start, end, words in multiword_ranges(doc)}
    tokens: list[Written] = []
    start = 0
    while start < len(doc):
        end, words = ranges.get(start, (start + 1, ()))
        if not doc[start].is_space:
            space = bool(doc[end - 1].whitespace_) or (end < len(doc) and doc[end].is_space)
            tokens.append(Written(surfaces.get(start, doc[start].text), space, words))
        start = end
    return tokens
