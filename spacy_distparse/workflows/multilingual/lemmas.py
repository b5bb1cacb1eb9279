"""A lemmatizer for each language, which reads a word's tag and features and so fits any parser."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from os.path import commonprefix
from pathlib import Path
from typing import Any

from ...model.saved import FILES, SavedModel, dump_model
from ...model.weights import Weights
from ...store import write_files
from ...treebank.sentence import Sentence
from ...treebank.tagsets import UPOS_TAGS
from ...words.lemma_lists import Row, WordList, words_in
from ...words.lemmatization.learning import learn_lemmas
from ...words.lemmatization.lemmatizer import PARTICLE
from ...words.lemmatization.offers import CASE_MATTERS
from ...words.lemmatization.rows import believed_rows, without_features
from .entity_sets import read_iob
from .sources import LanguageData

# Its `parser` is filled in when a pipeline saves it.
_NO_CLASSIFIER = {"width": 0, "parser": ""}
_AGREEMENT = 0.7  # the share of their common words that two treebanks must give one lemma
_SETTLED = 3  # rows of a word, after which no further treebank has a say
_SHORTEST_PIECE = 4  # Shorter ones are mostly no words.
_PIECE_COUNTS = 3e6  # A piece of the encoder counts as if seen in a text of so many.


def language_lemmatizer(language: LanguageData, tokenizer: Path) -> dict[str, Any]:
    """The description for `save_lemmatizer`. `tokenizer` is the encoder's tokenizer.json."""
    counts, has_particles = lemma_rows(language)
    start = _NO_CLASSIFIER | {"particles": has_particles}
    return learn_lemmas(counts, _word_list(language, counts, tokenizer), start)


def neutral_lemmatizer() -> dict[str, Any]:
    """For any language: a word is its own lemma, in lower case unless it is a name or the like."""
    rows = Counter(
        (word, upos, "", word if upos in CASE_MATTERS else word.lower())
        for upos in sorted(UPOS_TAGS)
        for word in ("aB", "aC")
    )
    return learn_lemmas(rows, WordList(), _NO_CLASSIFIER)


def save_lemmatizer(description: dict[str, Any], folder: Path) -> None:
    """For `nlp.add_pipe("fog_lemmatizer").from_disk(folder)`."""
    contents = dump_model(SavedModel(description, Weights({})), "fog_lemmatizer")
    write_files(folder, dict(zip(FILES, contents, strict=True)))


def without_marks(sentence: Sentence, mark: str) -> Sentence:
    """With each lemma written as a word, where the treebank has `mark` between its parts."""
    rows = zip(sentence.forms, sentence.upos, sentence.lemmas, strict=True)
    return replace(sentence, lemmas=[_as_a_word(*row, mark) for row in rows]) if mark else sentence


def _as_a_word(form: str, upos: str, lemma: str, mark: str) -> str:
    """The form shows how the parts are joined: wet_ontwerp is *wetsontwerp*."""
    *first, last = lemma.split(mark)
    if mark in form or not (first and all(first) and last):
        return lemma
    joined, form = "".join(first), form.lstrip("-")
    lower = form.lower()
    if upos == "VERB" or lower[:1] != joined[:1].lower():  # aan_bieden, of *aangeboden* or *biedt*
        return joined + last

    def fit(at: int) -> tuple[int, int]:
        return len(commonprefix([lower[at:], last.lower()])), -abs(at - len(joined))

    start = max(range(max(len(joined) - 2, 1), len(form)), key=fit, default=0)
    if not start or not fit(start)[0]:
        return joined + last
    return (lower if lemma.islower() else form)[:start] + last


