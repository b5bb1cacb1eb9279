"""Parsed passages as CoNLL-U, JSONL or a DocBin."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc, DocBin

from ...pipeline.doc_io.conllu_export import Exporter, require_confidence
from ...treebank.conllu import Sentence, format_sentence
from .parse_settings import ParseSettings
from .passages import Passage
from .records import join_fields, other_fields, written_fields

_WORD_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "start", "end")
_CONFIDENCE_FIELDS = ("head_confidence", "arc_confidence")
_NULLS: dict[str | int, None] = {"_": None, -1: None}


@dataclass(slots=True)
class Parsed:
    """A passage and its Doc. `given` is the sentence, where the input was CoNLL-U."""

    passage: Passage
    doc: Doc
    given: Sentence | None = None


def render(parsed: list[Parsed], export: Exporter, settings: ParseSettings) -> bytes:
    """The output for these passages, in `settings.format`."""
    if settings.format == "spacy":
        return _doc_bin(parsed)
    write = _conllu if settings.format == "conllu" else _jsonl
    text = "".join([part for item in parsed for part in write(item, export, settings)])
    # A field that only passes through may hold a lone surrogate, which JSON spells this way.
    return text.encode(errors="backslashreplace")


def _sentences(
    item: Parsed, export: Exporter, *, confidence: bool = False, offset: int | None = None
) -> list[tuple[Sentence, list[int]]]:
    whole = item.passage.kind in ("lines", "conllu")
    found = export(item.doc, confidence=confidence, offset=offset, one_sentence=whole)
    if item.given is None:
        return found
    ((predicted, tokens),) = found
    return [(_fill_in(item.given, predicted, item.passage), tokens)]


def _conllu(item: Parsed, export: Exporter, settings: ParseSettings) -> Iterator[str]:
    passage = item.passage
    offset = passage.offset if settings.offsets else None
    sentences = _sentences(item, export, confidence=settings.confidence, offset=offset)
    for number, (sentence, _) in enumerate(sentences, 1):
        if item.given is None:
            sentence.comments.insert(-1, f"# sent_id = {passage.key}-s{number}")
            if number == 1:
                sentence.comments[:0] = _opening_comments(passage, settings)
        yield format_sentence(sentence)


def _opening_comments(passage: Passage, settings: ParseSettings) -> Iterator[str]:
    if passage.document is not None:
        yield f"# newdoc id = {unicodedata.normalize('NFC', passage.document)}"
    if fields := other_fields(passage, settings):
        escaped = re.sub(r"[^\0-~]+", lambda run: json.dumps(run[0])[1:-1], join_fields(fields))
        yield f"# fields = {escaped}"
    if passage.starts_paragraph:
        yield "# newpar"


def _fill_in(given: Sentence, predicted: Sentence, passage: Passage) -> Sentence:
    """The user's sentence with the new tree, and with predictions where it had no tags."""

    def blanks_filled(ours: list[str], theirs: list[str]) -> list[str]:
        if "_" not in ours:
            return ours
        return [new if old == "_" else old for old, new in zip(ours, theirs, strict=True)]

    comments = given.comments.copy()
    if given.sent_id is None:
        comments.append(f"# sent_id = {passage.key}-s1")
    if given.metadata("text") is None:
        comments.append(f"# text = {given.spelled_text()}")
    ranges = {token.first: token.misc for token in predicted.multiwords}
    # DEPS and the empty nodes make up the enhanced graph, which belongs to the old tree.
    return Sentence(
        given.forms,
        given.lemmas if set(given.lemmas) != {"_"} else predicted.lemmas,
        blanks_filled(given.upos, predicted.upos),
        blanks_filled(given.xpos, predicted.xpos),
        given.feats if passage.fills_features(given) else predicted.feats,
        predicted.heads,
        predicted.deprels,
        misc=list(map(_merge_misc, given.misc, predicted.misc)),
        comments=comments,
        multiwords=[
            token._replace(misc=_merge_misc(token.misc, ranges.get(token.first, "_")))
            for token in given.multiwords
        ],
    )


def _merge_misc(given: str, predicted: str) -> str:
    """The given entries, less any old confidences, and our new ones. Spacing stays as given."""
    if "Conf=" not in given and predicted in ("_", "SpaceAfter=No"):
        return given
    new = [entry for entry in predicted.split("|") if entry not in ("_", "SpaceAfter=No")]
    stale = {"_", "ArcConf", "HeadConf", *(entry.partition("=")[0] for entry in new)}
    kept = [entry for entry in given.split("|") if entry.partition("=")[0] not in stale]
    return "|".join(new + kept) or "_"


def _record(item: Parsed) -> dict[str, Any]:
    """The fields of the input's record, or those that stand in for one."""
    passage = item.passage
    if item.given is not None:
        return {"id": passage.label, "text": item.doc.text.rstrip(" ")}
    return {"id": passage.key, "file": passage.file, "offset": passage.offset, "text": passage.text}


def _jsonl(item: Parsed, export: Exporter, settings: ParseSettings) -> Iterator[str]:
    record: dict[str, Any] = {}
    fields = written_fields(item.passage.record or json.dumps(_record(item), ensure_ascii=False))
    if item.passage.record is not None:
        fields.setdefault(settings.id_field, json.dumps(item.passage.key, ensure_ascii=False))
    starts, lengths = item.doc.to_array([IDX, LENGTH]).T
    numbers: list[NDArray[Any]] = [starts, starts + lengths]
    names: tuple[str, ...] = _WORD_FIELDS
    if settings.confidence and (confidences := require_confidence(item.doc)) is not None:
        names += _CONFIDENCE_FIELDS
        for values in confidences:
            rounded = values.astype(np.float64).round(4).astype(object)
            numbers.append(np.where(np.isnan(values), np.array(None), rounded))
    by_token = [array.tolist() for array in numbers]
    record["sentences"] = []
    for number, (s, tokens) in enumerate(_sentences(item, export), 1):
        optional: list[list[Any]] = [s.lemmas, s.upos, s.xpos, s.feats, s.heads, s.deprels]
        rows = zip(
            range(1, len(s) + 1),
            s.forms,
            *(map(_NULLS.get, column, column) for column in optional),
            *(map(column.__getitem__, tokens) for column in by_token),
            strict=True,
        )
        record["sentences"].append(
            {
                "id": s.sent_id or f"{item.passage.key}-s{number}",
                "text": s.text,
                "start": by_token[0][tokens[0]],
                "end": by_token[1][tokens[-1]],
                "words": list(map(dict, map(zip, repeat(names), rows))),
                "multiwords": [
                    {"first": token.first, "last": token.last, "form": token.form}
                    for token in s.multiwords
                ],
            }
        )
    fields["sentences"] = json.dumps(record["sentences"], ensure_ascii=False)
    line = join_fields(fields)
    if not line.isascii():
        # JSON allows these raw, but readers that split lines the Unicode way would break there.
        for character in "\x85\u2028\u2029":
            line = line.replace(character, f"\\u{ord(character):04x}")
    yield line + "\n"


def _doc_bin(parsed: list[Parsed]) -> bytes:
    docs = DocBin(store_user_data=True)
    for item in parsed:
        item.doc.user_data["id"] = item.passage.label
        if item.passage.record is not None:
            item.doc.user_data["record"] = item.passage.record
        docs.add(item.doc)
    return docs.to_bytes()
