"""What a token's spelling says about sentence boundaries, as one number for `gaps.Gaps`.

Saved weights depend on every detail here: a change needs a new format version.
"""

import re
import unicodedata
from collections.abc import Container, Mapping
from functools import lru_cache

import numpy as np

from .gaps import Gaps, Kind, Trait
from .inputs import Words

_BY_CHARACTER = {
    character: int(mark)
    for characters, mark in {
        ".。．｡।॥۔։።᙮။។": Kind.STOP,
        "?!？！؟‼⁇⁈⁉፧": Kind.QUESTION,
        "…": Kind.ELLIPSIS,
        ",，、،": Kind.COMMA,
        ":;：；؛": Kind.COLON,
        "[": Kind.OPENING_BRACKET + Trait.SQUARE,
        "「『": Kind.OPENING_QUOTE,
        "」』": Kind.CLOSING_QUOTE,
        '"＂״': Kind.STRAIGHT_QUOTE,
        "“«‟": Kind.LEFT_QUOTE,
        "”»": Kind.RIGHT_QUOTE,
        "„": Kind.LOW_QUOTE,
        "'": Kind.STRAIGHT_QUOTE + Trait.SINGLE,
        "‘‹`": Kind.LEFT_QUOTE + Trait.SINGLE,
        "’›": Kind.RIGHT_QUOTE + Trait.SINGLE,
        "‚": Kind.LOW_QUOTE + Trait.SINGLE,
    }.items()
    for character in characters
}
_BY_CATEGORY = {"Ps": Kind.OPENING_BRACKET, "Pe": Kind.CLOSING_BRACKET, "Pd": Kind.DASH}
_TYPED_QUOTES = {"``": Kind.OPENING_QUOTE, "''": Kind.STRAIGHT_QUOTE, ",,": Kind.LOW_QUOTE}
_CITATION = re.compile(r"(\[\d[\d,–-]*\])+|[⁰¹²³⁴-⁹]+")
_CITED = re.compile(r"""[.!?]["'”’)]*(\[[^.]*|[⁰¹²³⁴-⁹]+)$|[^\W\dA-Z]{4}\.\d{1,3}$""")
_LABEL = re.compile(r"(\d{1,3}(\.\d{1,3})*|[A-Za-z]|[ivx]{2,4}|[IVX]{2,4})\.?")
_NO_VOWEL = re.compile(r"[b-df-hj-np-tv-xz.]+")
_LONGEST_TOKEN = 100
# Most new words: too long for a label, with a vowel, and in lower case after the first letter.
_PLAIN_WORD = re.compile(r"(?=.{0,9}[aeiouyß-џ])[A-Za-zÀ-ÖØ-öø-ÿЀ-џ][a-zß-öø-ÿа-џ]{4,}")
_LOWER, _TITLE = int(Kind.LOWER), int(Kind.TITLE)


def abbreviations(counts: Mapping[str, int]) -> frozenset[str]:
    """The stems that a vocabulary has more often with a full stop than without."""
    return frozenset(
        word[:-1]
        for word, count in counts.items()
        if word.endswith(".") and word[-2:-1].isalpha() and count > counts.get(word[:-1], 0)
    )


def mark_of(token: str, stems: Container[str] = ()) -> int:
    """A `Kind` plus its `Trait`s. `stems` are those of `abbreviations`."""
    if _PLAIN_WORD.fullmatch(token) and token.lower() not in stems:
        return _LOWER if token.islower() else _TITLE
    find = _spelling_mark if len(token) <= _LONGEST_TOKEN else _spelling_mark.__wrapped__
    return find(token[:_LONGEST_TOKEN]) + (Trait.STEM if token.lower() in stems else 0)


@lru_cache(maxsize=1 << 14)
def _spelling_mark(token: str) -> int:
    clings = Trait.CLINGS if token.startswith((",", ";", ":", ")", "]")) else 0
    first = next(filter(str.isalnum, token), "")
    if not first:
        return _punctuation_kind(token) + clings
    if first.isupper():
        mark: int = Kind.UPPER if len(token) > 1 and token.isupper() else Kind.TITLE
    else:
        mark = Kind.LOWER if first.islower() else Kind.NUMBER if first.isdigit() else Kind.CASELESS
    if not token.isalpha():
        if _CITATION.fullmatch(token):
            return Kind.CITATION
        mark += Trait.DOTTED if token.endswith(".") else Trait.CITED if _CITED.search(token) else 0
    if first.isalpha() and (len(token.rstrip(".")) <= 2 or _NO_VOWEL.fullmatch(token.lower())):
        mark += Trait.BRIEF
    return mark + clings + (Trait.LABEL if _LABEL.fullmatch(token) else 0)


def _punctuation_kind(token: str) -> int:
    if token in _TYPED_QUOTES:
        return _TYPED_QUOTES[token]
    if token.startswith(".."):
        return Kind.ELLIPSIS
    first = token[:1] or " "
    kind = _BY_CHARACTER.get(first) or _BY_CATEGORY.get(unicodedata.category(first), Kind.SYMBOL)
    is_emoticon = len(set(token)) > 1 and kind not in (Kind.STOP, Kind.QUESTION)
    return Kind.SYMBOL if is_emoticon else kind


def read_gaps(words: Words, stems: Container[str] = ()) -> Gaps:
    """The gaps between `words`."""
    types, type_of = np.unique(words.ids, return_inverse=True)
    marks = np.array([mark_of(words.strings[key], stems) for key in types.tolist()], np.int16)
    return Gaps(marks[type_of], words.spaces.view(np.uint8), words.paragraph_starts.view(np.uint8))


def kind_of(token: str) -> int:
    """Its `Kind`."""
    return mark_of(token) % Trait.DOTTED


def is_paired(token: str) -> bool:
    """Whether it is a bracket or a quotation mark."""
    return kind_of(token) >= Kind.OPENING_BRACKET
