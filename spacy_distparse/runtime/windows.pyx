# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-trapping-math -g0
"""The sentence segmenter's window of words, slid over cached word types."""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy

from .matrices cimport FloatLayer

import numpy as np

cdef enum:
    CHUNK = 48


def score_boundaries(
    const float[:, ::1] table,
    const int32_t[::1] slots,
    const uint8_t[::1] spaces,
    const uint8_t[::1] paragraph_starts,
    const float[::1] spaced,
    const float[::1] outside,
    FloatLayer hidden,
    FloatLayer output,
):
    """Log-odds [n] that a sentence starts at each word, as networks.segmenter gives them.

    `table` [types, at least width] holds the projected types, and `slots` [n] each word's row.
    """
    cdef Py_ssize_t words = slots.shape[0], width = spaced.shape[0]
    cdef Py_ssize_t window = hidden.inputs // width // 2
    cdef Py_ssize_t start = 0, end, first, count, place, row, k
    if not words == spaces.shape[0] == paragraph_starts.shape[0]:
        raise ValueError("The words' arrays differ in length.")
    result = np.empty(words, dtype=np.float32)
    cdef float[::1] odds = result
    cdef float[::1] scratch = np.empty(
        (CHUNK + 2 * window) * width + CHUNK * (hidden.matrix.width + output.matrix.width),
        dtype=np.float32,
    )
    cdef float *strip = &scratch[0]  # consecutive words, so each window is one run of floats
    cdef float *units = strip + (CHUNK + 2 * window) * width
    cdef float *scores = units + CHUNK * hidden.matrix.width
    cdef const float *source
    cdef float space
    with nogil:
        while start < words:
            end = start + 1
            while end < words and not paragraph_starts[end]:
                end += 1
            first = start
            while first < end:
                count = min(end - first, <Py_ssize_t>CHUNK)
                for row in range(count + 2 * window - 1):
                    place = first - window + row
                    if start <= place < end:
                        source, space = &table[slots[place], 0], spaces[place]
                        for k in range(width):
                            strip[row * width + k] = source[k] + space * spaced[k]
                    else:
                        memcpy(strip + row * width, &outside[0], width * sizeof(float))
                hidden.kernels.multiply(&hidden.matrix, strip, width, count, units)
                hidden.kernels.rectify(units, count * hidden.matrix.width)
                hidden.kernels.multiply(&output.matrix, units, hidden.matrix.width, count, scores)
                for row in range(count):
                    odds[first + row] = scores[row * output.matrix.width]
                first += count
            start = end
    return result
