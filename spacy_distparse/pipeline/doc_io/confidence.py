"""Confidence in a Doc: plain arrays in `user_data`, behind extension getters.

The arrays outlive the parse that they describe when a Doc is sliced, retokenised or edited. So
each row has a fingerprint of its token and arc, and a getter gives None when that has changed.
"""

import math
from typing import NamedTuple

import numpy as np
from spacy.attrs import DEP, HEAD, ORTH
from spacy.tokens import Doc, Span, Token

CONFIDENCE = "distparse.confidence"
"""The key of a (uint64 [tokens] fingerprints, float32 [tokens, 2 + 2k] table) pair."""


class Confidence(NamedTuple):
    """Arrays over tokens. NaN marks a token without a value."""

    head: np.ndarray  # float32 [tokens]
    arc: np.ndarray  # float32 [tokens]
    candidates: np.ndarray  # int [tokens, k]: offsets to likely heads, 0 for the root
    shares: np.ndarray  # float32 [tokens, k], descending; 0 is padding

    def table(self) -> np.ndarray:
        """float32 [tokens, 2 + 2k], as stored."""
        columns = self.head[:, None], self.arc[:, None], self.candidates, self.shares
        return np.concatenate(columns, axis=1, dtype=np.float32)


def fingerprints(orths: np.ndarray, offsets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """uint64 [tokens], from each token's ORTH, head offset and label."""
    return orths + 3 * labels + 0x9E3779B97F4A7C15 * offsets.astype(np.uint64)


def store_confidence(doc: Doc, confidence: Confidence) -> None:
    """Attach values to the tree that `doc` has now."""
    doc.user_data[CONFIDENCE] = fingerprints(*doc.to_array([ORTH, HEAD, DEP]).T), confidence.table()


def read_confidence(doc: Doc) -> Confidence | None:
    """All the stored values that still hold."""
    stored = doc.user_data.get(CONFIDENCE)
    if stored is None or len(stored[0]) != len(doc):
        return None
    prints, table = stored
    same = fingerprints(*doc.to_array([ORTH, HEAD, DEP]).T) == prints
    head, arc = np.where(same, table[:, :2].T, np.float32(np.nan))
    candidates, shares = np.split(table[:, 2:] * same[:, None], 2, axis=1)
    return Confidence(head, arc, candidates.astype(np.int64), shares)


def arc_confidences(
    doc: Doc, orths: np.ndarray, offsets: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """`head` and `arc` of `read_confidence`, given the Doc's ORTH, HEAD and DEP [tokens]."""
    stored = doc.user_data.get(CONFIDENCE)
    if stored is None or len(stored[0]) != len(doc):
        return None
    head, arc = values = stored[1][:, :2].T.copy()
    stale = fingerprints(orths, offsets, labels) != stored[0]
    if stale.any():
        values[:, stale] = np.nan
    return head, arc


def _unchanged(token: Token, prints: np.ndarray) -> bool:
    value = token.orth + 3 * token.dep + 0x9E3779B97F4A7C15 * (token.head.i - token.i)
    return value % 2**64 == int(prints[token.i])


def _row(token: Token) -> list[float] | None:
    stored = token.doc.user_data.get(CONFIDENCE)
    if stored is None or len(stored[0]) != len(token.doc) or not _unchanged(token, stored[0]):
        return None
    row = stored[1][token.i].tolist()
    return None if math.isnan(row[0]) else row


def head_confidence(token: Token) -> float | None:
    """The probability that the token's head is right."""
    row = _row(token)
    return None if row is None else row[0]


def arc_confidence(token: Token) -> float | None:
    """The probability that the token's head and label are both right."""
    row = _row(token)
    return None if row is None else row[1]


def head_candidates(token: Token) -> list[tuple[Token, float]] | None:
    """The likeliest heads and their probabilities, best first. The root points to itself."""
    row = _row(token)
    if row is None:
        return None
    count = len(row) // 2 - 1
    pairs = zip(row[2 : 2 + count], row[2 + count :], strict=True)
    return [(token.doc[token.i + int(offset)], share) for offset, share in pairs if share > 0]


def sentence_confidence(span: Span) -> float | None:
    """The probability that every arc in the span is right, if their errors are independent."""
    values = [arc_confidence(token) for token in span if not token.is_space]
    known = [value for value in values if value is not None]
    return math.prod(known) if values and len(known) == len(values) else None


Token.set_extension("head_confidence", getter=head_confidence, force=True)
Token.set_extension("arc_confidence", getter=arc_confidence, force=True)
Token.set_extension("head_candidates", getter=head_candidates, force=True)
Span.set_extension("sentence_confidence", getter=sentence_confidence, force=True)
