# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# distutils: extra_compile_args = -O3 -fno-trapping-math -g0
"""The best projective tree with one root (Eisner 1996).

A complete item (head, end) is a head with all its descendants on one side, as far as `end`.
An incomplete item (head, dependent) is their arc and all that lies between them. The chart
keeps no back pointers: following the best tree finds its few splits again, which leaves the
cubic loop nothing to do but add and compare.
"""

from libc.math cimport INFINITY

import numpy as np

from spacy_distparse.trees._weights cimport (
    Arcs, Weight, arc_weight, best_heads_form_tree, better, decode_rows, impossible, minus, plus,
    possible,
)


cdef extern from * nogil:
    """
    #define LANES 8 /* items that are searched side by side */

    static inline void keep_larger_sums(const double *a, const double *b, double *best) {
    #ifdef __GNUC__
    #pragma GCC unroll 4 /* Unrolled in full, it is not vectorised. */
    #endif
        for (int i = 0; i < LANES; i++) best[i] = best[i] > a[i] + b[i] ? best[i] : a[i] + b[i];
    }
    """
    enum: LANES
    void keep_larger_sums(const double *a, const double *b, double *best)


cdef enum Kind:
    TREE, COMPLETE, INCOMPLETE


cdef struct Item:
    Kind kind
    int head
    int other


cdef struct Chart:
    # Four square tables in one block: complete and incomplete items, headed on the left and on the
    # right. A row holds the items of one width, so that all of them are searched side by side.
    double* scores
    double* penalties  # NULL where the arcs have none
    Py_ssize_t size


cdef struct Detour:
    # Another split for one item of the best tree, and what taking it changes in the weight.
    Item item
    int split
    Weight change


cdef inline Py_ssize_t complete(const Chart* chart, int head, int end) noexcept nogil:
    if head <= end:
        return (end - head) * chart.size + head
    return (chart.size + head - end) * chart.size + end


cdef inline Py_ssize_t incomplete(const Chart* chart, int head, int dependent) noexcept nogil:
    return 2 * chart.size * chart.size + complete(chart, head, dependent)


cdef inline Weight read(const Chart* chart, Py_ssize_t at) noexcept nogil:
    return Weight(chart.penalties[at] if chart.penalties != NULL else 0, chart.scores[at])


cdef inline void write(Chart* chart, Py_ssize_t at, Weight weight) noexcept nogil:
    chart.scores[at] = weight.score
    if chart.penalties != NULL:
        chart.penalties[at] = weight.penalty


cdef inline void best_sums(
    Chart* chart, Py_ssize_t out, Py_ssize_t first, Py_ssize_t second, int splits, int count
) noexcept nogil:
    """For `count` neighbouring items, the best sum of two parts over their `splits`.

    From one split to the next, the first part is a word wider and the second a word narrower.
    """
    cdef Py_ssize_t wider = chart.size, narrower = 1 - chart.size
    cdef double best[LANES]
    cdef const double* a
    cdef const double* b
    cdef Weight top, weight
    cdef int item = 0, split, lane
    while item < count and chart.penalties == NULL:
        a, b = chart.scores + first + item, chart.scores + second + item
        for lane in range(LANES):
            best[lane] = -INFINITY
        for split in range(splits):
            keep_larger_sums(a, b, best)
            a, b = a + wider, b + narrower
        for lane in range(LANES):
            chart.scores[out + item + lane] = best[lane]
        item += LANES
    for item in range(item, count):
        top = impossible()
        for split in range(splits):
            weight = plus(
                read(chart, first + item + split * wider), read(chart, second + item + split * narrower)
            )
            if better(weight, top):
                top = weight
        write(chart, out + item, top)


