"""A pipeline's own parses of general text, which it goes on learning so as not to forget."""

import random
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ...errors import DistparseError
from ...model.description import Vocabulary
from ...pipeline.doc_io.conllu.export import Exporter
from ...pipeline.doc_io.extensions.confidence import read_confidence
from ...pipeline.doc_io.uncut.word_docs import word_doc
from ...pipeline.training.corpus import Voted
from ...treebank.sentence import Sentence
from ..corpus.texts import read_texts
from ..distil.label_text import teacher_votes

MOST_WORDS = 100_000

_ENOUGH_WORDS = 20_000  # A model learns fewer by heart, and forgets the rest of the language.
_DRAWN_WORDS = 12_000
_OPEN_CLASSES = frozenset(("ADJ", "ADV", "NOUN", "PROPN", "VERB"))
_SWAPPED_SHARE = 0.6
_MOST_COPIES = 20
_LONGEST_DRAWN = 30
_FULL_STOPS = frozenset(".!?。।؟")

Unit = TypeVar("Unit", str, Sentence)


def shipped_text(lang: str) -> list[str]:
    """The paragraphs of general text that were written for this package in a language, if any."""
    path = Path(str(files(__package__) / "general_text" / f"{lang}.txt"))
    return read_paragraphs(path) if path.is_file() else []


def replay_of(nlp: Language, vocabulary: Vocabulary, paragraphs: list[str]) -> list[list[Voted]]:
    """The pipeline's parses of general text, which is eked out from its vocabulary if it is short.

    Added are words drawn at random, and copies of the text that have some of those words in them.
    """
    replayed = list(own_parses(nlp, paragraphs))
    words = sum(len(sentence) for passage in replayed for sentence, _ in passage)
    if words >= _ENOUGH_WORDS:
        return replayed
    drawn = list(own_parses(nlp, drawn_text(vocabulary)))
    if not words:
        return drawn
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for sentence, _ in chain.from_iterable(drawn):
        for form, tags in _open_class_words(sentence).values():
            alike[tags].append(form.lower())
    generator = random.Random(0)
    copies = (
        " ".join(_varied(sentence, alike, generator) for sentence, _ in passage)
        for passage in replayed * min(_ENOUGH_WORDS // words, _MOST_COPIES)
    )
    return replayed + drawn + list(own_parses(nlp, copies))


def _open_class_words(sentence: Sentence) -> dict[int, tuple[str, tuple[str, ...]]]:
    """The form and tags, by index, of each word that another could replace."""
    inner = {i for token in sentence.multiwords for i in range(token.first - 1, token.last)}
    rows = enumerate(zip(sentence.forms, sentence.upos, sentence.xpos, sentence.feats, strict=True))
    return {
        index: (form, tuple(tags))
        for index, (form, *tags) in rows
        if tags[0] in _OPEN_CLASSES and form.isalpha() and index not in inner
    }


def _varied(
    sentence: Sentence, alike: dict[tuple[str, ...], list[str]], generator: random.Random
) -> str:
    """The sentence's text, with some words swapped for others that have the same tags."""
    forms = sentence.forms.copy()
    for index, (form, tags) in _open_class_words(sentence).items():
        if tags in alike and generator.random() < _SWAPPED_SHARE:
            other = generator.choice(alike[tags])
            forms[index] = other.capitalize() if form[0].isupper() else other
    return replace(sentence, forms=forms).spelled_text()


def drawn_text(vocabulary: Vocabulary) -> list[str]:
    """Paragraphs of words that are drawn at random, each as often as the model has met it."""
    words = random.Random(0).choices(vocabulary.words, vocabulary.counts, k=_DRAWN_WORDS)
    sentences: list[str] = []
    sentence: list[str] = []
    for word in words:
        sentence.append(word if sentence else word.capitalize())
        if word in _FULL_STOPS or len(sentence) == _LONGEST_DRAWN:
            sentences.append(" ".join(sentence[:-1]) + " " * (word not in _FULL_STOPS) + word)
            sentence = []
    return [" ".join(group) for group in minibatch(sentences, 3)]


def opening(texts: Iterable[Unit], path: Path) -> list[Unit]:
    """The first `MOST_WORDS` of the paragraphs or sentences of a file."""
    kept, words = [], 0
    for text in texts:
        if words >= MOST_WORDS:
            print(f"Reading only the first {MOST_WORDS:,} words of {path}.", file=sys.stderr)
            break
        kept.append(text)
        # A script without spaces has a word in every few characters.
        words += max(len(text.split()), len(text) // 8) if isinstance(text, str) else len(text)
    if not words:
        raise DistparseError(f"{path} holds no text.")
    return kept


def read_paragraphs(path: Path, encoding: str = "utf-8") -> list[str]:
    """The opening of whatever `distparse parse` reads, without any annotation."""
    return opening(read_texts(path, encoding), path)


def own_parses(nlp: Language, paragraphs: Iterable[str | Doc]) -> Iterator[list[Voted]]:
    """Each paragraph's sentences, with the pipeline's doubts about their heads as votes."""
    export = Exporter(nlp.vocab)
    docs = (nlp.make_doc(each) if isinstance(each, str) else each for each in paragraphs)
    for doc in nlp.pipe(map(word_doc, docs)):
        confidence = read_confidence(doc)
        if found := export(doc):
            yield [(s, teacher_votes(s, np.array(tokens), confidence)) for s, tokens in found]
