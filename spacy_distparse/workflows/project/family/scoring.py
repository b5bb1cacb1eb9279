"""Scoring a family's models from raw text. Each test set is parsed once, and the parse is kept."""

import hashlib
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ....pipeline.doc_io.conllu.export import doc_to_sentences
from ....pipeline.training.noise import with_usual_spaces
from ....treebank.alignment import Layout
from ....treebank.conllu import raw_paragraphs, read_conllu, write_conllu
from ....treebank.scores import Score, evaluate
from ....treebank.sentence import Sentence
from ...jobs.ledger import Ledger, content_digest, file_digest
from ...jobs.run import run_jobs
from ...multilingual.entity_sets import names_only, read_iob, with_entities
from ...multilingual.sources import Entities
from ...train.annotation import entity_spans, entity_tags

MEASURES = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS", "CLAS")
_PACKAGE = Path(__file__).parents[3]

Result = dict[str, Any]
"""Percentages by name in "measures". A treebank also gives (correct, gold, system) counts for each
of its "labels" and "verb_features", and entities give their number in "entities"."""
EntitySpan = tuple[str, int, int]  # its type, and its place in the text without spaces


@dataclass(frozen=True)
class Test:
    """A treebank's test file, a set of entities, or both if they have the same sentences."""

    name: str
    model: Path
    treebank: Path | None = None
    entities: Entities | None = None
    has_xpos: bool = False  # of the kind that the model gives, if it gives any

    @property
    def files(self) -> list[Path]:
        entities = self.entities.path("test") if self.entities else None
        return [path for path in (self.treebank, entities) if path]


def entity_key(entities: Entities) -> str:
    """Its name among a recipe's sources, where a treebank may have its plain one."""
    return f"{entities.name}-entities"


def with_entity_set(tests: Sequence[Test], entities: Entities) -> list[Test]:
    """One language's tests, and those entities."""
    words = [list(words) for words, _ in read_iob(entities.path("test"))]
    for test in tests:
        if test.treebank and words == [each.forms for each in read_conllu(test.treebank)]:
            return [replace(each, entities=entities) if each is test else each for each in tests]
    return [*tests, Test(entity_key(entities), tests[0].model, entities=entities)]


def score_tests(tests: Sequence[Test], parsed: Path, workers: int) -> list[Result]:
    """The parses go to `parsed`. A test runs again only if its model, data or code has changed."""
    parsed.mkdir(parents=True, exist_ok=True)
    ledger, code = Ledger(parsed), _code_digest()
    models = {model: content_digest(model) for model in {test.model for test in tests}}

    def origin(test: Test) -> dict[str, Any]:
        return {"model": models[test.model], "gold": [*map(file_digest, test.files)], "code": code}

    due = [test for test in tests if ledger.changes(test.name, origin(test))]
    results = run_jobs(_score, [(test, parsed) for test in due], workers=workers)
    for number, (test, result) in enumerate(zip(due, results, strict=True), 1):
        ledger.record(test.name, origin(test) | {"result": result})
        print(f"Scored {test.name} ({number} of {len(due)})", file=sys.stderr, flush=True)
    return [ledger.origin(test.name)["result"] for test in tests]


def _code_digest() -> str:
    files = [file for kind in ("py", "pyx", "h") for file in _PACKAGE.rglob(f"*.{kind}")]
    return hashlib.sha256("".join(map(file_digest, sorted(files))).encode()).hexdigest()


@lru_cache(maxsize=1)
def _load(model: Path, digest: str) -> Language:
    return spacy.load(model)


def _score(job: tuple[Test, Path]) -> Result:
    test, parsed = job
    gold = gold_of(test)
    # A set of entities has no paragraphs, and its neighbouring sentences may be unrelated.
    texts = raw_paragraphs(gold) if test.treebank else (sentence.text for sentence in gold)
    nlp = _load(test.model, content_digest(test.model))
    docs = list(nlp.pipe(unicodedata.normalize("NFC", text) for text in texts if text))
    system = [sentence for doc in docs for sentence in doc_to_sentences(doc)]
    write_conllu(parsed / f"{test.name}.conllu", system)
    result: Result = {"measures": {}}
    if test.treebank:
        found = evaluate(gold, system)
        result["measures"] = {name: round(found[name].f1, 2) for name in MEASURES}
        if test.has_xpos and any(tag != "_" for sentence in system for tag in sentence.xpos):
            result["measures"]["XPOS"] = round(found["XPOS"].f1, 2)
        result["labels"] = {label: score[:3] for label, score in found.labels.items()}
        result["verb_features"] = {value: s[:3] for value, s in found.verb_features.items()}
    if test.entities:
        score = entity_score(gold, docs)
        result["measures"]["Entities"], result["entities"] = round(score.f1, 2), score.gold
    return result


def gold_of(test: Test) -> list[Sentence]:
    trees = list(read_conllu(test.treebank)) if test.treebank else []
    if not test.entities:
        return trees
    tagged = list(read_iob(test.entities.path("test")))
    if test.entities.common_nouns:
        tagged = [(words, names_only(words, tags)) for words, tags in tagged]
    sentences = trees or [with_usual_spaces(Sentence(list(words))) for words, _ in tagged]
    return [with_entities(each, tags) for each, (_, tags) in zip(sentences, tagged, strict=True)]


def entity_score(gold: Sequence[Sentence], docs: Iterable[Doc]) -> Score:
    """An entity is right if it has the type and the characters of a gold one.

    One that starts at a word without an `NE=` tag does not count.
    """
    words, first = Layout(gold).words, 0
    wanted: set[EntitySpan] = set()
    unknown: set[int] = set()
    for sentence in gold:
        own = words[first : first + len(sentence)]
        wanted |= {(kind, own[a].start, own[b].end) for kind, a, b in entity_spans(sentence)}
        unknown |= {own[i].start for i, tag in enumerate(entity_tags(sentence)) if tag == "_"}
        first += len(sentence)
    found = {span for span in _found_entities(docs) if span[1] not in unknown}
    return Score(len(wanted & found), len(wanted), len(found))


def _found_entities(docs: Iterable[Doc]) -> Iterator[EntitySpan]:
    edges = [0]
    for doc in docs:
        edges = edges[-1:]
        for token in doc:
            edges.append(edges[-1] + len("".join(token.text.split())))
        yield from ((entity.label_, edges[entity.start], edges[entity.end]) for entity in doc.ents)
