# cython: language_level=3, boundscheck=False, wraparound=False
"""The plain characters, of which most words consist, for compiled loops.

They are ASCII's and the cased letters. `plain_typography` changes none of them, and each has one
lower case wherever it stands.
"""

from unicodedata import category

from ..model.spelling import plain_typography


cdef uint16_t _small(str character) except? 0:
    is_plain = character.isascii() or category(character) in ("Lu", "Ll")
    if not is_plain or plain_typography(character) != character or character in "İΣ":
        return 0
    return ord(character.lower())


SMALL = [_small(chr(code)) for code in range(PLAIN_END)]


cdef bint is_small(str word) noexcept:
    """Whether all its characters are plain, and none is a capital."""
    cdef Py_UCS4 letter
    for letter in word:
        if letter >= PLAIN_END or not SMALL[letter] or SMALL[letter] != letter:
            return False
    return True
