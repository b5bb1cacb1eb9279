# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-trapping-math -g0
"""Spans under per-word scores: the best well-formed ones, and the probability of each.

The first is the Viterbi algorithm, and the second the forward-backward algorithm. After each word,
a path is either closed, or has a span of some label open.
"""

from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free, malloc

from ..kernels.matrices cimport FloatLayer, Kernels

import numpy as np

cdef enum:
    BEGIN, INSIDE, LAST, UNIT, PLACES  # A word's scores are "outside", and these for each label.

cdef enum:
    CONTINUES = 1, IS_OUTSIDE, STARTS  # spaCy's values of ENT_IOB. Bit 0 says that one is set.

cdef float LEAST_WEIGHT = 1e-20  # so that a path can always close
cdef double LEAST_DOUBT = 1e-7


cdef struct Step:  # what is known of the paths up to a word
    int32_t label  # of the span that ends the best closed one there, or -1
    int32_t first  # that span's first word
    double growth  # the closed paths' total weight, over what it was a word before
    double closed  # the probability that no span is open


cdef struct Track:  # what is known of the paths that have a span of one label open
    float lead  # of the best, over the best closed path
    int32_t first  # its span's first word
    double weight  # of them all, in units of the closed paths'


cdef bint is_all_outside(
    const Kernels *kernels, const float *scores, int width, int words
) noexcept nogil:
    """Whether every word prefers "outside", which takes far less time to see than a search."""
    for word in range(words):
        if kernels.best_place(scores + <Py_ssize_t>word * width, width):
            return False
    return True


cdef bint viterbi(
    const float *scores, int width, int words, int labels, Step *steps, Track *tracks
) noexcept nogil:
    """Fill in `label` and `first`. Returns whether a span ever leads."""
    cdef const float *row
    cdef const float *own
    cdef float best, longer
    cdef int word, label, winner, first
    cdef bint has_span = False
    for label in range(labels):
        tracks[label].lead, tracks[label].first = -INFINITY, 0
    for word in range(words):
        row = scores + <Py_ssize_t>word * width
        best, winner, first = row[0], -1, word
        for label in range(labels):
            own = row + 1 + PLACES * label
            if own[UNIT] > best:
                best, winner, first = own[UNIT], label, word
            if tracks[label].lead + own[LAST] > best:
                best, winner, first = tracks[label].lead + own[LAST], label, tracks[label].first
        for label in range(labels):
            own = row + 1 + PLACES * label
            longer = tracks[label].lead + own[INSIDE]
            tracks[label].first = tracks[label].first if longer > own[BEGIN] else word
            tracks[label].lead = max(longer, own[BEGIN]) - best
        steps[word].label, steps[word].first = winner, first
        has_span |= winner >= 0
    return has_span


cdef void forward_backward(
    const float *weights, int width, int words, int labels, Step *steps, Track *tracks
) noexcept nogil:
    """Fill in `growth` and `closed`. Each word's `weights` are the exponentials of its scores."""
    cdef const float *row
    cdef const float *own
    cdef double total, scale = 1, closed = 1, weight
    cdef int word, label
    for label in range(labels):
        tracks[label].weight = 0
    for word in range(words):
        row = weights + <Py_ssize_t>word * width
        total = row[0]
        for label in range(labels):
            own, weight = row + 1 + PLACES * label, tracks[label].weight * scale
            total += own[UNIT] + weight * own[LAST]
            tracks[label].weight = own[BEGIN] + weight * own[INSIDE]
        steps[word].growth, scale = total, 1 / total
    for label in range(labels):
        tracks[label].weight = 0
    for word in reversed(range(words)):
        row, steps[word].closed = weights + <Py_ssize_t>word * width, closed
        total, scale = row[0] * closed, 1 / steps[word].growth
        for label in range(labels):
            own, weight = row + 1 + PLACES * label, tracks[label].weight
            total += own[UNIT] * closed + own[BEGIN] * weight
            tracks[label].weight = (own[LAST] * closed + own[INSIDE] * weight) * scale
        closed = total * scale


cdef double marginal(const float *weights, int width, const Step *steps, int last) noexcept nogil:
    """The share of all paths' weight in those that hold the span that ends at `last`."""
    cdef int first = steps[last].first, column = 1 + PLACES * steps[last].label, word, place
    cdef double share = steps[last].closed
    for word in range(first, last + 1):
        place = BEGIN if word == first else LAST if word == last else INSIDE
        place = UNIT if first == last else place
        share *= weights[<Py_ssize_t>word * width + column + place] / steps[word].growth
    return share


cdef double calibrated(double share, double slope, double offset) noexcept nogil:
    share = min(max(share, LEAST_DOUBT), 1 - LEAST_DOUBT)
    return 1 / (1 + exp(-slope * log(share / (1 - share)) - offset))


