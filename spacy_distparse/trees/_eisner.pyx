# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""The best projective tree with one root (Eisner 1996).

A complete item (head, end) is a head with all its descendants on one side, as far as `end`.
An incomplete item (head, dependent) is their arc and all that lies between them. The chart
keeps no back pointers: following the best tree finds its few splits again, which leaves the
cubic loop nothing to do but add and compare.
"""

from libc.math cimport INFINITY

import numpy as np

from spacy_distparse.trees._weights cimport (
    Arcs, Weight, arc_weight, best_heads_form_tree, better, impossible, minus, plus, possible,
)


cdef enum Kind:
    TREE, COMPLETE, INCOMPLETE


cdef struct Item:
    Kind kind
    int head
    int other


cdef struct Chart:
    # Three square tables in one block. Complete items are stored twice, once transposed,
    # so that every search for a split reads two contiguous rows.
    double* scores
    double* penalties  # NULL where the arcs have none
    Py_ssize_t size


cdef struct Detour:
    # Another split for one item of the best tree, and what taking it changes in the weight.
    Item item
    int split
    Weight change


cdef inline Py_ssize_t by_head(const Chart* chart, int head, int end) noexcept nogil:
    return head * chart.size + end


cdef inline Py_ssize_t by_end(const Chart* chart, int end, int head) noexcept nogil:
    return (chart.size + end) * chart.size + head


cdef inline Py_ssize_t incomplete(const Chart* chart, int head, int dependent) noexcept nogil:
    return (2 * chart.size + head) * chart.size + dependent


cdef inline Weight read(const Chart* chart, Py_ssize_t at) noexcept nogil:
    return Weight(chart.penalties[at] if chart.penalties != NULL else 0, chart.scores[at])


cdef inline void write(Chart* chart, Py_ssize_t at, Weight weight) noexcept nogil:
    chart.scores[at] = weight.score
    if chart.penalties != NULL:
        chart.penalties[at] = weight.penalty


cdef inline double larger(double a, double b) noexcept nogil:
    return a if a > b else b


cdef inline Weight best_sum(
    const Chart* chart, Py_ssize_t first, Py_ssize_t second, int count
) noexcept nogil:
    cdef const double* a = chart.scores + first
    cdef const double* b = chart.scores + second
    cdef double even = -INFINITY, odd = -INFINITY
    cdef Weight best = impossible(), weight
    cdef int i
    if chart.penalties == NULL:
        for i in range(0, count - 1, 2):
            even = larger(even, a[i] + b[i])
            odd = larger(odd, a[i + 1] + b[i + 1])
        return Weight(0, larger(larger(even, odd), a[count - 1] + b[count - 1]))
    for i in range(count):
        weight = Weight(chart.penalties[first + i] + chart.penalties[second + i], a[i] + b[i])
        if better(weight, best):
            best = weight
    return best


cdef void fill(Chart* chart, const Arcs* arcs) noexcept nogil:
    cdef int left, right, width
    cdef Weight weight
    for left in range(arcs.length, 0, -1):
        write(chart, by_head(chart, left, left), Weight(0, 0))
        write(chart, by_end(chart, left, left), Weight(0, 0))
        for right in range(left + 1, arcs.length + 1):
            width = right - left
            weight = best_sum(
                chart, by_head(chart, left, left), by_head(chart, right, left + 1), width
            )
            write(
                chart, incomplete(chart, left, right), plus(weight, arc_weight(arcs, right, left))
            )
            write(
                chart, incomplete(chart, right, left), plus(weight, arc_weight(arcs, left, right))
            )
            weight = best_sum(
                chart, incomplete(chart, left, left + 1), by_end(chart, right, left + 1), width
            )
            write(chart, by_head(chart, left, right), weight)
            write(chart, by_end(chart, right, left), weight)
            weight = best_sum(
                chart, incomplete(chart, right, left), by_end(chart, left, left), width
            )
            write(chart, by_head(chart, right, left), weight)
            write(chart, by_end(chart, left, right), weight)


cdef inline Weight split_weight(
    const Chart* chart, const Arcs* arcs, Item item, int split
) noexcept nogil:
    cdef Weight weight
    if item.kind == TREE:
        weight = plus(
            read(chart, by_head(chart, split, 1)), read(chart, by_head(chart, split, arcs.length))
        )
        weight = plus(weight, arc_weight(arcs, split, 0))
    elif item.kind == COMPLETE:
        weight = plus(
            read(chart, incomplete(chart, item.head, split)),
            read(chart, by_end(chart, item.other, split)),
        )
    else:
        weight = plus(
            read(chart, by_head(chart, min(item.head, item.other), split)),
            read(chart, by_head(chart, max(item.head, item.other), split + 1)),
        )
    return weight if possible(weight) else impossible()


cdef bint follow(
    const Chart* chart, const Arcs* arcs, Item* stack, int* heads, const Detour* take, Detour* find
) noexcept nogil:
    """Write the best tree, or the one that makes the detour `take`. Note the cheapest in `find`."""
    cdef int top = 1, first, last, split, chosen, rival
    cdef Weight best, second, weight
    cdef Item item
    stack[0] = Item(TREE, 0, arcs.length)
    while top:
        top -= 1
        item = stack[top]
        if item.head == item.other:
            continue
        first, last = min(item.head, item.other), max(item.head, item.other) - 1
        if item.kind != INCOMPLETE and item.head < item.other:
            first, last = first + 1, last + 1
        best = second = impossible()
        chosen = rival = -1
        for split in range(first, last + 1):
            weight = split_weight(chart, arcs, item, split)
            if better(weight, best):
                second, rival = best, chosen
                best, chosen = weight, split
            elif better(weight, second):
                second, rival = weight, split
        if chosen < 0:
            return False
        if find != NULL and rival >= 0 and better(minus(second, best), find.change):
            find[0] = Detour(item, rival, minus(second, best))
        if take != NULL and take.item.kind == item.kind:
            if take.item.head == item.head and take.item.other == item.other:
                chosen = take.split
        if item.kind == TREE:
            heads[chosen] = 0
            stack[top] = Item(COMPLETE, chosen, 1)
            stack[top + 1] = Item(COMPLETE, chosen, arcs.length)
        elif item.kind == COMPLETE:
            heads[chosen] = item.head
            stack[top] = Item(INCOMPLETE, item.head, chosen)
            stack[top + 1] = Item(COMPLETE, chosen, item.other)
        else:
            stack[top] = Item(COMPLETE, min(item.head, item.other), chosen)
            stack[top + 1] = Item(COMPLETE, max(item.head, item.other), chosen + 1)
        top += 2
    return True


cdef bint is_projective(const int* heads, int length) noexcept nogil:
    """In a tree, no arcs cross if no word under an arc has its head beyond that arc."""
    cdef int word, left, right, inner
    for word in range(1, length + 1):
        left, right = min(word, heads[word]), max(word, heads[word])
        for inner in range(left + 1, right):
            if heads[inner] < left or heads[inner] > right:
                return False
    return True


def decode(
    const float[:, :, ::1] scores,
    const int[::1] lengths,
    const int[:, :, ::1] penalties,
    int[:, ::1] heads,
    int[::1] doubtful,
):
    """Fill `heads`. Return the first row that has no tree, or -1.

    If `doubtful` is given, it gets for each row a word whose head differs in the second-best
    tree, or 0 where there is no second tree.
    """
    cdef Py_ssize_t size = np.max(lengths, initial=0) + 1, row
    cdef bint penalised = penalties is not None, ranking = doubtful is not None
    cdef double[:, ::1] tables = np.empty((1 + penalised, 3 * size * size))
    cdef int[::1] spare = np.empty(size, dtype=np.intc)
    cdef unsigned char[::1] memory = np.empty((2 * size + 2) * sizeof(Item), dtype=np.uint8)
    cdef Item* stack = <Item*>&memory[0]
    cdef Chart chart
    chart.scores = &tables[0, 0]
    chart.penalties = &tables[1, 0] if penalised else NULL
    cdef Arcs arcs
    cdef Detour detour
    cdef int word, failed = -1
    with nogil:
        for row in range(lengths.shape[0]):
            if lengths[row] == 0:
                continue
            arcs.scores = &scores[row, 0, 0]
            arcs.penalties = &penalties[row, 0, 0] if penalised else NULL
            arcs.stride = scores.shape[2]
            arcs.length = lengths[row]
            if not ranking and best_heads_form_tree(&arcs, &heads[row, 0], &spare[0]):
                if is_projective(&heads[row, 0], arcs.length):
                    continue
            chart.size = arcs.length + 1
            fill(&chart, &arcs)
            detour.change = impossible()
            if not follow(&chart, &arcs, stack, &heads[row, 0], NULL, &detour):
                failed = row
                break
            # Each tree has one derivation, so the second best makes exactly one detour.
            if ranking and possible(detour.change):
                follow(&chart, &arcs, stack, &spare[0], &detour, NULL)
                for word in range(1, arcs.length + 1):
                    if spare[word] != heads[row, word]:
                        doubtful[row] = word
    return failed
