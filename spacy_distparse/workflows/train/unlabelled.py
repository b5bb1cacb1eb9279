"""`finetune --text`: an accurate model learns the corrections, and labels more of their kind."""

from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ...pipeline.components.second_opinion import SecondOpinion
from ...pipeline.doc_io.conllu.docs import sentences_to_word_doc
from ...treebank.conllu import read_conllu
from ...treebank.file_kinds import kind_by_name
from ...treebank.sentence import Sentence
from .adapt import Recipe, Text, Tuner, Watcher
from .annotation import entity_spans
from .devices import move_to
from .replay import opening, own_parses, read_paragraphs


def read_unlabelled(path: Path, encoding: str) -> Sequence[str | Sentence]:
    """The sentences of a CoNLL-U file, or the paragraphs of any other."""
    if kind_by_name(path) == "conllu":
        return opening(read_conllu(path, encoding=encoding), path)
    return read_paragraphs(path, encoding)


def accurate_twin(nlp: Language, source: str | None, device: str) -> Language:
    """The model that would give `nlp` a second opinion. The two share their tokenizer."""
    accurate = SecondOpinion(nlp, "--accurate-model", model=source, threshold=0).accurate
    accurate.tokenizer = nlp.tokenizer
    if device != "cpu":
        move_to(accurate, device)
    return accurate


def labelled_by(
    accurate: Language,
    corrected: Sequence[Sentence],
    texts: Sequence[str | Sentence],
    recipe: Recipe,
    watcher: Watcher | None = None,
) -> Text:
    """The parses of `texts` by a model that has learned the corrections, and is changed by that.

    A treebank's sentences keep their words and boundaries, and nothing else.
    """
    tuner = Tuner(accurate, entities=any(map(entity_spans, corrected)))
    tuner.tune(corrected, [], recipe.for_teacher(), watcher=watcher)

    def bare(text: str | Sentence) -> str | Doc:
        if isinstance(text, str):
            return text
        return sentences_to_word_doc(accurate.vocab, [text], annotations=["SENT_START"])

    progress = tqdm(texts, "Labelling", disable=None, leave=False)
    return list(own_parses(accurate, map(bare, progress)))
