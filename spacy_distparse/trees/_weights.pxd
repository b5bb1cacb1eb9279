# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""What the compiled tree algorithms share: the weight of an arc, and the greedy shortcut.

A weight is a penalty and a score. The lower penalty always wins, whatever the scores, so
constraints hold exactly and cost the scores none of their precision.
"""

from libc.float cimport FLT_MAX
from libc.math cimport INFINITY


cdef struct Weight:
    double penalty
    double score


cdef struct Arcs:
    # One sentence of a padded batch. Both tables are [dependent * stride + head].
    const float* scores
    const int* penalties  # NULL where there are none
    Py_ssize_t stride
    int length


cdef inline Weight impossible() noexcept nogil:
    return Weight(INFINITY, -INFINITY)


cdef inline bint possible(Weight weight) noexcept nogil:
    return weight.score > -INFINITY


cdef inline bint better(Weight a, Weight b) noexcept nogil:
    return a.penalty < b.penalty or (a.penalty == b.penalty and a.score > b.score)


cdef inline Weight plus(Weight a, Weight b) noexcept nogil:
    return Weight(a.penalty + b.penalty, a.score + b.score)


cdef inline Weight minus(Weight a, Weight b) noexcept nogil:
    """`b` must be possible."""
    return Weight(a.penalty - b.penalty, a.score - b.score)


cdef inline double tamed(double score) noexcept nogil:
    """NaN forbids an arc and +inf is the largest float, so that no sum is ever NaN."""
    if score > FLT_MAX:
        return FLT_MAX
    return score if score == score else -INFINITY


cdef inline Weight arc_weight(const Arcs* arcs, int dependent, int head) noexcept nogil:
    cdef Py_ssize_t at = dependent * arcs.stride + head
    cdef double score = tamed(arcs.scores[at])
    if dependent == head or score == -INFINITY:
        return impossible()
    return Weight(arcs.penalties[at] if arcs.penalties != NULL else 0, score)


cdef inline bint best_heads_form_tree(const Arcs* arcs, int* heads, int* seen) noexcept nogil:
    """Give each word its best head, and say whether that is a tree with one root."""
    cdef int word, head, node, roots = 0
    cdef Weight best, weight
    cdef const float* row
    cdef float top, score
    for word in range(1, arcs.length + 1):
        node = -1
        if arcs.penalties == NULL:
            row = arcs.scores + word * arcs.stride
            top = -INFINITY
            for head in range(arcs.length + 1):
                # Without a branch on the scores, which no CPU could predict.
                score = row[head] if head != word else -INFINITY
                node += (head - node) & -(score > top)
                top = score if score > top else top
        else:
            best = impossible()
            for head in range(arcs.length + 1):
                weight = arc_weight(arcs, word, head)
                if better(weight, best):
                    best = weight
                    node = head
        if node < 0:
            return False
        heads[word] = node
        roots += node == 0
        seen[word] = 0
    if roots != 1:
        return False
    for word in range(1, arcs.length + 1):
        node = word
        while node != 0 and seen[node] == 0:
            seen[node] = word
            node = heads[node]
        if node != 0 and seen[node] == word:
            return False
    return True


ctypedef bint (*DecodeOne)(const Arcs*, int*, int*, char*) noexcept nogil


cdef inline Py_ssize_t decode_rows(
    DecodeOne decode_one,
    unsigned char[::1] scratch,
    const float[:, :, ::1] scores,
    const int[::1] lengths,
    const int[:, :, ::1] penalties,
    int[:, ::1] heads,
    int[::1] doubtful,
):
    """The body of both decoders' `decode`."""
    cdef bint penalised = penalties is not None, ranking = doubtful is not None
    cdef Py_ssize_t row
    cdef Arcs arcs
    with nogil:
        for row in range(lengths.shape[0]):
            arcs = Arcs(&scores[row, 0, 0], NULL, scores.shape[2], lengths[row])
            if penalised:
                arcs.penalties = &penalties[row, 0, 0]
            if lengths[row] and not decode_one(
                &arcs, &heads[row, 0], &doubtful[row] if ranking else NULL, <char*>&scratch[0]
            ):
                return row
    return -1