cdef void fill(Chart* chart, const Arcs* arcs) noexcept nogil:
    """Lanes past a row's last item hold sums that nothing reads."""
    cdef int left, right, width, count
    cdef Py_ssize_t leftwards = chart.size * chart.size  # from an item to the one headed opposite
    cdef Weight weight
    for left in range(chart.size):
        write(chart, left, Weight(0, 0))
        write(chart, leftwards + left, Weight(0, 0))
    for width in range(1, arcs.length):
        count, right = arcs.length - width, 1 + width
        best_sums(
            chart,
            incomplete(chart, 1, right),
            complete(chart, 1, 1),
            leftwards + complete(chart, 2, right),
            width,
            count,
        )
        for left in range(1, count + 1):
            weight = read(chart, incomplete(chart, left, left + width))
            write(
                chart,
                incomplete(chart, left, left + width),
                plus(weight, arc_weight(arcs, left + width, left)),
            )
            write(
                chart,
                incomplete(chart, left + width, left),
                plus(weight, arc_weight(arcs, left, left + width)),
            )
        for left in range(count + 1, count + LANES):
            write(chart, incomplete(chart, left + width, left), Weight(0, 0))
        best_sums(
            chart,
            complete(chart, 1, right),
            incomplete(chart, 1, 2),
            complete(chart, 2, right),
            width,
            count,
        )
        best_sums(
            chart,
            complete(chart, right, 1),
            leftwards + complete(chart, 1, 1),
            incomplete(chart, right, 1),
            width,
            count,
        )


cdef inline Weight split_weight(
    const Chart* chart, const Arcs* arcs, Item item, int split
) noexcept nogil:
    cdef Weight weight
    if item.kind == TREE:
        weight = plus(
            read(chart, complete(chart, split, 1)), read(chart, complete(chart, split, arcs.length))
        )
        weight = plus(weight, arc_weight(arcs, split, 0))
    elif item.kind == COMPLETE:
        weight = plus(
            read(chart, incomplete(chart, item.head, split)),
            read(chart, complete(chart, split, item.other)),
        )
    else:
        weight = plus(
            read(chart, complete(chart, min(item.head, item.other), split)),
            read(chart, complete(chart, max(item.head, item.other), split + 1)),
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


cdef Py_ssize_t scratch_bytes(Py_ssize_t longest, bint penalised) noexcept nogil:
    cdef Py_ssize_t size = longest + 1 + LANES
    cdef Py_ssize_t tables = (1 + penalised) * 4 * size * size * sizeof(double)
    return tables + (2 * size + 2) * sizeof(Item) + size * sizeof(int)


cdef bint decode_one(const Arcs* arcs, int* heads, int* doubtful, char* scratch) noexcept nogil:
    """One row of `decode`, whose `doubtful` may be NULL. False if there is no tree."""
    cdef Py_ssize_t size = arcs.length + 1 + LANES, cells = 4 * size * size
    cdef Chart chart = Chart(<double*>scratch, NULL, size)
    cdef Item* stack = <Item*>(chart.scores + cells)
    if arcs.penalties != NULL:
        chart.penalties = chart.scores + cells
        stack = <Item*>(chart.penalties + cells)
    cdef int* spare = <int*>(stack + 2 * size + 2)
    cdef Detour detour
    cdef int word
    if doubtful == NULL and best_heads_form_tree(arcs, heads, spare):
        if is_projective(heads, arcs.length):
            return True
    fill(&chart, arcs)
    detour.change = impossible()
    if not follow(&chart, arcs, stack, heads, NULL, &detour):
        return False
    # Each tree has one derivation, so the second best makes exactly one detour.
    if doubtful != NULL and possible(detour.change):
        follow(&chart, arcs, stack, spare, &detour, NULL)
        for word in range(1, arcs.length + 1):
            if spare[word] != heads[word]:
                doubtful[0] = word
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
    cdef Py_ssize_t size = scratch_bytes(np.max(lengths, initial=0), penalties is not None)
    return decode_rows(decode_one, np.empty(size, np.uint8), scores, lengths, penalties, heads, doubtful)
