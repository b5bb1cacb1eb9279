# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""Second-order projective decoding over candidate lists (McDonald and Pereira 2006).

The items are Eisner's, and a pair of adjacent siblings with their descendants that face each
other. Every search for a split runs over surviving arcs or listed triples, and a pair is built
only when a triple asks for it, so the cubic part of the work shrinks with the lists.
"""

import numpy as np

from spacy_distparse.trees._weights cimport (
    Arcs, Weight, arc_weight, better, impossible, plus, possible, tamed,
)

cdef enum:
    SENTENCE, HEAD, SIBLING, DEPENDENT

cdef enum Kind:
    COMPLETE, INCOMPLETE, PAIR

cdef enum:
    UNBUILT = -2


cdef struct Item:
    Kind kind
    int first
    int second


cdef struct Chart:
    Weight* weights  # [kind, first, second]
    int* splits      # the same shape
    int* dependents  # [head, side, i]: those whose incomplete item is possible, so far
    int* counts      # [head, side]
    int* lists       # [head, dependent]: the arc's first triple, or -1
    int* following   # for each triple, the next of the same arc
    const int* triples
    const float* triple_scores
    Py_ssize_t size


cdef inline Py_ssize_t cell(const Chart* chart, Kind kind, int first, int second) noexcept nogil:
    return (<int>kind * chart.size + first) * chart.size + second


cdef inline Weight complete(const Chart* chart, int head, int end) noexcept nogil:
    return chart.weights[cell(chart, COMPLETE, head, end)]


cdef inline void offer(Chart* chart, Py_ssize_t at, Weight weight, int split) noexcept nogil:
    if possible(weight) and better(weight, chart.weights[at]):
        chart.weights[at] = weight
        chart.splits[at] = split


cdef inline Weight pair(Chart* chart, int left, int right) noexcept nogil:
    cdef Py_ssize_t at = cell(chart, PAIR, left, right)
    cdef int split
    if chart.splits[at] == UNBUILT:
        chart.splits[at] = -1
        for split in range(left, right):
            offer(
                chart, at, plus(complete(chart, left, split), complete(chart, right, split + 1)),
                split,
            )
    return chart.weights[at]


cdef inline void attach(Chart* chart, const Arcs* arcs, int head, int dependent) noexcept nogil:
    """Build an incomplete item. Its split is the inner sibling, or the head if there is none."""
    cdef Weight arc = arc_weight(arcs, dependent, head), weight
    if not possible(arc):
        return
    cdef Py_ssize_t at = cell(chart, INCOMPLETE, head, dependent)
    cdef int side = 2 * head + (head < dependent), sibling
    cdef Py_ssize_t triple = chart.lists[head * chart.size + dependent]
    weight = complete(chart, dependent, head + 1 if head < dependent else head - 1)
    offer(chart, at, plus(weight, arc), head)
    while triple >= 0:
        sibling = chart.triples[4 * triple + SIBLING]
        weight = chart.weights[cell(chart, INCOMPLETE, head, sibling)]
        if possible(weight):
            weight = plus(weight, pair(chart, min(sibling, dependent), max(sibling, dependent)))
            weight.score += tamed(chart.triple_scores[triple])
            offer(chart, at, plus(weight, arc), sibling)
        triple = chart.following[triple]
    if possible(chart.weights[at]):
        chart.dependents[side * chart.size + chart.counts[side]] = dependent
        chart.counts[side] += 1


cdef inline void close(Chart* chart, int head, int end) noexcept nogil:
    """Build a complete item. Its split is the head's outermost dependent."""
    cdef int side = 2 * head + (head < end), i, dependent
    cdef Weight weight
    for i in range(chart.counts[side]):
        dependent = chart.dependents[side * chart.size + i]
        weight = plus(
            chart.weights[cell(chart, INCOMPLETE, head, dependent)],
            complete(chart, dependent, end),
        )
        offer(chart, cell(chart, COMPLETE, head, end), weight, dependent)


cdef int fill(Chart* chart, const Arcs* arcs) noexcept nogil:
    """Return the word under the root, or 0 if there is no tree."""
    cdef Py_ssize_t at
    cdef int left, right, word, root = 0
    cdef Weight best = impossible(), weight
    for at in range(3 * chart.size * chart.size):
        chart.weights[at] = impossible()
        chart.splits[at] = UNBUILT
    for at in range(2 * chart.size):
        chart.counts[at] = 0
    for left in range(arcs.length, 0, -1):
        chart.weights[cell(chart, COMPLETE, left, left)] = Weight(0, 0)
        for right in range(left + 1, arcs.length + 1):
            attach(chart, arcs, left, right)
            attach(chart, arcs, right, left)
            close(chart, left, right)
            close(chart, right, left)
    for word in range(1, arcs.length + 1):
        weight = plus(complete(chart, word, 1), complete(chart, word, arcs.length))
        weight = plus(weight, arc_weight(arcs, word, 0))
        if possible(weight) and better(weight, best):
            best, root = weight, word
    return root


