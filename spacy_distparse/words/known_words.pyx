# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The word list that lemmas are checked against."""

cimport cython
from libc.stdint cimport uint32_t

from base64 import b64decode, b64encode
from zlib import compress, crc32, decompress

import numpy as np

from ..model.spelling import plain_typography
from ..treebank.tagsets import UPOS_TAGS
from .lemma_lists import ANY_TAG

TEXT_LEVELS = {"+++": 100, "++": 10, "+": 2}
LISTED = "="

cdef enum:
    TAG_BITS = 5

# Saved lists depend on this order.
cdef dict _CODES = {t: code for code, t in enumerate([*sorted(UPOS_TAGS), ANY_TAG, *TEXT_LEVELS])}
cdef uint32_t _ANY = _CODES[ANY_TAG], _COUNT = len(_CODES)
# By whether the word is listed, and then by how far its last code lies past ANY_TAG's.
cdef tuple _STANDINGS = tuple(
    [tuple([listed + level for level in ["", *TEXT_LEVELS]]) for listed in ("", LISTED)]
)


cdef uint32_t _first_key(str word) except? 1:
    cdef bytes data = word.encode() if word.isascii() else word.encode("utf-8", "surrogatepass")
    return <uint32_t>crc32(data) >> TAG_BITS << TAG_BITS


@cython.final
cdef class KnownWords:
    """See known_words.pyi."""

    cdef const uint32_t[::1] keys

    def __init__(self, packed=""):
        planes = np.frombuffer(decompress(b64decode(packed)) if packed else b"", np.uint8)
        self.keys = planes.reshape(4, -1).T.flatten().view("<u4").cumsum(dtype=np.uint32)

    def pack_with(self, more):
        keys = [_first_key(word) + _CODES.get(tag, _ANY) for word, tag in more]
        steps = np.diff(sorted({*np.asarray(self.keys).tolist(), *keys}), prepend=0).astype("<u4")
        return b64encode(compress(steps.view(np.uint8).reshape(-1, 4).T.tobytes())).decode()

    def standing(self, str word not None, str upos not None):
        cdef uint32_t first = _first_key(word), wanted = _CODES.get(upos, _ANY), code
        cdef Py_ssize_t place = 0, end = self.keys.shape[0], middle
        cdef bint is_listed = False
        while place < end:
            middle = (place + end) >> 1
            if self.keys[middle] < first:
                place = middle + 1
            else:
                end = middle
        for place in range(place, self.keys.shape[0]):
            code = self.keys[place] - first
            if code >= _COUNT:
                break
            if code > _ANY:
                return _STANDINGS[is_listed][code - _ANY]
            is_listed |= code == wanted or code == _ANY
        return _STANDINGS[is_listed][0]


def plain_key(str word not None):
    return (word if word.isascii() and word.isalpha() else plain_typography(word)).lower()


def slot(str lemma not None, str form not None):
    return f"{lemma} {form[max(len(form) - 2, 0) :]}"
