# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The loops of `sentences`. For a short text, NumPy's calls would take longer than the work."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t

import numpy as np


def likely_starts(
    const float[:] scores, const int8_t[:] preset, const uint8_t[:] paragraph_starts
):
    cdef Py_ssize_t word, size = preset.shape[0]
    if not size == scores.shape[0] == paragraph_starts.shape[0]:
        raise ValueError("The words' arrays differ in length.")
    result = np.empty(size, dtype=np.bool_)
    cdef uint8_t[::1] starts = result
    for word in range(size):
        if preset[word]:
            starts[word] = preset[word] > 0
        else:
            starts[word] = scores[word] > 0 or paragraph_starts[word]
    return result


def runs_from(const uint8_t[:] starts):
    cdef Py_ssize_t word, count = 0, end = starts.shape[0]
    for word in range(end):
        count += starts[word] != 0
    places, sizes = np.empty(count, dtype=np.int64), np.empty(count, dtype=np.int32)
    cdef int64_t[::1] firsts = places
    cdef int32_t[::1] lengths = sizes
    for word in range(end - 1, -1, -1):
        if starts[word]:
            count -= 1
            firsts[count], lengths[count], end = word, end - word, word
    return places, sizes
