"""What a character is to the word finder, as the bits of one number. `units.pyx` reads them."""

import unicodedata
import zlib
from collections.abc import Collection

from .atoms import extends, is_emoji, script

SYMBOL = (1 << 21) - 1
"""The character that the model sees: full-width and half-width forms are one."""
RULED = 1 << 21
"""It is also written in languages with spaces, so spaCy's rules and `Cuts` know it."""
APART = 1 << 22
"""It is no part of a word that the finder makes."""
LETTERS, DIGITS, MARK = 1 << 23, 2 << 23, 3 << 23
"""The kinds that do not start a unit: a run of letters or digits, and what extends a character."""
TYPE_SHIFT = 25
"""The rest is its type: a script, or a category of Unicode."""

_LAST_LATIN = "\u024f"


def is_ruled(character: str) -> bool:
    is_latin = character <= _LAST_LATIN and character.isalpha()
    return character.isascii() or is_latin or character == "’" or _is_apart(character)


def character_code(character: str, scripts: Collection[str]) -> int:
    """`scripts` are written without spaces, so each of their letters is a unit."""
    plain = unicodedata.normalize("NFKC", character)
    plain = plain if len(plain) == 1 else character
    kind, name = 0, unicodedata.category(plain)
    if extends(plain) and not _is_apart(character):
        kind = MARK
    elif plain.isdecimal():
        kind = DIGITS
    elif plain.isalpha():
        is_unit = script(plain) in scripts or name == "Lm"  # such as 々 and ー
        kind = 0 if is_unit else LETTERS
        name = "numeral" if plain.isnumeric() else script(plain) if is_unit else "letters"
    flags = RULED * is_ruled(character) | APART * _is_apart(character)
    return ord(plain) | flags | kind | (1 + zlib.crc32(name.encode()) % 127) << TYPE_SHIFT


def with_mark(symbol: int, mark: int) -> int:
    """The symbol of a letter with a mark: か with ゛ is が. Thai's pairs get private characters."""
    if unicodedata.category(chr(mark)) == "Cf" or "VARIATION" in unicodedata.name(chr(mark), ""):
        return symbol
    composed = unicodedata.normalize("NFC", chr(symbol) + chr(mark))
    return ord(composed) if len(composed) == 1 else 0xF0000 + (257 * symbol + mark) % 0xFFFE


def _is_apart(character: str) -> bool:
    is_blank = character.isspace() or character in "\ufeff\u200b"
    return is_blank or (is_emoji(character) and not extends(character))
