# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-trapping-math -g0
"""The loops over cached word types: the index, rows for new words, and the segmenter's window."""

from cpython.unicode cimport PyUnicode_2BYTE_KIND, PyUnicode_FromKindAndData
from libc.math cimport sqrtf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ...words.crc cimport crc32, crc32_of_letters
from ...words.letters cimport PLAIN_END, SMALL
from ..kernels.matrices cimport FloatLayer

import numpy as np

cdef extern from "layers.h" nogil:
    void prefetch(const void *start, Py_ssize_t size)

cdef enum:
    LONGEST_WORD = 48
    ROW_COUNT = 13  # the word's own row, and its spelling's
    CHUNK = 24
    GAPS = 96  # the segmenter's decisions that are held at once


def find_slots(
    const uint64_t[::1] ids,
    int32_t[::1] index,
    uint64_t[::1] keys,
    int64_t[::1] uses,
    Py_ssize_t filled,
):
    """Give each word the slot of its type, and the next free slot to a new type.

    `index` is an open-addressed table of slots (0 is empty), a power of two in size and larger
    than `keys`. Returns the slots and the new number filled, or None when `keys` is full.
    """
    result = np.empty(ids.shape[0], dtype=np.int32)
    cdef int32_t[::1] slots = result
    cdef Py_ssize_t word
    cdef uint64_t place, mask = index.shape[0] - 1
    for word in range(ids.shape[0]):
        # spaCy gives its built-in strings small consecutive ids, so the bits are mixed again.
        place = (ids[word] * <uint64_t>0x9E3779B97F4A7C15ULL >> 32) & mask
        while index[place] and keys[index[place]] != ids[word]:
            place = (place + 1) & mask
        if not index[place]:
            if filled == keys.shape[0]:
                return None
            index[place] = filled
            keys[filled] = ids[word]
            filled += 1
        slots[word] = index[place]
        uses[index[place]] += 1
    return result, filled


cdef inline int32_t _bucket(uint8_t kind, const uint16_t *text, int size, uint32_t buckets) noexcept:
    """The row of a feature: the letter `kind`, then `text`."""
    return 1 + crc32_of_letters(2, text, size, crc32(&kind, 1, 0)) % buckets


cdef bint _simple_rows(str word, dict vocabulary, uint32_t buckets, int32_t *rows) except -1:
    """`TableRows.rows` for the common case: a short word of plain characters, which normalizing
    leaves as it is, but for its digits. Returns False for any other word.
    """
    cdef Py_ssize_t size = len(word)
    if not 0 < size <= LONGEST_WORD:
        return False
    cdef uint16_t[LONGEST_WORD] lower, shape
    cdef uint16_t[2] case
    cdef uint16_t kind
    cdef Py_UCS4 letter
    cdef int i, run = 0, shapes = 0, count = 5
    cdef bint has_upper = False, has_lower = False
    for i in range(size):
        letter = word[i]
        if letter >= PLAIN_END or not SMALL[letter]:
            return False
        lower[i] = kind = SMALL[letter]
        if letter.islower():
            kind, has_lower = c"x", True
        elif letter.isupper():
            kind, has_upper = c"X", True
        elif "0" <= letter <= "9":
            lower[i] = kind = c"0"
        run = run + 1 if i and lower[i] == lower[i - 1] else 1
        if run > 4:
            return False
        if shapes < 3 or not kind == shape[shapes - 1] == shape[shapes - 2] == shape[shapes - 3]:
            shape[shapes] = kind
            shapes += 1
    cdef str key = PyUnicode_FromKindAndData(PyUnicode_2BYTE_KIND, lower, size)
    if lower[0] in (c"h", c"w") and key.startswith(("http", "www.")):
        return False
    rows[0] = vocabulary.get(key, 0)
    if not buckets:
        return True
    case[0], case[1] = shape[0], c"X"
    rows[1] = _bucket(c"h", shape, min(shapes, 8), buckets)
    rows[2] = _bucket(c"c", case, 1 + (has_upper and not has_lower), buckets)
    rows[3] = _bucket(c"p", lower, 1, buckets)
    rows[4] = _bucket(c"s", lower + size - 1, 1, buckets)
    for i in (2, 3, 5):
        if i < size:
            rows[count] = _bucket(c"p", lower, i, buckets)
            count += 1
    for i in (2, 3, 4):
        if i < size:
            rows[count] = _bucket(c"s", lower + size - i, i, buckets)
            count += 1
    return True


def embedding_rows(list words, embedding):
    """`embedding.rows` of each word, as int32 [n, 13]."""
    result = np.zeros((len(words), ROW_COUNT), dtype=np.int32)
    cdef int32_t[:, ::1] rows = result
    cdef dict vocabulary = embedding.vocabulary
    cdef uint32_t buckets = embedding.buckets
    cdef Py_ssize_t i
    for i in range(len(words)):
        if not _simple_rows(words[i], vocabulary, buckets, &rows[i, 0]):
            result[i] = embedding.rows(words[i])
    return result


cdef inline void _add_bytes(const int8_t *row, float step, Py_ssize_t width, float *sums) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(width):
        sums[k] += row[k] * step


