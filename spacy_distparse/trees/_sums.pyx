# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""Sums over all trees with one root, and each arc's share of them.

A cell holds the log of a sum, taken over only its least penalised terms. Both algorithms are
made of one step, `total`, which adds up products along two rows of cells and never subtracts,
so no size of score can overflow or cancel. The marginals are the gradient of the last cell:
`spread` undoes the steps in reverse, dividing each cell's share among its terms.
"""

from libc.math cimport INFINITY, exp, log

import numpy as np

# Above any sum of other penalties, and still exact when they are added to it.
cdef double ROOT_PENALTY = 2.0 ** 44
# exp() of anything lower vanishes beside 1.
cdef double NEGLIGIBLE = -37


cdef struct Sum:
    # Its log is score + rest. `score` is that of the largest term, and `rest` is kept apart
    # because beside a huge score it would round to nothing.
    double penalty
    double score
    double rest


cdef inline Sum times(Sum a, Sum b) noexcept nogil:
    return Sum(a.penalty + b.penalty, a.score + b.score, a.rest + b.rest)


cdef inline Sum over(Sum a, Sum b) noexcept nogil:
    return Sum(a.penalty - b.penalty, a.score - b.score, a.rest - b.rest)


cdef inline bint possible(Sum weight) noexcept nogil:
    return weight.score > -INFINITY


cdef struct Cell:
    Sum weight
    double share


cdef struct Work:
    Cell* arcs     # [dependent, head]
    Cell* tables   # three more squares
    Cell* ones     # a row of weight log 1
    double* terms  # the last `total`'s terms, as fractions of their sum
    Py_ssize_t size


cdef Sum total(Work* work, const Cell* a, const Cell* b, int count) noexcept nogil:
    cdef Sum best = Sum(INFINITY, -INFINITY, 0), term, ratio
    cdef double mass = 0, gap
    cdef int i
    for i in range(count):
        term = times(a[i].weight, b[i].weight)
        if not possible(term):
            continue
        ratio = over(term, best)
        if ratio.penalty < 0 or (ratio.penalty == 0 and ratio.score + ratio.rest > 0):
            best = term
    if not possible(best):
        return best
    for i in range(count):
        ratio = over(times(a[i].weight, b[i].weight), best)
        gap = ratio.score + ratio.rest
        work.terms[i] = exp(gap) if ratio.penalty == 0 and gap > NEGLIGIBLE else 0
        mass += work.terms[i]
    best.rest += log(mass)
    for i in range(count):
        work.terms[i] *= 1 / mass
    return best


cdef void spread(Work* work, Cell* a, Cell* b, int count, double share) noexcept nogil:
    cdef int i
    if share == 0 or not possible(total(work, a, b, count)):
        return
    for i in range(count):
        a[i].share += share * work.terms[i]
        b[i].share += share * work.terms[i]


cdef inline Cell* arc(const Work* work, int dependent, int head) noexcept nogil:
    return work.arcs + dependent * work.size + head


cdef inline Cell* table(const Work* work, int number, int row, int column) noexcept nogil:
    return work.tables + (number * work.size + row) * work.size + column


# Projective trees: the inside algorithm on Eisner's chart. Complete items are stored by head
# and again by end, incomplete ones by head. Row 0 of the last table holds whole trees.
cdef enum:
    BY_HEAD, BY_END, INCOMPLETE


cdef inline void complete(Work* work, int head, int end, bint reverse) noexcept nogil:
    cdef int first = head + 1 if head < end else end, count = max(head, end) - min(head, end)
    cdef Cell* by_head = table(work, BY_HEAD, head, end)
    cdef Cell* by_end = table(work, BY_END, end, head)
    cdef Cell* inner = table(work, INCOMPLETE, head, first)
    cdef Cell* outer = table(work, BY_END, end, first)
    if reverse:
        spread(work, inner, outer, count, by_head.share + by_end.share)
    else:
        by_head.weight = total(work, inner, outer, count)
        by_end.weight = by_head.weight


cdef inline void incomplete(Work* work, int left, int right, bint reverse) noexcept nogil:
    cdef Cell* rightward = table(work, INCOMPLETE, left, right)
    cdef Cell* leftward = table(work, INCOMPLETE, right, left)
    cdef Cell* from_left = table(work, BY_HEAD, left, left)
    cdef Cell* from_right = table(work, BY_HEAD, right, left + 1)
    cdef Sum between
    if reverse:
        arc(work, right, left).share = rightward.share
        arc(work, left, right).share = leftward.share
        spread(work, from_left, from_right, right - left, rightward.share + leftward.share)
    else:
        between = total(work, from_left, from_right, right - left)
        rightward.weight = times(between, arc(work, right, left).weight)
        leftward.weight = times(between, arc(work, left, right).weight)


cdef Sum inside_outside(Work* work, int length) noexcept nogil:
    cdef int left, right, word
    cdef Cell* trees = table(work, INCOMPLETE, 0, 0)
    for left in range(length, 0, -1):
        for right in range(left + 1, length + 1):
            incomplete(work, left, right, False)
            complete(work, left, right, False)
            complete(work, right, left, False)
    for word in range(1, length + 1):
        trees[word].weight = times(arc(work, word, 0).weight, table(work, BY_END, 1, word).weight)
    cdef Sum whole = total(work, trees + 1, table(work, BY_END, length, 1), length)

    spread(work, trees + 1, table(work, BY_END, length, 1), length, 1)
    for word in range(1, length + 1):
        arc(work, word, 0).share = trees[word].share
        table(work, BY_END, 1, word).share += trees[word].share
    for left in range(1, length + 1):
        for right in range(length, left, -1):
            complete(work, right, left, True)
            complete(work, left, right, True)
            incomplete(work, left, right, True)
    return whole


# Trees of any shape: the matrix-tree theorem (Koo et al. 2007). The Laplacian's determinant is
# the product of the pivots of Gaussian elimination. A pivot is computed as the sum of the rest
# of its row (Grassmann, Taksar and Heyman 1985), which is what avoids subtraction. Words are
# eliminated from the last to the first. The weight of word -> head by then includes detours
# through all later words. It is stored in ROWS when the head is eliminated first, and divided
# by the word's pivot in COLUMNS otherwise. The cell before the detours' cells in each of the
# two rows is borrowed for the direct arc.
cdef enum:
    ROWS, COLUMNS, REMAINING


cdef inline void reroute(Work* work, int word, int head, Cell* result, bint reverse) noexcept nogil:
    cdef int last = max(word, head)
    cdef Cell* out = table(work, ROWS, word, last)
    cdef Cell* back = table(work, COLUMNS, head, last)
    cdef Cell kept_out = out[0], kept_back = back[0]
    cdef Sum weight
    out[0] = arc(work, word, head)[0]
    back[0] = work.ones[0]
    if reverse:
        spread(work, out, back, work.size - last, kept_out.share if result == out else result.share)
        arc(work, word, head).share = out.share
    else:
        weight = total(work, out, back, work.size - last)
    out[0], back[0] = kept_out, kept_back
    if not reverse:
        result.weight = weight


cdef Sum matrix_tree(Work* work, int length) noexcept nogil:
    cdef Sum whole = Sum(0, 0, 0), pivot
    cdef int word, other
    cdef double pivot_share
    cdef Cell* remaining
    for word in range(1, length + 1):
        arc(work, word, 0).weight.penalty += ROOT_PENALTY
    for word in range(length, 0, -1):
        remaining = table(work, REMAINING, word, 0)
        for other in range(word):
            reroute(work, word, other, remaining + other, False)
        for other in range(1, word):
            reroute(work, other, word, table(work, ROWS, other, word), False)
        pivot = total(work, remaining, work.ones, word)
        if not possible(pivot):
            return pivot
        for other in range(word):
            table(work, COLUMNS, other, word).weight = over(remaining[other].weight, pivot)
        whole = times(whole, pivot)
    if whole.penalty >= 2 * ROOT_PENALTY:
        return Sum(INFINITY, -INFINITY, 0)

    for word in range(1, length + 1):
        remaining = table(work, REMAINING, word, 0)
        pivot_share = 1
        for other in range(word):
            remaining[other].share = table(work, COLUMNS, other, word).share
            pivot_share -= remaining[other].share
        spread(work, remaining, work.ones, word, pivot_share)
        for other in range(1, word):
            reroute(work, other, word, table(work, ROWS, other, word), True)
        for other in range(word):
            reroute(work, word, other, remaining + other, True)
    return whole


def sum_trees(
    const double[:, :, ::1] scores,
    const int[::1] lengths,
    const int[:, :, ::1] penalties,
    bint projective,
    double[:, ::1] log_partitions,
    double[:, :, ::1] marginals,
):
    """Fill the two outputs, which start as zeros. `scores` holds no NaN or +inf.

    A log partition is written as a score and a rest. The score is -inf where there is no tree.
    """
    cdef Py_ssize_t size = np.max(lengths, initial=0) + 1, row, at
    cdef unsigned char[::1] cells = np.empty((4 * size + 1) * size * sizeof(Cell), dtype=np.uint8)
    cdef double[::1] terms = np.empty(size)
    cdef bint penalised = penalties is not None
    cdef int length, word, head
    cdef Sum* weight
    cdef Sum whole
    cdef Work work
    work.terms = &terms[0]
    work.arcs = <Cell*>&cells[0]
    with nogil:
        for row in range(lengths.shape[0]):
            length = lengths[row]
            if length == 0:
                continue
            work.size = length + 1
            work.tables = work.arcs + work.size * work.size
            work.ones = work.tables + 3 * work.size * work.size
            for at in range((4 * work.size + 1) * work.size):
                work.arcs[at].weight = Sum(0, 0, 0)
                work.arcs[at].share = 0
            for word in range(1, length + 1):
                for head in range(length + 1):
                    weight = &arc(&work, word, head).weight
                    weight.score = scores[row, word, head]
                    if weight.score == -INFINITY:
                        weight.penalty = INFINITY
                    elif penalised:
                        weight.penalty = penalties[row, word, head]
            if projective:
                whole = inside_outside(&work, length)
            else:
                whole = matrix_tree(&work, length)
            log_partitions[row, 0], log_partitions[row, 1] = whole.score, whole.rest
            for word in range(1, length + 1):
                for head in range(length + 1):
                    marginals[row, word, head] = arc(&work, word, head).share
