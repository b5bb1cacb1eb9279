# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-math-errno
"""Stochastic subgradient descent for the latent SVM. `latent` states the objective."""

from libc.math cimport INFINITY, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

import numpy as np

# In the order of `linear.DECISIONS`.
cdef enum:
    LEAF, LEFT, RIGHT, LEFT_5, RIGHT_5, LEFT_1, RIGHT_1, ROOT, DECISIONS

cdef enum:
    NONE = -1  # no word, the root's head, or no decision


cdef inline bint rules_out(int decision, Py_ssize_t offset) noexcept nogil:
    """Whether a decision about a word's head removes its arc to `offset`, 0 for the root."""
    if decision == LEFT:
        return offset >= 0
    if decision == RIGHT:
        return offset <= 0
    if decision == LEFT_5:
        return not -5 <= offset < 0
    if decision == RIGHT_5:
        return not 0 < offset <= 5
    return offset != (-1 if decision == LEFT_1 else 1)


cdef inline Py_ssize_t best_decision(
    const float* scores, const uint8_t* right, Py_ssize_t d, Py_ssize_t h, Py_ssize_t root,
    bint projective,
) noexcept nogil:
    """The latent step: of the true decisions that remove the arc from d to h, the likeliest.

    scores, right: [words, DECISIONS] of one sentence, into which the result is a flat index.
    """
    cdef Py_ssize_t best = NONE, place
    cdef float highest = -INFINITY
    cdef int k
    if h != NONE and right[h * DECISIONS + LEAF]:
        best = h * DECISIONS + LEAF
        highest = scores[best]
    for k in range(LEFT, ROOT):
        place = d * DECISIONS + k
        if right[place] and scores[place] > highest and rules_out(k, 0 if h == NONE else h - d):
            best, highest = place, scores[place]
    if root != NONE and scores[root * DECISIONS + ROOT] > highest:
        if (d == root) != (h == NONE) or (projective and h != NONE and (d - root) * (h - root) < 0):
            best = root * DECISIONS + ROOT
    return best


def descend(
    float[:, ::1] weights,
    float[:, ::1] squares,
    const uint32_t[:, ::1] keys,
    const uint8_t[:, ::1] shown,
    const int64_t[::1] offsets,
    const int64_t[::1] order,
    const int64_t[::1] starts,
    const int32_t[::1] heads,
    const uint8_t[:, ::1] right,
    const float[:, ::1] costs,
    bint projective,
    float rate,
):
    """One AdaGrad step for each sentence of `order`.

    weights, squares: [rows, 8], updated in place; the second sums the squared gradients.
    keys, shown: [words, templates]: the features, and which of them are not dropped.
    starts, heads: the arcs, as in `arcs.Arcs`. right: [words, 8], the decisions known to be true.
    costs: [words, 8], the weight of each wrong one, else 0.
    """
    cdef Py_ssize_t size = np.diff(offsets).max(initial=1) * DECISIONS
    cdef float[::1] scores = np.empty(size, dtype=np.float32)
    cdef float[::1] slopes = np.empty(size, dtype=np.float32)
    cdef uint32_t modulus = weights.shape[0] - 1
    cdef Py_ssize_t s, first, n, d, t, a, root, best
    cdef int k
    cdef float* row
    cdef float* square
    cdef float* own
    with nogil:
        for s in range(order.shape[0]):
            first = offsets[order[s]]
            n = offsets[order[s] + 1] - first
            root = NONE
            for d in range(n):
                own = &scores[d * DECISIONS]
                for k in range(DECISIONS):
                    own[k] = 0
                for t in range(keys.shape[1]):
                    if shown[first + d, t]:
                        row = &weights[keys[first + d, t] & modulus, 0]
                        for k in range(DECISIONS):
                            own[k] += row[k]
                for k in range(DECISIONS):
                    slopes[d * DECISIONS + k] = costs[first + d, k] * max(1 + own[k], 0)
                if right[first + d, ROOT]:
                    root = d
            for d in range(n):
                for a in range(starts[first + d], starts[first + d + 1]):
                    best = best_decision(
                        &scores[0], &right[first, 0], d, heads[a] - 1, root, projective
                    )
                    if best != NONE:
                        slopes[best] -= max(1 - scores[best], 0)
            for d in range(n):
                own = &slopes[d * DECISIONS]
                for t in range(keys.shape[1]):
                    if shown[first + d, t]:
                        row = &weights[keys[first + d, t] & modulus, 0]
                        square = &squares[keys[first + d, t] & modulus, 0]
                        for k in range(DECISIONS):
                            square[k] += own[k] * own[k]
                            row[k] -= rate * own[k] / sqrtf(square[k])
