# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-trapping-math -g0
"""What is read from the encoder's states: arc scores, labels and summaries.

`states` is uint8 [B, N + 1, width] with the root in column 0, and `lengths` int32 [B]. Results
for words are packed: sentence after sentence, without roots or padding.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint8_t

from .matrices cimport PANEL, ByteLayer, FloatLayer, FloatMatrix, Kernels, in_panels

import numpy as np

cdef enum:
    CHUNK = 24  # words whose hidden layers are held at once


cdef inline Py_ssize_t _distance_class(
    Py_ssize_t dependent, Py_ssize_t head, Py_ssize_t classes
) noexcept nogil:
    """As networks.scorers.distance_classes."""
    cdef Py_ssize_t reach = classes // 2 - 1
    return min(max(head - dependent, -reach), reach) + reach + 1 if head else 0


cdef Py_ssize_t _count_words(const int32_t[::1] lengths, Py_ssize_t count, Py_ssize_t size) except -1:
    cdef Py_ssize_t sentence, words = 0
    if lengths.shape[0] != count:
        raise ValueError(f"There are {lengths.shape[0]} lengths for {count} sentences.")
    for sentence in range(count):
        if not 0 <= lengths[sentence] < size:
            raise ValueError(f"Sentence {sentence} does not fit its padded array.")
        words += lengths[sentence]
    return words


cdef int _check_heads(const int32_t[:, ::1] heads, const int32_t[::1] lengths) except -1:
    cdef Py_ssize_t sentence, word
    _count_words(lengths, heads.shape[0], heads.shape[1])
    for sentence in range(lengths.shape[0]):
        for word in range(1, lengths[sentence] + 1):
            if not 0 <= heads[sentence, word] <= lengths[sentence]:
                raise IndexError(f"Word {word} of sentence {sentence} has a head outside it.")
    return 0


cdef void _project(ByteLayer layer, const uint8_t *states, Py_ssize_t count, float *out) noexcept nogil:
    """ReLU(layer) over `count` consecutive states."""
    cdef const uint8_t *rows[CHUNK]
    cdef Py_ssize_t first = 0, size, row
    while first < count:
        size = min(count - first, <Py_ssize_t>CHUNK)
        for row in range(size):
            rows[row] = states + (first + row) * layer.matrix.depth
        layer.kernels.product(
            &layer.matrix, rows, size, layer.bias, 0, out + first * layer.matrix.width
        )
        first += size
    layer.kernels.rectify(out, count * layer.matrix.width)


cdef void _score_candidates(
    const float *query,
    const float *heads,
    const uint8_t *allowed,
    Py_ssize_t count,
    Py_ssize_t width,
    float *out,
) noexcept nogil:
    """One dependent's product with each of `count` heads that it may take."""
    cdef Py_ssize_t column, k
    cdef float a, b, c, d
    cdef const float *head
    for column in range(count):
        out[column] = -INFINITY
        if allowed[column]:
            head = heads + column * width
            a = b = c = d = 0
            for k in range(0, width, 4):
                a += query[k] * head[k]
                b += query[k + 1] * head[k + 1]
                c += query[k + 2] * head[k + 2]
                d += query[k + 3] * head[k + 3]
            out[column] = (a + b) + (c + d)


