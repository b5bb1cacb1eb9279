"""JSONL: each record's fields as they were written, and its sentences from the arrays."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from ....pipeline.doc_io.conllu.row_bytes import join_rows
from ....pipeline.doc_io.conllu.word_table import CONFIDENCE_COLUMNS, STEPS, WordTable
from ....pipeline.doc_io.extensions.entity_confidence import entity_confidence
from ..normal_form import places_as_given
from ..parse_settings import ParseSettings
from ..records import join_fields, to_json
from .batch import Batch, Parsed, only_where

_SHARES = [*(repr(step / STEPS) for step in range(STEPS + 1)), "null"]


def write_jsonl(batch: Batch, settings: ParseSettings) -> bytes:
    words = batch.words

    def string(name: str) -> list[Any]:
        return [f', "{name}": ', words.strings[name].escaped(_or_null)]

    parts: list[Any] = [only_where(", ", words.number > 1), '{"id": ', words.number]
    parts += [part for name in ("form", "lemma", "upos", "xpos", "feats") for part in string(name)]
    parts += [', "head": ', words.head, only_where("null", words.head < 0), *string("deprel")]
    parts += [', "start": ', words.start, ', "end": ', words.end]
    parts.append(words.strings["entity"].escaped(_entity_field))
    if words.confidence is not None:
        for name, steps in zip(CONFIDENCE_COLUMNS, words.confidence, strict=True):
            parts += [f', "{name}": ', (_SHARES, np.where(steps < 0, STEPS + 1, steps))]
    return join_rows(len(words), [*parts, "}"], _around_words(batch, settings))


def _one_line(json: str) -> str:
    """JSON allows these raw, but readers that split lines the Unicode way would break there."""
    if not json.isascii():
        for character in "\x85\u2028\u2029":
            json = json.replace(character, f"\\u{ord(character):04x}")
    return json


def _or_null(text: str) -> str:
    return _one_line(to_json(text)) if text else "null"


def _entity_field(tag: str) -> str:
    return tag and f', "entity": {_or_null(tag)}'


def _around_words(batch: Batch, settings: ParseSettings) -> Iterator[tuple[int, str]]:
    words = batch.words
    bounds = words.sentence_bounds
    starts, ends = (
        words.start[bounds[:-1]].tolist(),
        words.end[np.array(bounds[1:], int) - 1].tolist(),
    )
    multiwords, entities = _multiwords(words), _entities(batch, settings)
    for item, sentences in batch.passages():
        if item.passage.error:
            continue
        before = _open_record(item, settings)
        for at in sentences:
            names = f'"id": {_or_null(batch.sent_ids[at])}, "text": {_or_null(words.texts[at])}'
            extent = f'"start": {starts[at]}, "end": {ends[at]}'
            yield bounds[at], f'{before}{{{names}, {extent}, "words": ['
            spans = f'"multiwords": [{", ".join(multiwords.get(at, ()))}]'
            if at in entities:
                spans += f', "entities": [{", ".join(entities[at])}]'
            yield bounds[at + 1], f"], {spans}}}"
            before = ", "
        yield bounds[sentences.stop], "]}\n" if sentences else f"{before}]}}\n"


def _open_record(item: Parsed, settings: ParseSettings) -> str:
    fields = item.fields()
    if item.passage.record is not None and settings.id_field not in fields:
        fields[settings.id_field] = to_json(item.passage.label)
    if (name := "sentences") in fields:
        while name in fields:
            name = f"record_{name}"
        fields[name] = fields.pop("sentences")
    return _one_line(join_fields(fields))[:-1] + ', "sentences": ['


def _multiwords(words: WordTable) -> dict[int, list[str]]:
    """By sentence."""
    found = defaultdict(list)
    sentence_of = words.by_sentence(range(len(words.texts)))
    for first, last, form in words.multiwords:
        span = f'"first": {words.number.item(first)}, "last": {words.number.item(last)}'
        found[sentence_of.item(first)].append(f'{{{span}, "form": {_or_null(form)}}}')
    return found


def _entities(batch: Batch, settings: ParseSettings) -> dict[int, list[str]]:
    """By sentence, for those that the pipeline has looked for entities in."""
    words = batch.words
    confidences = _entity_confidences(batch) if settings.confidence else None
    tags = words.strings["entity"]
    sentence_of = words.by_sentence(range(len(words.texts)))
    found: dict[int, list[str]] = {at: [] for at in set(sentence_of[tags.where(bool)].tolist())}
    inside = tags.where(lambda tag: tag.startswith(("B-", "I-")))
    goes_on = tags.where(lambda tag: tag.startswith("I-")) & np.roll(inside, 1) & (words.number > 1)
    firsts, lasts = (
        np.flatnonzero(inside & ~edge).tolist() for edge in (goes_on, np.roll(goes_on, -1))
    )
    for first, last in zip(firsts, lasts, strict=True):
        at, label = sentence_of.item(first), tags.strings[tags.codes.item(first)][len("B-") :]
        start, end = words.start.item(first), words.end.item(last)
        fields = (
            f'"first": {words.number.item(first)}, "last": {words.number.item(last)}, '
            f'"label": {_or_null(label)}, "start": {start}, "end": {end}'
        )
        if confidences is not None:
            fields += f', "entity_confidence": {confidences[at].get((start, end, label), "null")}'
        found[at].append(f"{{{fields}}}")
    return found


def _entity_confidences(batch: Batch) -> list[dict[tuple[int, int, str], str]]:
    """For each sentence, those of its whole Doc, by start, end and label as they are written."""
    found: list[dict[tuple[int, int, str], str]] = []
    for item, sentences in batch.passages():
        places = places_as_given(item.passage.text).item if item.is_recomposed else int
        own = {
            (places(span.start_char), places(span.end_char), "_".join(span.label_.split())): (
                _SHARES[round(value * STEPS)]
            )
            for span in item.doc.ents
            if (value := entity_confidence(span)) is not None
        }
        found += [own] * len(sentences)
    return found