def lemma_rows(language: LanguageData) -> tuple[Counter[Row], bool]:
    """The rows to learn from, and whether a verb's lemma has its separated particle.

    A further treebank only adds the words that are rare in those before it, so the first one's
    conventions hold.
    """
    counts: Counter[Row] = Counter()
    has_particles = False
    for treebank in (each for each in language.treebanks if each.lemmas):
        sentences = [without_marks(each, language.compound_mark) for each in treebank.sentences()]
        joined = [*_take_off_particles(sentences)]
        has_particles |= sum(joined) > len(joined) / 2
        rows = Counter(row for sentence in sentences for row in believed_rows(sentence))
        counts += _new_rows(rows, counts)
    return counts, has_particles


def _new_rows(rows: Counter[Row], known: Counter[Row]) -> Counter[Row]:
    """Of the words that are hardly `known`, and of the tags on whose lemmas both mostly agree."""
    lemmas: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (word, upos, _, lemma), count in known.items():
        lemmas[word.lower(), upos][lemma] += count
    shared, agreed = Counter[str](), Counter[str]()
    for word, upos, lemma in without_features(rows):
        if theirs := lemmas[word.lower(), upos]:
            shared[upos] += 1
            agreed[upos] += lemma in theirs
    tags = {upos for upos in UPOS_TAGS if agreed[upos] >= _AGREEMENT * shared[upos]}
    rare = (row for row in rows if lemmas[row[0].lower(), row[1]].total() < _SETTLED)
    return Counter({row: rows[row] for row in rare if row[1] in tags})


def _take_off_particles(sentences: list[Sentence]) -> Iterator[bool]:
    """For each verb with a separated particle: whether its lemma had that, and has lost it."""
    for sentence in sentences:
        for form, head, label in zip(sentence.forms, sentence.heads, sentence.deprels, strict=True):
            if label == PARTICLE and sentence.upos[head - 1] == "VERB":
                particle, lemma = form.lower(), sentence.lemmas[head - 1]
                is_apart = not sentence.forms[head - 1].lower().startswith(particle)
                if was_joined := is_apart and lemma.startswith(particle) and lemma != particle:
                    sentence.lemmas[head - 1] = lemma.removeprefix(particle)
                yield was_joined


def _word_list(language: LanguageData, counts: Counter[Row], tokenizer: Path) -> WordList:
    words = WordList()
    words.readings = [(e.form, e.upos, e.feats, e.lemma) for e in language.listed_words()]
    lemmas = {lemma.lower() for *_, lemma in counts}
    found = Counter(words_in(" ".join(language.paragraphs())))
    if not found:
        found = _entity_words(language) + _pieces(tokenizer, lemmas)
    # A lemmatizer only asks about words that end as a lemma does.
    endings = {lemma[-2:] for lemma in lemmas}
    words.counts = Counter({word: n for word, n in found.items() if word[-2:] in endings})
    return words


def _entity_words(language: LanguageData) -> Counter[str]:
    """Without the treebanks' sentences, in which every word to learn from would seem in use."""
    if language.entities is None:
        return Counter()
    annotated = {tuple(s.forms) for each in language.treebanks for s in each.sentences()}
    sentences = (words for words, _ in read_iob(language.entities.path("train")))
    text = " ".join(word for words in sentences if words not in annotated for word in words)
    return Counter(words_in(text) * 2)  # In so little text, once is enough.


def _pieces(tokenizer: Path, lemmas: set[str]) -> Counter[str]:
    """The encoder's pieces that begin a word, of those that are spelled as this language is."""

    def triples(word: str) -> set[str]:
        return {f" {word} "[at : at + 3] for at in range(len(word))}

    usual = set().union(*map(triples, lemmas))
    found: Counter[str] = Counter()
    pieces = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    # Only a unigram model lists its pieces with scores.
    for piece, log_probability in pieces if isinstance(pieces, list) else ():
        word = piece[1:].lower()
        is_word = piece[0] == "▁" and word.isalpha() and len(word) >= _SHORTEST_PIECE
        if is_word and len(triples(word) - usual) <= len(word) // 6:
            found[word] += max(round(_PIECE_COUNTS * math.exp(log_probability)), 2)
    return found
