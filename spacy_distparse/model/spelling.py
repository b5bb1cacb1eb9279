"""What a network knows of a word from its spelling alone.

Saved weights depend on every detail here: a change needs a new format version.
"""

import re
import unicodedata
from zlib import crc32

FEATURE_COUNT = 12
_LONGEST_WORD = 48

# Typography says nothing about syntax, so its variants share their features.
PLAIN = str.maketrans(
    {
        **dict.fromkeys("‘’‚‛´`", "'"),
        **dict.fromkeys("“”„‟", '"'),
        **dict.fromkeys("‐‑", "-"),
        **dict.fromkeys("\ufeff\u200b\u00ad\ufe0f", ""),
        "—": "--",
        "―": "--",
        "–": "-",
        "…": "...",
    }
)
_DIGIT = re.compile(r"\d")
_LONG_RUN = re.compile(r"(.)\1{3,}", re.DOTALL)
_URL = re.compile(r"https?://|www\.", re.IGNORECASE)
_EMOJI = re.compile(r"[\u2600-\u27bf\U0001f000-\U0001faff]")
_SHAPES = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "o", "Lm": "o", "Mn": "", "Mc": "", "Nd": "0"}


def plain_typography(word: str) -> str:
    """Compose accents, straighten quotes and dashes, and cut an endless word short."""
    return unicodedata.normalize("NFC", word[: 4 * _LONGEST_WORD]).translate(PLAIN)


def normalize(word: str) -> str:
    """Remove differences that syntax ignores, and keep case."""
    if _URL.match(word):
        return "http://"
    if not word.isascii() and _EMOJI.match(word):
        return ":)"  # Treebanks have emoticons, which are used in the same way.
    return _LONG_RUN.sub(r"\1\1\1\1", _DIGIT.sub("0", plain_typography(word)))[:_LONGEST_WORD]


def vocabulary_key(word: str) -> str:
    """The entry under which a word has its own embedding."""
    return normalize(word).lower()


def spelling_features(plain: str) -> list[int]:
    """Hash the shape and affixes of a normalized word: at most FEATURE_COUNT numbers.

    No affix is the whole word, or dropping a rare word's embedding would hide nothing.
    """
    lower = plain.lower()
    shape = "".join([_SHAPES.get(unicodedata.category(letter), letter) for letter in plain])
    shape = _LONG_RUN.sub(r"\1\1\1", shape)
    case = shape[:1] + ("X" if plain.isupper() else "")
    features = [f"h{shape[:8]}", f"c{case}", f"p{lower[:1]}", f"s{lower[-1:]}"]
    features += [f"p{lower[:size]}" for size in (2, 3, 5) if size < len(lower)]
    features += [f"s{lower[-size:]}" for size in (2, 3, 4) if size < len(lower)]
    if lower and unicodedata.east_asian_width(lower[0]) == "W":
        # An ideograph has a meaning wherever it stands in the word.
        features += [f"l{len(lower)}", *(f"i{letter}" for letter in lower)]
    return [crc32(text.encode("utf-8", "surrogatepass")) for text in features[:FEATURE_COUNT]]
