"""The file of decisions that the page saves, and what ties it to the reviewed sentences."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..errors import DistparseError
from ..treebank.conllu import format_sentence
from ..treebank.sentence import Sentence

FORMAT = {"format": "distparse-decisions", "version": 1}

Arcs = dict[int, tuple[int, str]]
"""The head and label of some words, by the word's number."""

_LABEL = re.compile("[^\t\r\n\0\ud800-\udfff]+")


def fingerprint(sentences: Iterable[Sentence]) -> str:
    """The same for two files only if they hold the same sentences, in every column and comment."""
    digest = hashlib.sha256()
    for sentence in sentences:
        digest.update(format_sentence(sentence).encode(errors="replace"))
    return digest.hexdigest()


def read_decisions(path: Path, sentences: Sequence[Sentence], name: str) -> dict[int, Arcs]:
    """The decided arcs by index into `sentences`, which are those of the file `name`."""
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT["format"]:
        raise DistparseError(
            f'{path} is not a file of decisions. "Save decisions" on a review page writes one.'
        )
    if content.get("version") != FORMAT["version"]:
        raise DistparseError(f"{path} was saved by a newer version of spacy-distparse. Upgrade it.")
    if content.get("fingerprint") != fingerprint(sentences):
        raise DistparseError(
            f"The decisions in {path} were made on another file, or another version of {name}. "
            f"Apply them to {content.get('file')} as it was when it was reviewed."
        )
    try:
        return dict(_read_record(record, sentences) for record in content["sentences"])
    except (KeyError, TypeError, ValueError) as error:
        raise DistparseError(f"{path} is damaged ({error}). Save the decisions again.") from None


def _read_record(record: dict[str, Any], sentences: Sequence[Sentence]) -> tuple[int, Arcs]:
    index = _number(record["number"], 1, len(sentences)) - 1
    size = len(sentences[index])
    arcs = {}
    for arc in record["arcs"]:
        if not _LABEL.fullmatch(arc["label"]):
            raise ValueError(f"{arc['label']!r} is not a label")
        arcs[_number(arc["word"], 1, size)] = _number(arc["head"], 0, size), arc["label"]
    return index, arcs


def _number(value: Any, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        raise ValueError(f"{value!r} is not a number from {least} to {most}")
    return value
