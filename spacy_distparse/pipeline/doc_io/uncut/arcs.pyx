# cython: language_level=3, wraparound=False, initializedcheck=False
"""From a tree of tokens to the tree of their words, and back. `marks.py` says what is kept."""

from libc.stdint cimport int64_t, uint8_t

from .layout cimport Uncut

import numpy as np

from . import marks

cdef Py_ssize_t ARCS = marks.ARCS, CONFIDENCE = marks.CONFIDENCE


cdef int read_arcs(Layout layout, uint64_t[::1] offsets, uint64_t[::1] labels) except -1:
    """Every row comes with its token's arc. If those form a tree, so does the result."""
    cdef Py_ssize_t row, size = offsets.shape[0]
    cdef int64_t[::1] heads = np.empty(size, dtype=np.int64)
    cdef Uncut uncut
    for row in range(size):
        heads[row] = layout.main_of[layout.token_of[row] + <int64_t>offsets[row]]
    for uncut in layout.found:
        take_dependents(layout, uncut, heads)
    for uncut in layout.found:
        attach_nearby(layout, uncut, heads, labels)
    for uncut in layout.found:
        attach_elsewhere(layout, uncut, heads)
    for row in range(size):
        offsets[row] = heads[row] - row
    return 0


cdef int take_dependents(Layout layout, Uncut uncut, int64_t[::1] heads) except -1:
    """The tokens that still hang from this one go back to the word that they were under."""
    cdef Py_ssize_t place, token
    for place, arc in enumerate(uncut.mark[ARCS] or ()):
        for shift in arc[3] if arc else ():
            token = layout.neighbour(uncut, shift)
            if token >= 0 and token != uncut.token:
                if heads[layout.main_of[token]] == uncut.row + uncut.main:
                    heads[layout.main_of[token]] = uncut.row + place
    return 0


cdef int attach_nearby(
    Layout layout, Uncut uncut, int64_t[::1] heads, uint64_t[::1] labels
) except -1:
    """Give each other word its label, and a head in the token or else the main word's."""
    cdef Py_ssize_t row, main = uncut.row + uncut.main
    cdef bint has_arc = heads[main] != main
    arcs = uncut.mark[ARCS]
    if not has_arc and labels[main]:  # A token that has only a label is its own head too.
        has_arc = arcs is not None or layout.vocab.strings[labels[main]].lower() == "root"
    for row in range(uncut.row, uncut.row + uncut.count):
        if row == main:
            continue
        if not has_arc:
            heads[row], labels[row] = row, 0
        elif arcs is None:
            shares_head = marks.is_preposition(layout.columns[2, uncut.token], labels[main])
            heads[row], labels[row] = heads[main] if shares_head else main, 0
        else:
            label, shift, place, _ = arcs[row - uncut.row]
            heads[row] = uncut.row + <Py_ssize_t>place if shift == 0 else heads[main]
            labels[row] = layout.vocab.strings.add(label)
    return 0


cdef int attach_elsewhere(Layout layout, Uncut uncut, int64_t[::1] heads) except -1:
    """Move a word to its own head, unless that has left the sentence or is now below it."""
    cdef Py_ssize_t row, token, head
    for row, arc in enumerate(uncut.mark[ARCS] or (), uncut.row):
        if not arc or not arc[1] or heads[row] == row:
            continue
        token = layout.neighbour(uncut, arc[1])
        if token < 0:
            continue
        head = min(layout.first_of[token] + <Py_ssize_t>arc[2], layout.first_of[token + 1] - 1)
        if _top(heads, head, row) == _top(heads, row, -1):
            heads[row] = head
    return 0


cdef object write_arcs(Layout layout, const uint64_t[:] offsets, const uint64_t[:] labels):
    """Returns the tokens' HEAD.

    Those form a tree, as a main word is never below the main word of a token that it heads.
    """
    cdef Py_ssize_t row, token, head, size = offsets.shape[0]
    cdef int64_t[::1] heads = np.empty(size, dtype=np.int64)
    cdef uint8_t[::1] is_in_tree = np.zeros(size, dtype=np.uint8)
    cdef Uncut uncut
    for row in range(size):
        heads[row] = row + <int64_t>offsets[row]
        if offsets[row] or labels[row]:
            is_in_tree[row] = is_in_tree[heads[row]] = True
    for uncut in layout.found:
        # Other components may have run between a parser's `predict` and this.
        uncut.mark = layout.docs[uncut.number].user_data.get(uncut.key, uncut.mark)
        choose_main(layout, uncut, heads, is_in_tree)

    result = np.empty(layout.size, dtype=np.uint64)
    cdef uint64_t[::1] steps = result
    cdef dict dependents = {}
    for token in range(steps.shape[0]):
        head = heads[layout.main_of[token]]
        steps[token] = layout.token_of[head] - token
        if head != layout.main_of[layout.token_of[head]]:
            dependents.setdefault(head, []).append(layout.shift(layout.token_of[head], token))
    dependents = {word: tuple(shifts) for word, shifts in dependents.items()}
    cdef dict names = {}
    cdef list arcs
    for uncut in layout.found:
        arcs = []
        for row in range(uncut.row, uncut.row + uncut.count):
            if row == uncut.row + uncut.main:
                arcs.append(None)
                continue
            label = names.get(labels[row])
            if label is None:
                label = names[labels[row]] = layout.vocab.strings[labels[row]]
            token, below = layout.token_of[heads[row]], dependents.get(row, ())
            if token != uncut.token and heads[row] == heads[uncut.row + uncut.main]:
                arcs.append((label, None, 0, below))
            else:
                head = heads[row] - layout.first_of[token]
                arcs.append((label, layout.shift(uncut.token, token), head, below))
        uncut.keep(layout.docs, ARCS, tuple(arcs))
        if uncut.mark[CONFIDENCE] is not None:
            uncut.keep(layout.docs, CONFIDENCE, None)
    return result


cdef int choose_main(
    Layout layout, Uncut uncut, int64_t[::1] heads, uint8_t[::1] is_in_tree
) except -1:
    """The first of the words that are nearest the root."""
    cdef Py_ssize_t place, depth, least = heads.shape[0] + 1, before = uncut.main
    for place in range(uncut.count):
        if is_in_tree[uncut.row + place]:
            depth = _depth(heads, uncut.row + place)
            if depth < least:
                uncut.main, least = place, depth
    layout.main_of[uncut.token] = uncut.row + uncut.main
    uncut.has_new_main = uncut.main != before or uncut.mark[ARCS] is None
    return 0


cdef Py_ssize_t _depth(const int64_t[::1] heads, Py_ssize_t row) except -1:
    cdef Py_ssize_t depth = 0
    while heads[row] != row and depth < heads.shape[0]:
        row, depth = heads[row], depth + 1
    return depth


cdef Py_ssize_t _top(const int64_t[::1] heads, Py_ssize_t row, Py_ssize_t avoided) except -2:
    """The root above a row, or -1 if the way there leads through `avoided`."""
    for _ in range(heads.shape[0]):
        if row == avoided:
            return -1
        if heads[row] == row:
            break
        row = heads[row]
    return row