def best_spans(
    FloatLayer layer,
    const float[:, ::1] summaries,
    const uint8_t[::1] starts,
    const int64_t[::1] tokens,
    const uint64_t[::1] label_ids,
    uint64_t[:, ::1] columns,
    double temperature,
    double slope,
    const double[::1] offsets,
):
    """See spans.pyi."""
    cdef int labels = (layer.outputs - 1) // PLACES, width = layer.matrix.width
    cdef Py_ssize_t words = summaries.shape[0], count = columns.shape[1]
    cdef Py_ssize_t first = 0, end, last, longest = 0, word, token, at, stop
    if (
        summaries.shape[1] != layer.inputs
        or not words == starts.shape[0] == tokens.shape[0]
        or label_ids.shape[0] < labels
        or (offsets is not None and offsets.shape[0] < labels)
        or columns.shape[0] != 2
    ):
        raise ValueError("The arrays do not fit each other.")
    for word in range(words):
        if not 0 <= tokens[word] < count:
            raise IndexError(f"Word {word} lies outside the tokens.")
        first = word if starts[word] else first
        longest = max(longest, word + 1 - first)
    cdef bint weighs = offsets is not None
    result = np.zeros(count)
    cdef double[::1] shares = result
    cdef uint64_t *states = &columns[0, 0]
    cdef uint64_t *types = &columns[1, 0]
    cdef float *scores = <float *>malloc(longest * width * sizeof(float) + 1)
    cdef Step *steps = <Step *>malloc(longest * sizeof(Step) + 1)
    cdef Track *tracks = <Track *>malloc(labels * sizeof(Track) + 1)
    try:
        if not (scores and steps and tracks):
            raise MemoryError
        with nogil:
            for token in range(count):
                if not states[token] & 1:
                    states[token], types[token] = IS_OUTSIDE, 0
            end = 0
            while end < words:
                first, end = end, run_end(starts, tokens, states, end)
                if states[tokens[first]] & 1:
                    continue
                layer.apply(&summaries[first, 0], layer.inputs, end - first, scores)
                if is_all_outside(layer.kernels, scores, width, end - first):
                    continue
                if not viterbi(scores, width, end - first, labels, steps, tracks):
                    continue
                if weighs:
                    for word in range(end - first):
                        layer.kernels.exponentiate(scores + word * width, width, 1 / temperature)
                    for at in range((end - first) * width):
                        scores[at] += LEAST_WEIGHT
                    forward_backward(scores, width, end - first, labels, steps, tracks)
                last = end - first - 1
                while last >= 0:
                    at, stop = tokens[first + steps[last].first], tokens[first + last] + 1
                    stop -= states[stop - 1] & 1  # The later span has a token that both reach.
                    if steps[last].label >= 0 and at < stop:
                        for token in range(at, stop):
                            states[token], types[token] = CONTINUES, label_ids[steps[last].label]
                        states[at] = STARTS
                        if weighs:
                            shares[at] = calibrated(
                                marginal(scores, width, steps, last), slope, offsets[steps[last].label]
                            )
                    last = steps[last].first - 1
    finally:
        free(scores)
        free(steps)
        free(tracks)
    return result


cdef Py_ssize_t run_end(
    const uint8_t[::1] starts, const int64_t[::1] tokens, const uint64_t *states, Py_ssize_t first
) noexcept nogil:
    """The end of the words from `first` on that one span could hold."""
    cdef Py_ssize_t word, token
    for word in range(first + 1, tokens.shape[0]):
        if starts[word]:
            return word
        for token in range(tokens[word - 1], tokens[word] + 1):
            if states[token] & 1:
                return word
    return tokens.shape[0]


def span_rows(const uint64_t[:, ::1] columns, const double[::1] shares, const int64_t[::1] ends):
    """See spans.pyi."""
    cdef Py_ssize_t count = shares.shape[0], token = 0, row = 0, first = -1
    if columns.shape[0] != 4 or columns.shape[1] != count or ends[ends.shape[0] - 1] != count:
        raise ValueError("The arrays do not fit each other.")
    result = np.empty((count, 5), dtype=np.uint64)
    cdef uint64_t[:, ::1] rows = result
    bounds = [0]
    for doc in range(ends.shape[0]):
        for token in range(token, ends[doc]):
            first = row if shares[token] else first if columns[0, token] == CONTINUES else -1
            if first >= 0:
                rows[row, 0], rows[row, 1] = columns[2, token], columns[3, token]
                rows[row, 2], rows[row, 3] = columns[1, token], 0
                rows[row, 4] = (<const uint64_t *>&shares[token])[0]
                rows[first, 3] += 1
                row += 1
        token, first = ends[doc], -1
        bounds.append(row)
    return result[:row], bounds
