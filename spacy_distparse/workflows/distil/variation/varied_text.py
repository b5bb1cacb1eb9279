"""Writing sentences that vary labelled text and templates by substitution."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ....errors import DistparseError
from ....pipeline.doc_io.conllu.export import Exporter
from ....pipeline.training.labelled_text import find_shards
from ....treebank.conllu import read_conllu, write_conllu
from ....treebank.sentence import Sentence
from ...corpus.parse_job import load_pipeline
from ...multilingual.entity_sets import with_entities
from ...train.annotation import entity_spans
from .fillers import STAND_INS, Counts, Fillers
from .phrases import head_of, on_one_line, phrase, substitute
from .wordnet import Nouns

_SLOT = re.compile(r"\{(\w+)\}")
_CHOICE = re.compile(r"\((.*?)\)")
_LONGEST_FRAME = 24  # words. Longer sentences cost more, and teach no more of their one entity.
_NOUN_ROLES = ("nsubj", "nsubjpass", "dobj", "pobj", "appos", "conj", "attr", "npadvmod")
_BEFORE_A_DAY = ("on", "since", "until", "from", "by", "before", "after", "dated")
# How often each is drawn. A form has about three lines.
_SOURCES = {
    "form": 20,
    "template": 34,
    "date": 10,
    "time": 2,
    "person": 12,
    "place": 10,
    "company": 12,
}
_ON_ONE_LINE = 0.15  # of a form's fields, with the field before
_LOWER_CASE = 0.25  # of the sentences of labelled text that get another person or place


class Frame(NamedTuple):
    sentence: Sentence
    slots: list[tuple[range, str]]  # their words, counted from 0, and their kind; in order


@dataclass
class Found:
    """What the labelled text has to offer."""

    frames: dict[str, list[Frame]] = field(default_factory=lambda: defaultdict(list))
    counts: Counts = field(default_factory=Counts)

    def add(self, sentence: Sentence) -> None:
        tagged = zip(sentence.forms, sentence.xpos, strict=True)
        self.counts.words.update(sentence.forms)
        self.counts.nouns.update(
            w for w, tag in tagged if tag == "NN" and w.isalpha() and w.islower()
        )
        if "NE=B" not in "".join(sentence.misc):
            return
        for label, first, last in sorted(entity_spans(sentence)):
            words = range(first, last + 1)
            self.counts.entities[label][" ".join(sentence.forms[first : last + 1])] += 1
            if len(sentence) <= _LONGEST_FRAME and (kind := _slot_kind(sentence, words, label)):
                self.frames[kind].append(Frame(sentence, [(words, kind)]))


def _slot_kind(sentence: Sentence, words: range, label: str) -> str | None:
    """The kind of filler that would read well in place of this entity, if any."""
    head = head_of(sentence, words)
    if head is None or sentence.deprels[head] not in _NOUN_ROLES or sentence.multiwords:
        return None
    arcs = zip(sentence.heads, sentence.deprels, strict=True)
    if (head + 1, "det") in arcs:
        return None
    before = sentence.forms[words.start - 1].lower() if words.start else ""
    has_digits = any(sentence.forms[word][0].isdigit() for word in words)
    if label == "DATE" and before in _BEFORE_A_DAY and (has_digits or before == "on"):
        return "date"
    if label == "TIME" and has_digits and before in ("at", "by", "until"):
        return "time"
    return {"PERSON": "person", "GPE": "place", "ORG": "company"}.get(label)


def read_templates(name: str, teacher: Language) -> list[list[Frame]]:
    """For each line of one of the files here, its choices with the teacher's trees."""
    lines = files(__package__).joinpath(name).read_text("utf-8").splitlines()
    return [[*_parsed(_choices(line), teacher)] for line in lines if not line.startswith("#")]


def _choices(line: str) -> list[str]:
    return ["".join(parts) for parts in product(*(p.split("|") for p in _CHOICE.split(line)))]


