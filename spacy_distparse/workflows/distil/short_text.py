"""Questions, commands and headlines, which running text has too few of to teach a student.

Headlines are the rarest, so they are made: a clause is cut down to its content words, and its verb
is put in the present. A teacher labels the result as it would any other text.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from spacy.attrs import DEP, POS
from spacy.parts_of_speech import ADP, DET, NOUN, PRON, PROPN, VERB
from spacy.symbols import nsubj
from spacy.tokens import Doc, Span, Token

_LONGEST = 16  # tokens
_HEADLINE_WORDS = range(3, 10)
_TITLE_SHARE = 0.4  # of the headlines
_TERSE_SHARE = 0.3  # of the commands, which lose their articles as in a recipe
# The relations that a headline keeps, by UD's names and by spaCy's.
_COMPLEMENTS = frozenset(["obj", "dobj", "obl", "prep"])
_KEPT = _COMPLEMENTS | {
    *("nsubj", "pobj", "nmod", "case", "compound", "amod", "flat", "fixed", "prt", "compound:prt")
}

_Verb = tuple[str, str]  # its lemma, and its subject's number


class ShortTexts(NamedTuple):
    sentences: list[str]  # questions, commands and the text's own headings
    headlines: list[str]


class _Clause(NamedTuple):
    words: list[str]
    minor: list[bool]  # which of them a title may leave in lower case
    place: int  # of the verb
    verb: _Verb


def short_texts(docs: Iterable[Doc]) -> ShortTexts:
    """From parsed paragraphs. The same Docs give the same texts."""
    generator = random.Random(0)
    sentences: list[str] = []
    clauses: list[_Clause] = []
    present: dict[_Verb, Counter[str]] = defaultdict(Counter)
    for doc in docs:
        for sent in doc.sents:
            if 1 < len(sent) <= _LONGEST and (text := _as_short_sentence(sent, generator)):
                sentences.append(text)
        for subject in _noun_subjects(doc):
            verb = subject.head
            key = verb.lemma_, "".join(subject.morph.get("Number", []))
            if "Tense=Pres" in verb.morph and "VerbForm=Fin" in verb.morph:
                present[key][verb.lower_] += 1
            if clause := _cut_down(verb, key):
                clauses.append(clause)
    headlines = [
        _headline(clause, present[clause.verb].most_common(1)[0][0], generator)
        for clause in clauses
        if clause.verb in present
    ]
    return ShortTexts(sentences, headlines)


def _as_short_sentence(sent: Span, generator: random.Random) -> str | None:
    """Its text, if it is a question, a command or a heading."""
    last, root = sent[-1], sent.root
    is_heading = len(sent) == len(sent.doc) and last.is_alpha and sent[0].is_title
    if is_heading or last.text in ("?", "？"):
        return sent.text
    if "Mood=Imp" in root.morph or (root.i == sent.start and "VerbForm=Inf" in root.morph):
        is_terse = generator.random() < _TERSE_SHARE
        kept = (word for word in sent if not (is_terse and "PronType=Art" in word.morph))
        return "".join(word.text_with_ws for word in kept).strip()
    return None


def _noun_subjects(doc: Doc) -> Iterator[Token]:
    deps, tags = doc.to_array([DEP, POS]).T
    found = (deps == nsubj) & ((tags == int(NOUN)) | (tags == int(PROPN)))
    subjects = (doc[place] for place in np.flatnonzero(found).tolist())
    return (subject for subject in subjects if subject.head.pos == VERB)


def _cut_down(verb: Token, key: _Verb) -> _Clause | None:
    """The verb with its subject and complements, if they make a headline."""
    if not any(child.dep_ in _COMPLEMENTS for child in verb.rights):
        return None
    words = [verb]
    for word in words:
        children = (child for child in word.children if child.dep_ in _KEPT)
        words += [c for c in children if word is not verb or c.i > verb.i or c.dep == nsubj]
    words.sort()
    if len(words) not in _HEADLINE_WORDS or words[-1].pos not in (NOUN, PROPN):
        return None
    if any(word.pos in (PRON, DET) or not word.is_alpha for word in words):
        return None
    minor = [word.pos == ADP for word in words]
    return _Clause([word.text for word in words], minor, words.index(verb), key)


def _headline(clause: _Clause, verb: str, generator: random.Random) -> str:
    words = [*clause.words[: clause.place], verb, *clause.words[clause.place + 1 :]]
    is_title, keeps_minor = generator.random() < _TITLE_SHARE, generator.random() < 0.6
    for place, (word, is_minor) in enumerate(zip(words, clause.minor, strict=True)):
        if place == 0 or (is_title and not (is_minor and keeps_minor)):
            words[place] = word[0].upper() + word[1:]
    return " ".join(words)
