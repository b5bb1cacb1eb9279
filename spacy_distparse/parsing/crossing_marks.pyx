# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""UD's rule that punctuation is attached projectively, and makes no other arc non-projective."""

from libc.stdint cimport int64_t, uint8_t

import numpy as np


cdef inline bint _is_under(const int64_t[:] heads, int64_t word, int64_t ancestor) noexcept:
    while word != ancestor and heads[word] != word:
        word = heads[word]
    return word == ancestor


cdef bint _crosses(const int64_t[:] heads, int64_t first, int64_t end, int64_t mark) noexcept:
    cdef int64_t head = heads[mark], word, left, right
    for word in range(min(head, mark) + 1, max(head, mark)):
        if not _is_under(heads, word, head):
            return True
    for word in range(first, end):
        left, right = min(word, heads[word]), max(word, heads[word])
        if left < mark < right and not left <= head <= right:
            if not _is_under(heads, mark, heads[word]):
                return True
    return False


def crossing_marks(const int64_t[:] heads, const uint8_t[:] starts, const uint8_t[:] is_mark):
    cdef int64_t size = heads.shape[0], first = 0, end, word
    if not size == starts.shape[0] == is_mark.shape[0]:
        raise ValueError("The words' arrays differ in length.")
    result = np.zeros(size, dtype=np.bool_)
    cdef uint8_t[::1] crossing = result
    while first < size:
        end = first + 1
        while end < size and not starts[end]:
            end += 1
        for word in range(first, end):
            if not first <= heads[word] < end:
                raise IndexError("A head lies outside its sentence.")
        for word in range(first, end):
            crossing[word] = is_mark[word] and _crosses(heads, first, end, word)
        first = end
    return result