def _parsed(templates: Iterable[str], teacher: Language) -> Iterator[Frame]:
    def with_stand_ins(text: str) -> str:
        return _SLOT.sub(lambda slot: STAND_INS[slot[1]], text)

    docs, export = [], Exporter(teacher.vocab)
    for template in templates:
        doc = teacher.make_doc(with_stand_ins(template))
        for token in doc:
            token.is_sent_start = token.i == 0
        words = {token.idx: range(token.i, token.i + 1) for token in doc}
        slots = [
            (words[len(with_stand_ins(template[: slot.start()]))], slot[1])
            for slot in _SLOT.finditer(template)
        ]
        docs.append((doc, slots))
    for doc, slots in teacher.pipe(docs, as_tuples=True):
        ((sentence, _),) = export(doc)
        yield Frame(with_entities(sentence, ["O"] * len(sentence)), slots)


class Variations:
    """Draws paragraphs."""

    def __init__(self, found: Found, wordnet: Nouns, teacher: Language, seed: int) -> None:
        self._frames, self._teacher, self._random = found.frames, teacher, random.Random(seed)
        self._fillers = Fillers(found.counts, wordnet, self._random)
        self._fields = read_templates("fields.txt", teacher)
        self._templates = read_templates("sentences.txt", teacher)

    def paragraph(self) -> list[Sentence]:
        (source,) = self._random.choices([*_SOURCES], [*_SOURCES.values()])
        if source == "form":
            return self._form()
        if not self._frames.get(source):
            return [self._from_template(self._templates)]
        sentence = self._filled(self._random.choice(self._frames[source]))
        if source in ("person", "place") and self._random.random() < _LOWER_CASE:
            sentence = replace(sentence, forms=[form.lower() for form in sentence.forms])
        return [sentence]

    def _form(self) -> list[Sentence]:
        lines = [self._from_template(self._fields)]
        for _ in range(self._random.randrange(6)):
            line = self._from_template(self._fields)
            if self._random.random() < _ON_ONE_LINE:
                line = on_one_line(lines.pop(), self._random.choice("/|,;"), line)
            lines.append(line)
        return lines

    def _from_template(self, lines: list[list[Frame]]) -> Sentence:
        return self._filled(self._random.choice(self._random.choice(lines)))

    def _filled(self, frame: Frame) -> Sentence:
        sentence = frame.sentence
        for words, kind in reversed(frame.slots):
            text, label, is_name = self._fillers.draw(kind)
            if words.start == 0:
                text = text[0].upper() + text[1:]
            if sentence.forms[words.stop :] == ["."]:
                text = text.removesuffix(".")
            tokens = self._teacher.make_doc(text)
            forms, spaces = [t.text for t in tokens], [bool(t.whitespace_) for t in tokens]
            sentence = substitute(sentence, words, phrase(forms, spaces, label, is_name=is_name))
        return sentence


def vary_entities(
    labelled: Path, teacher: str, wordnet: Path, output: Path, *, words: int, seed: int = 0
) -> None:
    """Write about so many `words` to the CoNLL-U file `output`, which may be in `labelled`."""
    nouns, found, nlp = Nouns(wordnet), Found(), load_pipeline(teacher)
    if nlp.lang != "en" or not any("pobj" in labels for labels in nlp.pipe_labels.values()):
        raise DistparseError(f"{teacher} does not parse English with spaCy's labels.")
    for shard in find_shards(labelled):
        for sentence in read_conllu(shard) if shard.resolve() != output.resolve() else ():
            found.add(sentence)
    if not found.counts.entities["PERSON"]:
        raise DistparseError(f"{labelled} has no entities with spaCy's labels, such as PERSON.")
    variations, sentences = Variations(found, nouns, nlp, seed), []
    while words > 0:
        paragraph = variations.paragraph()
        sentences += [
            replace(s, comments=[] if i else ["# newpar"]) for i, s in enumerate(paragraph)
        ]
        words -= sum(map(len, paragraph))
    output.parent.mkdir(parents=True, exist_ok=True)
    write_conllu(output, sentences)
