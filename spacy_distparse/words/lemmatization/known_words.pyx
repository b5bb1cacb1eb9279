# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The word list that lemmas are checked against."""

cimport cython
from libc.stdint cimport uint32_t

from ..crc cimport crc32_of_letters
from ..letters cimport PLAIN_END, SMALL, is_small
from ..table cimport fetch_early

from base64 import b64decode, b64encode
from zlib import compress, decompress

import numpy as np

from ...model.spelling import plain_typography
from ...treebank.tagsets import UPOS_TAGS
from ..lemma_lists import ANY_TAG

cdef extern from "Python.h":
    int PyUnicode_KIND(object text)
    const char *PyUnicode_DATA(object text)

TEXT_LEVELS = {"+++": 100, "++": 10, "+": 2}
LISTED = "="

cdef enum:
    TAG_BITS = 5
    BUCKET_SHIFT = 17
    BIT_SHIFT = 11
    LONG_WORD = 48  # `plain_typography` may cut longer ones

# Saved lists depend on this order.
cdef dict _CODES = {t: code for code, t in enumerate([*sorted(UPOS_TAGS), ANY_TAG, *TEXT_LEVELS])}
cdef uint32_t _ANY = _CODES[ANY_TAG], _COUNT = len(_CODES)

STANDINGS = [listed + level for listed in ("", LISTED) for level in ("", *TEXT_LEVELS)]


cdef inline uint32_t _first_key(str word, Py_ssize_t start) noexcept:
    """Of `word[start:]`."""
    cdef int width = PyUnicode_KIND(word)
    cdef const char *letters = PyUnicode_DATA(word) + start * width
    return crc32_of_letters(width, letters, len(word) - start, 0) >> TAG_BITS << TAG_BITS


@cython.final
cdef class KnownWords:
    """See known_words.pyi."""

    def __init__(self, packed=""):
        planes = np.frombuffer(decompress(b64decode(packed)) if packed else b"", np.uint8)
        self.keys = planes.reshape(4, -1).T.flatten().view("<u4").cumsum(dtype=np.uint32)
        sizes = np.bincount(np.asarray(self.keys) >> BUCKET_SHIFT, minlength=1 << 32 - BUCKET_SHIFT)
        self.buckets = (sizes.cumsum() - sizes).astype(np.uint32)
        present = np.zeros(1 << 32 - BIT_SHIFT, dtype=bool)
        present[np.asarray(self.keys) >> BIT_SHIFT] = True
        self.present = np.packbits(present, bitorder="little")

    def pack_with(self, more):
        keys = [_first_key(word, 0) + _CODES.get(tag, _ANY) for word, tag in more]
        steps = np.diff(sorted({*np.asarray(self.keys).tolist(), *keys}), prepend=0).astype("<u4")
        return b64encode(compress(steps.view(np.uint8).reshape(-1, 4).T.tobytes())).decode()

    def standing(self, str word not None, str upos not None):
        return STANDINGS[self.standing_number(word, upos)]

    cdef Py_ssize_t _start(self, uint32_t first) noexcept:
        """The place of a word's first key, if it has any. No later key is below `first`."""
        if not self.present[first >> BIT_SHIFT + 3] >> (first >> BIT_SHIFT & 7) & 1:
            return self.keys.shape[0]
        cdef Py_ssize_t place = self.buckets[first >> BUCKET_SHIFT]
        while place < self.keys.shape[0] and self.keys[place] < first:
            place += 1
        return place

    cdef bint has_other_tag(self, str word, str upos) except -1:
        cdef uint32_t first = _first_key(word, 0)
        cdef Py_ssize_t place = self._start(first), size = self.keys.shape[0]
        if place < size and self.keys[place] - first == _CODES.get(upos):
            place += 1
        return place < size and self.keys[place] - first < _ANY

    cdef int standing_number(self, str word, str upos) except -1:
        return self.standing_of_key(_first_key(word, 0), upos)

    cdef uint32_t key_to_come(self, str word, Py_ssize_t start) noexcept:
        """For `standing_of_key`, of `word[start:]`. Its part of the table is fetched meanwhile."""
        cdef uint32_t first = _first_key(word, start)
        fetch_early(&self.present[first >> BIT_SHIFT + 3])
        return first

    cdef int standing_of_key(self, uint32_t first, str upos) except -1:
        cdef uint32_t code
        cdef Py_ssize_t place
        cdef int listed = 0
        for place in range(self._start(first), self.keys.shape[0]):
            code = self.keys[place] - first
            if code >= _COUNT:
                break
            if code > _ANY:
                return listed + code - _ANY
            if code == _ANY or code == _CODES.get(upos):
                listed = IS_LISTED
        return listed


cpdef str plain_key(str word):
    cdef Py_UCS4 letter
    if len(word) > LONG_WORD and not (word.isascii() and word.isalpha()):
        return plain_typography(word).lower()
    if is_small(word):
        return word
    for letter in word:
        if letter >= PLAIN_END or not SMALL[letter]:
            return plain_typography(word).lower()
    return word.lower()


cpdef str slot(str lemma, str form):
    return f"{lemma} {form[max(len(form) - 2, 0) :]}"
