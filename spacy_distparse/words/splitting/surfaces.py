"""Sharing out the characters of a multiword token among its words."""

from collections.abc import Sequence

from .atoms import fold

# A preposition and its article. These happen to spell their words, and stay one token like the
# rest of their kind: Portuguese "ao" like "do", and Italian "sui" like "sul".
_FUSED = {
    *("ao", "aos", "aonde"),
    *("ai", "agli", "dai", "dagli", "sui", "sugli"),
    *("στο", "στον", "στη", "στην", "στα", "στις", "στους", "στου", "στης", "στων"),
}


def word_pieces(surface: str, words: Sequence[str]) -> list[str] | None:
    """The tokens that a Doc makes of `surface`, or None if it stays one token.

    It is cut only where the pieces are the words themselves, as "don't" is and "zur" is not.
    """
    if surface.lower() in _FUSED:
        return None
    if "".join(words) == surface:
        return list(words)
    pieces = split_surface(surface, words)
    pairs = zip(pieces, words, strict=True)
    are_words = all(fold(piece).lower() == fold(word).lower() for piece, word in pairs)
    return pieces if are_words and "".join(pieces) == surface else None


def split_surface(surface: str, words: Sequence[str]) -> list[str]:
    """Cut `surface` into one non-empty piece a word: "zur" is "zu" and "r" for "zu der".

    A surface with fewer characters than words (Portuguese "à" for "a a") cannot be cut, as a
    Doc has no empty tokens. The words themselves are returned, and do not join to the surface.
    """
    if len(surface) < len(words):
        return list(words)
    pieces = []
    rest = surface
    for index, word in enumerate(words[:-1]):
        later = "".join(words[index + 1 :])
        if len(later) < len(rest) and rest[-len(later) :].lower() == later.lower():
            size = len(rest) - len(later)
        else:
            size = shared_prefix(rest, word)
        size = max(1, min(size, len(rest) - (len(words) - index - 1)))
        pieces.append(rest[:size])
        rest = rest[size:]
    return [*pieces, rest]


def shared_prefix(first: str, second: str) -> int:
    """How many leading characters are the same, apart from case."""
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one.lower() != other.lower():
            return index
    return min(len(first), len(second))
