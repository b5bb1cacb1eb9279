"""Atoms: the stretches of a chunk that a token boundary never falls inside.

A chunk is the text between two runs of whitespace. Its atoms are runs of letters, of digits or of
hyphens, and single other characters, each with its accents and joiners. In a script that is
written without spaces, every letter is an atom.
"""

import unicodedata
from collections.abc import Collection
from functools import lru_cache

from ...model.spelling import PLAIN

EMOJI = "☺"
"""What every emoji folds to."""

_JOINER = "\u200d"
# The soft hyphen, direction marks, word joiner and variation selectors only affect display.
_DISPLAY_ONLY = "\u00ad\u200e\u200f\u2060\ufe0e\ufe0f"
# Dashes and ellipses are left out, as words end differently at them.
_TYPEWRITER = str.maketrans(
    {mark: PLAIN[ord(mark)] for mark in "’‘´“”„‐‑"} | dict.fromkeys(_DISPLAY_ONLY, "")
)


def fold(text: str) -> str:
    """One spelling for what is typed in several ways: composed accents and straight quotes."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", text.translate(_TYPEWRITER)) or text


@lru_cache(maxsize=1 << 16)
def script(character: str) -> str:
    """The first word of a letter's Unicode name, such as LATIN, CJK or THAI."""
    return unicodedata.name(character, "UNNAMED").split()[0]


def is_emoji(atom: str) -> bool:
    first = atom[0]
    return (
        "\U0001f000" <= first <= "\U0001faff"
        or "\u2600" <= first <= "\u27bf"
        or (not first.isalpha() and ("\ufe0f" in atom or "\u20e3" in atom))
    )


def split_atoms(chunk: str, unspaced: Collection[str] = ()) -> list[str]:
    """The atoms of `chunk`. `unspaced` names the scripts whose letters stand alone."""
    starts = []
    kind = previous = ""
    for index, character in enumerate(chunk):
        if index and extends(character):
            previous = character
            continue
        before, kind = kind, _kind(character, unspaced)
        if kind == "flag":
            # A flag is a pair of regional indicators.
            joined = before == "flag"
            kind = "" if joined else kind
        elif kind:
            joined = kind == before
        else:
            joined = previous == _JOINER and is_emoji(character) and not before
        if not joined:
            starts.append(index)
        previous = character
    return [chunk[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _kind(character: str, unspaced: Collection[str]) -> str:
    if character.isalpha():
        return "" if unspaced and script(character) in unspaced else "letters"
    if character.isdecimal():
        return "digits"
    if character in "-‐‑":
        return "hyphens"
    return "flag" if "\U0001f1e6" <= character <= "\U0001f1ff" else ""


@lru_cache(maxsize=1 << 16)
def extends(character: str) -> bool:
    """Whether a character belongs to the one before it."""
    return (
        unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
        or "\U0001f3fb" <= character <= "\U0001f3ff"  # skin tones
        or "\u1160" <= character <= "\u11ff"  # the vowels and finals of decomposed Hangul
    )


def shape(atom: str) -> str:
    """A word's case, a number's length, or any other atom itself."""
    first = atom[0]
    if first.isdecimal():
        return f"d{min(len(atom), 6)}"
    if not first.isalpha():
        return atom
    if first.isupper():
        return "X" if len(atom) == 1 else "XX" if atom.isupper() else "Xx"
    if first.islower():
        return "x" if len(atom) == 1 else "xx"
    return "numeral" if first.isnumeric() else script(first) + "+" * (len(atom) > 2)
