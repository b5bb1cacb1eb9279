# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The word list that lemmas are checked against."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t

from ..crc cimport crc32

from base64 import b64decode, b64encode
from zlib import compress, decompress

import numpy as np

from ...model.spelling import plain_typography
from ...treebank.tagsets import UPOS_TAGS
from ..lemma_lists import ANY_TAG

TEXT_LEVELS = {"+++": 100, "++": 10, "+": 2}
LISTED = "="

cdef enum:
    TAG_BITS = 5
    BUCKET_SHIFT = 17
    LONG_WORD = 48  # `plain_typography` may cut longer ones

# Saved lists depend on this order.
cdef dict _CODES = {t: code for code, t in enumerate([*sorted(UPOS_TAGS), ANY_TAG, *TEXT_LEVELS])}
cdef uint32_t _ANY = _CODES[ANY_TAG], _COUNT = len(_CODES)

STANDINGS = [listed + level for listed in ("", LISTED) for level in ("", *TEXT_LEVELS)]


cdef uint32_t _first_key(str word) except? 1:
    cdef bytes text = word.encode("utf-8", "surrogatepass")
    return crc32(<const uint8_t *>text, len(text), 0) >> TAG_BITS << TAG_BITS


@cython.final
cdef class KnownWords:
    """See known_words.pyi."""

    def __init__(self, packed=""):
        planes = np.frombuffer(decompress(b64decode(packed)) if packed else b"", np.uint8)
        self.keys = planes.reshape(4, -1).T.flatten().view("<u4").cumsum(dtype=np.uint32)
        sizes = np.bincount(np.asarray(self.keys) >> BUCKET_SHIFT, minlength=1 << 32 - BUCKET_SHIFT)
        self.buckets = (sizes.cumsum() - sizes).astype(np.uint32)

    def pack_with(self, more):
        keys = [_first_key(word) + _CODES.get(tag, _ANY) for word, tag in more]
        steps = np.diff(sorted({*np.asarray(self.keys).tolist(), *keys}), prepend=0).astype("<u4")
        return b64encode(compress(steps.view(np.uint8).reshape(-1, 4).T.tobytes())).decode()

    def standing(self, str word not None, str upos not None):
        return STANDINGS[self.standing_number(word, upos)]

    cdef Py_ssize_t _start(self, uint32_t first) noexcept:
        """The place of the first key that is not below this one."""
        cdef Py_ssize_t place = self.buckets[first >> BUCKET_SHIFT]
        while place < self.keys.shape[0] and self.keys[place] < first:
            place += 1
        return place

    cdef bint has_other_tag(self, str word, str upos) except -1:
        cdef uint32_t first = _first_key(word)
        cdef Py_ssize_t place = self._start(first), size = self.keys.shape[0]
        if place < size and self.keys[place] - first == _CODES.get(upos):
            place += 1
        return place < size and self.keys[place] - first < _ANY

    cdef int standing_number(self, str word, str upos) except -1:
        cdef uint32_t first = _first_key(word), code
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
    cdef bint is_lower = True, is_ascii = True
    for letter in word:
        if letter > 255 or letter in "`´\xad":  # `plain_typography` changes no other Latin-1.
            return plain_typography(word).lower()
        is_lower &= not "A" <= letter <= "Z"
        is_ascii &= letter < 128
    if len(word) > LONG_WORD and not (is_ascii and word.isalpha()):
        return plain_typography(word).lower()
    return word if is_lower and is_ascii else word.lower()


cpdef str slot(str lemma, str form):
    return f"{lemma} {form[max(len(form) - 2, 0) :]}"