def embed(const int32_t[:, ::1] rows, table, float epsilon, const float[::1] steps=None):
    """Sum each word's `rows` of `table`, and scale the sums to mean 0 and variance 1.

    `table` is float32, or int8 with the `steps` of its rows.
    """
    cdef bint in_bytes = steps is not None
    cdef const float[:, ::1] floats = None if in_bytes else table
    cdef const int8_t[:, ::1] integers = table if in_bytes else None
    cdef const char *start = <char *>&integers[0, 0] if in_bytes else <char *>&floats[0, 0]
    cdef Py_ssize_t width = table.shape[1], size = width * table.itemsize, word, feature, row, k
    result = np.zeros((rows.shape[0], width), dtype=np.float32)
    cdef float[:, ::1] vectors = result
    cdef float *vector
    cdef float mean, squares
    with nogil:
        for word in range(rows.shape[0]):
            vector = &vectors[word, 0]
            for feature in range(rows.shape[1]):
                if word + 1 < rows.shape[0]:
                    prefetch(start + rows[word + 1, feature] * size, size)
                row = rows[word, feature]
                if not row and feature:  # Row 0 is padding, and also the unknown word.
                    continue
                if in_bytes:
                    _add_bytes(&integers[row, 0], steps[row], width, vector)
                else:
                    for k in range(width):
                        vector[k] += floats[row, k]
            mean = squares = 0
            for k in range(width):
                mean += vector[k]
            mean /= width
            for k in range(width):
                vector[k] -= mean
                squares += vector[k] * vector[k]
            squares = 1 / sqrtf(squares / width + epsilon)
            for k in range(width):
                vector[k] *= squares
    return result


def store_products(FloatLayer layer, const float[:, ::1] vectors, int16_t[:, ::1] rows):
    """Write `layer(vectors)` to `rows` [n, outputs] in the cache's 16-bit form, which ends at 32."""
    cdef Py_ssize_t width = layer.matrix.width, first = 0, count
    if vectors.shape[1] != layer.inputs or rows.shape[1] != width or len(rows) != len(vectors):
        raise ValueError("The arrays do not fit the layer.")
    cdef float[::1] scratch = np.empty(CHUNK * width, dtype=np.float32)
    with nogil:
        while first < vectors.shape[0]:
            count = min(vectors.shape[0] - first, <Py_ssize_t>CHUNK)
            layer.apply(&vectors[first, 0], vectors.shape[1], count, &scratch[0])
            layer.kernels.store_gates(&scratch[0], count * width, &rows[first, 0])
            first += count


def score_boundaries(
    const int16_t[:, ::1] table,
    const int32_t[::1] slots,
    const uint8_t[::1] spaces,
    const uint8_t[::1] paragraph_starts,
    const int16_t[::1] unspaced,
    const float[::1] bias,
    FloatLayer output,
    const int16_t[:, ::1] cue_terms = None,
    const int16_t[:, ::1] cues = None,
):
    """Log-odds [n] that a sentence starts at each word, as networks.segmenter gives them.

    A row of `table` [types, 2 * window * width] holds what a type adds to the hidden layers of
    the gaps that see it, left to right, when a space follows it; if none does, `unspaced` is
    added too. Row 0 stands for what lies outside the paragraph. `slots` [n] are the words' rows.
    Columns past those of `unspaced` are not read. Each gap also gets its `cues` [n, cues], which
    are rows of `cue_terms`.
    """
    cdef Py_ssize_t words = slots.shape[0], width = bias.shape[0], size = unspaced.shape[0]
    cdef Py_ssize_t cue, cue_count = 0 if cues is None else cues.shape[1]
    cdef Py_ssize_t span = size // width, start = 0, end, first, count, place, row
    if not words == spaces.shape[0] == paragraph_starts.shape[0]:
        raise ValueError("The words' arrays differ in length.")
    result = np.empty(words, dtype=np.float32)
    cdef float[::1] odds = result
    # The margins take what words add to gaps beyond this stretch. They are never read.
    cdef float[:, ::1] sums = np.zeros((GAPS + 2 * span, width), dtype=np.float32)
    cdef float[:, ::1] scores = np.empty((GAPS, output.matrix.width), dtype=np.float32)
    cdef float *hidden = &sums[span - 1, 0]
    with nogil:
        while start < words:
            end = start + 1
            while end < words and not paragraph_starts[end]:
                end += 1
            first = start
            while first < end:
                count = min(end - first, <Py_ssize_t>GAPS)
                for row in range(count):
                    memcpy(hidden + row * width, &bias[0], width * sizeof(float))
                    for cue in range(cue_count):
                        output.kernels.add_stored(
                            &cue_terms[cues[first + row, cue], 0], width, hidden + row * width
                        )
                for row in range(count + span - 1):
                    place = first - span // 2 + row
                    if not start <= place < end:
                        output.kernels.add_stored(&table[0, 0], size, &sums[row, 0])
                        continue
                    if place + 3 < words:
                        prefetch(&table[slots[place + 3], 0], size * sizeof(int16_t))
                    output.kernels.add_stored(&table[slots[place], 0], size, &sums[row, 0])
                    if not spaces[place]:
                        output.kernels.add_stored(&unspaced[0], size, &sums[row, 0])
                output.kernels.rectify(hidden, count * width)
                output.kernels.multiply(&output.matrix, hidden, width, count, &scores[0, 0])
                for row in range(count):
                    odds[first + row] = scores[row, 0]
                first += count
            start = end
    return result