def score_arcs(
    const uint8_t[:, :, ::1] states,
    const int32_t[::1] lengths,
    ByteLayer dependent,
    ByteLayer head,
    FloatLayer bilinear,
    const float[::1] distance,
    const uint8_t[:, :, ::1] allowed=None,
):
    """Biaffine scores [B, dependent, head]. Self-loops, padding and the root's row are -inf.

    With `allowed` [B, N + 1, N + 1], only those arcs are scored, and the rest are -inf too.
    """
    cdef Py_ssize_t size = states.shape[1], width = head.matrix.width, padded = in_panels(size)
    cdef Py_ssize_t reach = distance.shape[0] // 2 - 1
    cdef Py_ssize_t sentence, length, first, count, row, column, k
    _count_words(lengths, states.shape[0], size)
    cdef bint every_arc = allowed is None
    if not every_arc and np.shape(allowed) != (states.shape[0], size, size):
        raise ValueError("The mask of allowed arcs does not fit the batch.")
    result = np.full((states.shape[0], size, size), -np.inf, dtype=np.float32)
    cdef float[:, :, ::1] scores = result
    cdef float[::1] scratch = np.zeros(
        2 * (padded + CHUNK) * width + (CHUNK + 3) * padded, dtype=np.float32
    )
    cdef float *heads = &scratch[0]
    cdef float *panels = heads + padded * width
    cdef float *dependents = panels + padded * width
    cdef float *queries = dependents + CHUNK * width
    cdef float *products = queries + CHUNK * width
    cdef float *zeros = products + CHUNK * padded
    cdef float *by_offset = zeros + padded + size  # indexed by head - dependent
    cdef const float *source
    cdef float *target
    cdef FloatMatrix keys
    keys.depth = width
    keys.weights = panels
    keys.bias = zeros
    with nogil:
        for k in range(1 - size, size):
            by_offset[k] = distance[min(max(k, -reach), reach) + reach + 1]
        for sentence in range(states.shape[0]):
            length = lengths[sentence]
            _project(head, &states[sentence, 0, 0], length + 1, heads)
            keys.width = in_panels(length + 1)
            for column in range(length + 1 if every_arc else 0):
                source = heads + column * width
                target = panels + column // PANEL * PANEL * width + column % PANEL
                for k in range(width):
                    target[k * PANEL] = source[k]
            first = 1
            while first <= length:
                count = min(length + 1 - first, <Py_ssize_t>CHUNK)
                _project(dependent, &states[sentence, first, 0], count, dependents)
                head.kernels.multiply(&bilinear.matrix, dependents, width, count, queries)
                if every_arc:
                    head.kernels.multiply(&keys, queries, width, count, products)
                else:
                    for row in range(count):
                        _score_candidates(
                            queries + row * width,
                            heads,
                            &allowed[sentence, first + row, 0],
                            length + 1,
                            width,
                            products + row * keys.width,
                        )
                for row in range(first, first + count):
                    source = products + (row - first) * keys.width
                    target = &scores[sentence, row, 0]
                    for column in range(length + 1):
                        target[column] = source[column] + by_offset[column - row]
                    target[0] = source[0] + distance[0]
                    target[row] = -INFINITY
                first += count
    return result


def score_labels(
    const uint8_t[:, :, ::1] states,
    const int32_t[::1] lengths,
    const int32_t[:, ::1] heads,
    ByteLayer dependent,
    ByteLayer head,
    const float[:, ::1] distance,
    FloatLayer output,
):
    """Scores [words, padded labels] for the arcs in `heads` [B, N + 1]."""
    cdef Py_ssize_t words = _count_words(lengths, states.shape[0], states.shape[1])
    _check_heads(heads, lengths)
    result = np.empty((words, output.matrix.width), dtype=np.float32)
    cdef float[:, ::1] scores = result
    cdef Py_ssize_t width = head.matrix.width, sentence, word, chosen, k, count = 0, done = 0
    cdef float[:, ::1] scratch = np.empty((CHUNK, width), dtype=np.float32)
    cdef float *hidden = &scratch[0, 0]
    cdef const float *offset
    cdef const uint8_t *dependents[CHUNK]
    cdef const uint8_t *governors[CHUNK]
    cdef const Kernels *kernels = head.kernels
    with nogil:
        for sentence in range(states.shape[0]):
            for word in range(1, lengths[sentence] + 1):
                chosen = heads[sentence, word]
                dependents[count] = &states[sentence, word, 0]
                governors[count] = &states[sentence, chosen, 0]
                offset = &distance[_distance_class(word, chosen, distance.shape[0]), 0]
                for k in range(width):
                    hidden[count * width + k] = offset[k] + dependent.bias[k]
                count += 1
                if count == CHUNK or done + count == words:
                    kernels.product(&dependent.matrix, dependents, count, hidden, width, hidden)
                    kernels.product(&head.matrix, governors, count, hidden, width, hidden)
                    kernels.rectify(hidden, count * width)
                    kernels.multiply(&output.matrix, hidden, width, count, &scores[done, 0])
                    done += count
                    count = 0
    return result


def summarize(const uint8_t[:, :, ::1] states, const int32_t[::1] lengths, ByteLayer layer):
    """ReLU(layer) of every word, as [words, padded width]."""
    cdef Py_ssize_t words = _count_words(lengths, states.shape[0], states.shape[1])
    result = np.empty((words, layer.matrix.width), dtype=np.float32)
    cdef float[:, ::1] summaries = result
    cdef Py_ssize_t sentence, done = 0
    with nogil:
        for sentence in range(states.shape[0]):
            _project(layer, &states[sentence, 1, 0], lengths[sentence], &summaries[done, 0])
            done += lengths[sentence]
    return result
