# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The doubt that sentence boundaries cast on arcs, which the parser takes as settled.

It is next to nothing in punctuated text, and is behind many of the mistakes in a transcript.
"""

from libc.math cimport exp, log1p
from libc.stdint cimport int8_t, int64_t, uint8_t

import numpy as np

cdef float _SURE = 7  # Log-odds beyond this leave a doubt of less than a thousandth.


def boundary_factors(
    const float[:] scores,
    const int8_t[:] preset,
    const uint8_t[:] paragraph_starts,
    const uint8_t[:] starts,
    const int64_t[:] heads,
):
    cdef Py_ssize_t word, first = 0, end, head, size = heads.shape[0]
    if not size == scores.shape[0] == preset.shape[0] == starts.shape[0] == len(paragraph_starts):
        raise ValueError("The words' arrays differ in length.")
    # Minus the log probability that each word's boundary is decided rightly
    cdef double[::1] costs = None
    cdef float odds
    for word in range(size):
        odds = scores[word] if starts[word] else -scores[word]
        if odds < _SURE and not (preset[word] or paragraph_starts[word]):
            if costs is None:
                costs = np.zeros(size + 1)
            costs[word] = log1p(exp(-max(odds, -_SURE)))
    if costs is None:
        return None

    result = np.ones(size, dtype=np.float32)
    cdef float[::1] factors = result
    cdef double cost
    while first < size:
        end = first + 1
        while end < size and not starts[end]:
            costs[end] += costs[end - 1]  # From here on, they are sums within the sentence.
            end += 1
        for word in range(first, end):
            head = heads[word]
            if not first <= head < end:
                raise ValueError("A head lies outside its sentence.")
            if head == word:
                cost = (costs[first] + costs[end]) / 2
            else:
                cost = costs[max(word, head)] - costs[min(word, head)]
            if cost:
                factors[word] = exp(-cost)
        first = end
    return result
