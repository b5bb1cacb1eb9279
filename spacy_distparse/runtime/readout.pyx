# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-trapping-math -g0
"""What is read from the encoder's states: arc scores, labels and summaries.

`states` is uint8 [B, N + 1, width] with the root in column 0, and `lengths` int32 [B]. Results
for words are packed: sentence after sentence, without roots or padding.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy, memset

from .kernels.matrices cimport PANEL, QuantisedLayer, FloatLayer, FloatMatrix, Kernels, in_panels, on_line

import numpy as np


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


cdef void project(QuantisedLayer layer, const uint8_t *states, Py_ssize_t count, float *out) noexcept nogil:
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


cdef class ArcScorer:
    """The biaffine scorer, one sentence at a time."""

    def __init__(
        self,
        QuantisedLayer dependent not None,
        QuantisedLayer head not None,
        FloatLayer bilinear not None,
        const float[::1] distance not None,
    ):
        self.dependent, self.head, self.bilinear, self.distance = dependent, head, bilinear, distance

    cdef Py_ssize_t scratch_bytes(self, Py_ssize_t longest) noexcept nogil:
        cdef Py_ssize_t padded = in_panels(longest + 1), width = self.head.matrix.width
        return 64 + sizeof(float) * (2 * (padded + CHUNK) * width + (CHUNK + 3) * padded)

    cdef void score(
        self,
        const uint8_t *states,
        Py_ssize_t length,
        const uint8_t *allowed,
        float *scores,
        Py_ssize_t stride,
        char *scratch,
    ) noexcept nogil:
        """Fill the words' rows of `scores`. It and `allowed`, if given, have rows of `stride`.

        Columns past the last word get -inf, as far as a whole panel.
        """
        cdef Py_ssize_t width = self.head.matrix.width, padded = in_panels(length + 1)
        cdef Py_ssize_t reach = self.distance.shape[0] // 2 - 1, first = 1, count, row, column, k
        cdef const Kernels *kernels = self.head.kernels
        cdef float *heads = <float *>on_line(scratch)
        cdef float *panels = heads + padded * width
        cdef float *dependents = panels + padded * width
        cdef float *queries = dependents + CHUNK * width
        cdef float *products = queries + CHUNK * width
        cdef float *bias = products + CHUNK * padded  # -inf in the padding
        cdef float *by_offset = bias + 2 * padded  # indexed by head - dependent
        cdef const float *source
        cdef float *target
        cdef FloatMatrix keys = FloatMatrix(width, padded, panels, bias)
        for k in range(padded):
            bias[k] = 0 if k <= length else -INFINITY
        # As floats, stale bytes in the last panel's padding could be slow to multiply.
        memset(panels + (padded - PANEL) * width, 0, PANEL * width * sizeof(float))
        for k in range(-length, padded):
            by_offset[k] = self.distance[min(max(k, -reach), reach) + reach + 1]
        project(self.head, states, length + 1, heads)
        for column in range(length + 1 if allowed == NULL else 0):
            source = heads + column * width
            target = panels + column // PANEL * PANEL * width + column % PANEL
            for k in range(width):
                target[k * PANEL] = source[k]
        while first <= length:
            count = min(length + 1 - first, <Py_ssize_t>CHUNK)
            project(self.dependent, states + first * self.head.matrix.depth, count, dependents)
            self.bilinear.apply(dependents, width, count, queries)
            if allowed == NULL:
                kernels.multiply(&keys, queries, width, count, products)
            else:
                for row in range(count):
                    memcpy(products + row * padded, bias, padded * sizeof(float))
                    _score_candidates(
                        queries + row * width,
                        heads,
                        allowed + (first + row) * stride,
                        length + 1,
                        width,
                        products + row * padded,
                    )
            for row in range(first, first + count):
                source, target = products + (row - first) * padded, scores + row * stride
                for column in range(min(padded, stride)):
                    target[column] = source[column] + by_offset[column - row]
                target[0] = source[0] + self.distance[0]
                target[row] = -INFINITY
            first += count


cdef class Labeller:
    """The scores of all labels for chosen arcs, one sentence at a time."""

    def __init__(
        self,
        QuantisedLayer dependent not None,
        QuantisedLayer head not None,
        const float[:, ::1] distance not None,
        FloatLayer output not None,
    ):
        self.dependent, self.head, self.distance, self.output = dependent, head, distance, output

    cdef Py_ssize_t scratch_bytes(self) noexcept nogil:
        return 64 + sizeof(float) * CHUNK * self.head.matrix.width

    cdef void score(
        self,
        const uint8_t *states,
        Py_ssize_t length,
        const int32_t *heads,
        float *scores,
        char *scratch,
    ) noexcept nogil:
        """Fill `scores` [length, padded labels] for `heads` [length + 1]."""
        cdef Py_ssize_t width = self.head.matrix.width, depth = self.head.matrix.depth
        cdef Py_ssize_t done = 0, count, row, word, k
        cdef const Kernels *kernels = self.head.kernels
        cdef float *hidden = <float *>on_line(scratch)
        cdef const float *bias = self.dependent.bias
        cdef const float *offset
        cdef const uint8_t *dependents[CHUNK]
        cdef const uint8_t *governors[CHUNK]
        while done < length:
            count = min(length - done, <Py_ssize_t>CHUNK)
            for row in range(count):
                word = 1 + done + row
                dependents[row], governors[row] = states + word * depth, states + heads[word] * depth
                offset = &self.distance[_distance_class(word, heads[word], self.distance.shape[0]), 0]
                for k in range(width):
                    hidden[row * width + k] = offset[k] + bias[k]
            kernels.product(&self.dependent.matrix, dependents, count, hidden, width, hidden)
            kernels.product(&self.head.matrix, governors, count, hidden, width, hidden)
            kernels.rectify(hidden, count * width)
            self.output.apply(hidden, width, count, scores + done * self.output.matrix.width)
            done += count


def score_arcs(
    const uint8_t[:, :, ::1] states,
    const int32_t[::1] lengths,
    QuantisedLayer dependent,
    QuantisedLayer head,
    FloatLayer bilinear,
    const float[::1] distance,
    const uint8_t[:, :, ::1] allowed=None,
):
    """Biaffine scores [B, dependent, head]. Self-loops, padding and the root's row are -inf.

    With `allowed` [B, N + 1, N + 1], only those arcs are scored, and the rest are -inf too.
    """
    cdef ArcScorer scorer = ArcScorer(dependent, head, bilinear, distance)
    cdef Py_ssize_t size = states.shape[1], sentence
    _count_words(lengths, states.shape[0], size)
    cdef bint every_arc = allowed is None
    if not every_arc and np.shape(allowed) != (states.shape[0], size, size):
        raise ValueError("The mask of allowed arcs does not fit the batch.")
    result = np.full((states.shape[0], size, size), -np.inf, dtype=np.float32)
    cdef float[:, :, ::1] scores = result
    cdef uint8_t[::1] scratch = np.empty(scorer.scratch_bytes(size - 1), dtype=np.uint8)
    with nogil:
        for sentence in range(states.shape[0]):
            scorer.score(
                &states[sentence, 0, 0],
                lengths[sentence],
                <const uint8_t *>NULL if every_arc else &allowed[sentence, 0, 0],
                &scores[sentence, 0, 0],
                size,
                <char *>&scratch[0],
            )
    return result


def score_labels(
    const uint8_t[:, :, ::1] states,
    const int32_t[::1] lengths,
    const int32_t[:, ::1] heads,
    QuantisedLayer dependent,
    QuantisedLayer head,
    const float[:, ::1] distance,
    FloatLayer output,
):
    """Scores [words, padded labels] for the arcs in `heads` [B, N + 1]."""
    cdef Py_ssize_t words = _count_words(lengths, states.shape[0], states.shape[1])
    _check_heads(heads, lengths)
    result = np.empty((words, output.matrix.width), dtype=np.float32)
    cdef float[:, ::1] scores = result
    cdef Labeller labeller = Labeller(dependent, head, distance, output)
    cdef uint8_t[::1] scratch = np.empty(labeller.scratch_bytes(), dtype=np.uint8)
    cdef Py_ssize_t sentence, done = 0
    with nogil:
        for sentence in range(states.shape[0]):
            labeller.score(
                &states[sentence, 0, 0],
                lengths[sentence],
                &heads[sentence, 0],
                &scores[done, 0],
                <char *>&scratch[0],
            )
            done += lengths[sentence]
    return result


def summarize(const uint8_t[:, :, ::1] states, const int32_t[::1] lengths, QuantisedLayer layer):
    """ReLU(layer) of every word, as [words, padded width]."""
    cdef Py_ssize_t words = _count_words(lengths, states.shape[0], states.shape[1])
    result = np.empty((words, layer.matrix.width), dtype=np.float32)
    cdef float[:, ::1] summaries = result
    cdef Py_ssize_t sentence, done = 0
    with nogil:
        for sentence in range(states.shape[0]):
            project(layer, &states[sentence, 1, 0], lengths[sentence], &summaries[done, 0])
            done += lengths[sentence]
    return result
