"""A review as one HTML file that needs nothing else."""

import base64
import hashlib
import html
import json
import unicodedata
from collections import Counter
from dataclasses import replace
from importlib.resources import files
from itertools import islice
from string import Template
from typing import Any

import numpy as np

from ..treebank.conllu import format_sentence
from ..treebank.sentence import Sentence
from .decisions import FORMAT, fingerprint
from .doubts import Doubts
from .ranking import Review

PAGE_SENTENCES = 2000

# The files in web/. They become one script, in this order, and share its scope.
_SCRIPTS = (
    "elements",
    "decisions",
    "repairs",
    "search",
    "table",
    "drawing",
    "cards",
    "choices",
    "saving",
    "view",
    "controls",
)


def is_right_to_left(text: str) -> bool:
    """By the majority of letters, since a Hebrew or Arabic sentence may open with a Latin name."""
    kinds = Counter(map(unicodedata.bidirectional, text))
    return kinds["R"] + kinds["AL"] > kinds["L"]


def _rounded(values: np.ndarray) -> list:
    return values.astype(np.float64).round(4).tolist()


def _as_saved(sentence: Sentence, sent_id: str) -> str:
    """The CoNLL-U that the page writes arcs into. The enhanced graph belongs to the old tree."""
    comments = sentence.comments.copy()
    if sentence.sent_id is None:
        comments.append(f"# sent_id = {sent_id}")
    if sentence.metadata("text") is None:
        comments.append(f"# text = {sentence.text}")
    return format_sentence(replace(sentence, comments=comments, deps=[], empty_nodes=[]))


def _rivals(doubts: Doubts) -> list[list[tuple]]:
    """Each word's likeliest heads, as (head, probability, label)."""
    labels = doubts.rival_labels
    if labels is None:
        labels = np.full(doubts.rivals.shape, None)
    words = zip(doubts.rivals.tolist(), _rounded(doubts.shares), labels.tolist(), strict=True)
    return [[rival for rival in zip(*word, strict=True) if rival[1] >= 0.01] for word in words]


def _sentence_data(review: Review, number: int) -> dict[str, Any]:
    sentence, doubts = review.sentences[number], review.doubts[number]
    return {
        "number": number + 1,
        "id": review.sent_id(number),
        "line": sentence.line,
        "text": sentence.text,
        "rtl": is_right_to_left(sentence.text),
        "forms": sentence.forms,
        "spaces": list(map(int, sentence.spaces)),
        "multiwords": [(token.first, token.last, token.form) for token in sentence.multiwords],
        "heads": sentence.heads,
        "labels": sentence.deprels,
        "proposedHeads": doubts.heads.tolist(),
        "proposedLabels": doubts.labels.tolist(),
        "doubts": doubts.doubt.round(9).tolist(),
        "rivals": _rivals(doubts),
        "conllu": _as_saved(sentence, review.sent_id(number)),
    }


def _page_data(review: Review, limit: int) -> dict[str, Any]:
    numbers = dict.fromkeys(number for number, _, _ in review.ranked())
    labels = set(review.labels)
    for sentence, doubts in zip(review.sentences, review.doubts, strict=True):
        labels.update(sentence.deprels, doubts.labels.tolist())
    first = review.doubts[0]
    # Text keeps its decisions under any model that finds the same words in it.
    given = (
        review.sentences if review.from_conllu else (Sentence(s.forms) for s in review.sentences)
    )
    return {
        "title": review.title,
        "byArc": review.by_arc,
        "annotated": review.annotated,
        "fromConllu": review.from_conllu,
        "warnings": review.warnings,
        "decisions": FORMAT,
        "fingerprint": fingerprint(given),
        "labels": sorted(labels - {"_"}),
        "rootLabel": first.labels[first.heads.argmin()],
        "total": len(review.sentences),
        "sentences": [_sentence_data(review, number) for number in islice(numbers, limit)],
    }


def _source(name: str) -> str:
    return files(__package__).joinpath("web", name).read_text(encoding="utf-8")


def format_page(review: Review, limit: int | None = None) -> str:
    """The page, with the `limit` most doubtful sentences."""
    data = _page_data(review, limit or PAGE_SENTENCES)
    script = "\n".join(['"use strict";', *(_source(f"{name}.js") for name in _SCRIPTS)])
    return Template(_source("page.html")).substitute(
        title=html.escape(review.title),
        # With no "<" left, no text can end the script element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        style=_source("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