cdef void follow(const Chart* chart, int root, Item* stack, int* heads) noexcept nogil:
    cdef int top = 2, split
    cdef Item item
    stack[0] = Item(COMPLETE, root, 1)
    stack[1] = Item(COMPLETE, root, chart.size - 1)
    while top:
        top -= 1
        item = stack[top]
        if item.first == item.second:
            continue
        split = chart.splits[cell(chart, item.kind, item.first, item.second)]
        if item.kind == COMPLETE:
            stack[top] = Item(INCOMPLETE, item.first, split)
            stack[top + 1] = Item(COMPLETE, split, item.second)
        elif item.kind == PAIR:
            stack[top] = Item(COMPLETE, item.first, split)
            stack[top + 1] = Item(COMPLETE, item.second, split + 1)
        else:
            heads[item.second] = item.first
            if split == item.first:
                split += 1 if item.first < item.second else -1
                stack[top] = Item(COMPLETE, item.second, split)
                top += 1
                continue
            stack[top] = Item(INCOMPLETE, item.first, split)
            stack[top + 1] = Item(PAIR, min(split, item.second), max(split, item.second))
        top += 2


cdef bint link(Chart* chart, int start, int end, int sentence) noexcept nogil:
    """Thread a sentence's triples into one list per arc. False if one is not a triple of it."""
    cdef Py_ssize_t at, triple
    cdef const int* row
    cdef int left, right
    for at in range(chart.size * chart.size):
        chart.lists[at] = -1
    for triple in range(start, end):
        row = chart.triples + 4 * triple
        left, right = min(row[HEAD], row[DEPENDENT]), max(row[HEAD], row[DEPENDENT])
        if row[SENTENCE] != sentence or not 0 < left < row[SIBLING] < right < chart.size:
            return False
        at = row[HEAD] * chart.size + row[DEPENDENT]
        chart.following[triple] = chart.lists[at]
        chart.lists[at] = triple
    return True


def decode(
    const float[:, :, ::1] scores,
    const int[::1] lengths,
    const int[:, :, ::1] penalties,
    const int[:, ::1] triples,
    const float[::1] triple_scores,
    int[:, ::1] heads,
):
    """Fill `heads`. Return the first row that has no tree, or -1."""
    cdef Py_ssize_t size = np.max(lengths, initial=0) + 1, row
    cdef unsigned char[::1] weights = np.empty(3 * size * size * sizeof(Weight), dtype=np.uint8)
    cdef unsigned char[::1] stack = np.empty((3 * size + 2) * sizeof(Item), dtype=np.uint8)
    cdef int[:, ::1] tables = np.empty((6, size * size), dtype=np.intc)
    cdef int[::1] counts = np.empty(2 * size, dtype=np.intc)
    cdef int[::1] following = np.empty(triples.shape[0], dtype=np.intc)
    cdef Chart chart
    chart.weights = <Weight*>&weights[0]
    chart.splits, chart.dependents, chart.lists = &tables[0, 0], &tables[3, 0], &tables[5, 0]
    chart.counts, chart.following = &counts[0], &following[0]
    chart.triples, chart.triple_scores = &triples[0, 0], &triple_scores[0]
    cdef Arcs arcs
    cdef bint penalised = penalties is not None, valid = True
    cdef int start, end = 0, root, failed = -1
    with nogil:
        for row in range(lengths.shape[0]):
            start = end
            while end < triples.shape[0] and triples[end, SENTENCE] <= row:
                end += 1
            chart.size = lengths[row] + 1
            valid = link(&chart, start, end, row)
            if not valid:
                break
            if lengths[row] == 0:
                continue
            arcs.scores = &scores[row, 0, 0]
            arcs.penalties = &penalties[row, 0, 0] if penalised else NULL
            arcs.stride = scores.shape[2]
            arcs.length = lengths[row]
            root = fill(&chart, &arcs)
            if root == 0:
                failed = row
                break
            follow(&chart, root, <Item*>&stack[0], &heads[row, 0])
    if not valid or (failed < 0 and end < triples.shape[0]):
        raise ValueError(
            "Triples must be in sentence order, each with its sibling between two words of "
            "its sentence."
        )
    return failed


def list_triples(
    const unsigned char[:, :, ::1] allowed, const int[::1] lengths, int[:, ::1] triples
):
    """Count each sentence's triples, and write them to `triples` unless it is None."""
    counts_array = np.zeros(lengths.shape[0], dtype=np.int64)
    cdef long long[::1] counts = counts_array
    cdef int[::1] inner = np.empty(np.max(lengths, initial=0) + 1, dtype=np.intc)
    cdef bint everything = allowed is None, writing = triples is not None
    cdef Py_ssize_t at = 0
    cdef int row, head, side, step, dependent, found, i
    with nogil:
        for row in range(lengths.shape[0]):
            for head in range(1, lengths[row] + 1):
                for side in range(2):
                    step = 2 * side - 1
                    found = 0
                    dependent = head + step
                    while 0 < dependent <= lengths[row]:
                        if everything or allowed[row, dependent, head]:
                            for i in range(found if writing else 0):
                                triples[at, SENTENCE] = row
                                triples[at, HEAD] = head
                                triples[at, SIBLING] = inner[i]
                                triples[at, DEPENDENT] = dependent
                                at += 1
                            counts[row] += found
                            inner[found] = dependent
                            found += 1
                        dependent += step
    return counts_array
