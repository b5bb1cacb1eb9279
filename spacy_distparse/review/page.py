"""A review as one HTML file that needs nothing else."""

import base64
import hashlib
import html
import json
import unicodedata
from collections import Counter
from importlib.resources import files
from itertools import islice
from string import Template
from typing import Any

import numpy as np

from .ranking import Review

PAGE_SENTENCES = 2000


def is_right_to_left(text: str) -> bool:
    """By the majority of letters, since a Hebrew or Arabic sentence may open with a Latin name."""
    kinds = Counter(map(unicodedata.bidirectional, text))
    return kinds["R"] + kinds["AL"] > kinds["L"]


def _rounded(values: np.ndarray) -> list:
    return values.astype(np.float64).round(4).tolist()


def _sentence_data(review: Review, number: int) -> dict[str, Any]:
    sentence, doubts = review.sentences[number], review.doubts[number]
    rivals = zip(doubts.rivals.tolist(), _rounded(doubts.shares), strict=True)
    return {
        "id": review.sent_id(number),
        "text": sentence.text,
        "rtl": is_right_to_left(sentence.text),
        "forms": sentence.forms,
        "heads": sentence.heads,
        "labels": sentence.deprels,
        "proposedHeads": doubts.heads.tolist(),
        "proposedLabels": doubts.labels.tolist(),
        "doubts": doubts.doubt.round(9).tolist(),
        "rivals": [
            [pair for pair in zip(*word, strict=True) if pair[1] >= 0.01] for word in rivals
        ],
    }


def format_page(review: Review, limit: int | None = None) -> str:
    """The page, with the `limit` most doubtful sentences."""
    numbers = dict.fromkeys(number for number, _, _ in review.ranked())
    data = {
        "byArc": review.by_arc,
        "annotated": review.annotated,
        "total": len(review.sentences),
        "sentences": [_sentence_data(review, n) for n in islice(numbers, limit or PAGE_SENTENCES)],
    }
    template, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text(encoding="utf-8")
        for kind in ("html", "css", "js")
    )
    return Template(template).substitute(
        title=html.escape(review.title),
        # With no "<" left, no text can end the script element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
