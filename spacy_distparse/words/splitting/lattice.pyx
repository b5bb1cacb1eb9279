# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""The best words of a run of units, under a semi-Markov model, and its perceptron.

Each unit is scored for its place in its word (Xue 2003), and each word as a whole (Sarawagi and
Cohen 2004). A feature's hash is its row of weights, so stored tokenizers depend on every hash here.
"""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int64_t, uint8_t, uint32_t, uint64_t

import numpy as np

from . import characters

cdef enum:
    BEGIN, MIDDLE, END, SINGLE, PLACES

cdef enum:
    LONGEST = 8  # units in a known word
    FEATURES = 19  # of a unit
    PADDING = 2  # cells on each side
    RELIABLE = 13  # the lowest grade of a string that is often a word
    NUMBER = (1 << 24) - 1  # the bits of a slot for its word, from 1. The rest are its hash.

LONGEST_KNOWN = LONGEST
cdef uint32_t SYMBOL = characters.SYMBOL, RULED = characters.RULED, APART = characters.APART
cdef int TYPE_SHIFT = characters.TYPE_SHIFT

ctypedef fused Weight:
    int8_t
    float


cdef struct Cell:  # a unit, and the gap before it
    uint32_t symbol
    uint8_t type, is_cut
    uint8_t starting, ending, inside  # the longest reliable words, up to 4
    uint8_t grades[LONGEST]  # of the words that start here, by length
    int start  # of the last word on the best path to this gap
    double best  # that path's score
    double opened  # with a word begun here, less the MIDDLE scores so far


cdef inline uint64_t _mix(uint64_t key, uint64_t item) noexcept nogil:
    key = (key ^ item) * <uint64_t>0x9E3779B97F4A7C15ULL
    return key ^ (key >> 32)


cdef inline void _unit_features(const Cell *at, uint64_t *keys) noexcept nogil:
    """An n-gram's rows for its several positions are neighbours, which saves cache misses."""
    cdef uint64_t key, types = at[-1].type | at[0].type << 8 | at[1].type << 16
    cdef uint64_t own = <uint64_t>at.symbol << 32
    cdef int index
    for index in range(5):
        key = _mix(<uint64_t>1 << 60, at[index - 2].symbol)
        keys[index] = key + index
        if index < 4:
            key = _mix(key, at[index - 1].symbol)
            keys[5 + index] = key + index
        if index < 3:
            keys[9 + index] = _mix(key, at[index].symbol) + index
    keys[12] = _mix(<uint64_t>2 << 60, <uint64_t>at[-1].symbol << 32 | at[1].symbol)
    keys[13] = _mix(<uint64_t>3 << 60, own | types)
    keys[14] = _mix(<uint64_t>4 << 60, types << 16 | at[-2].type << 8 | at[2].type)
    key = (at.symbol == at[-1].symbol) | (at.symbol == at[1].symbol) << 1
    key |= (at.symbol == at[-2].symbol) << 2 | (at.symbol == at[2].symbol) << 3
    keys[15] = _mix(<uint64_t>5 << 60, types << 4 | key)
    key = at.starting | at.ending << 3 | at.inside << 6
    keys[16] = _mix(<uint64_t>6 << 60, own | key)
    keys[17] = _mix(<uint64_t>7 << 60, own | at[-1].ending << 3 | at[1].starting)
    key |= at[-1].ending << 9 | at[1].starting << 12
    keys[18] = _mix(<uint64_t>8 << 60, key << 8 | at.type)


cdef inline uint64_t _word_feature(const Cell *first, int size) noexcept nogil:
    if size > LONGEST:
        return 0
    cdef uint64_t key = size | first.grades[size - 1] << 8 | first.type << 16
    return _mix(<uint64_t>9 << 60, key << 8 | first[size - 1].type)


cdef inline int _place(bint starts, bint ends) noexcept nogil:
    return (SINGLE if ends else BEGIN) if starts else (END if ends else MIDDLE)


cdef void _decode(
    Cell *cells, int count, const Weight *weights, uint64_t mask, const uint8_t *gold, float margin
) noexcept nogil:
    """Set each cell's `start`. A unit's wrong place, if there is `gold`, is `margin` ahead."""
    cdef uint64_t[FEATURES] keys
    cdef float[PLACES] scores
    cdef const Weight *row
    cdef double middles = 0, long_word = -INFINITY, best, score
    cdef int index, place, size, start, long_start = 0, barrier = 0
    for index in range(count):
        _unit_features(cells + index, keys)
        scores[BEGIN] = scores[MIDDLE] = scores[END] = scores[SINGLE] = 0
        for size in range(FEATURES):
            row = weights + PLACES * (keys[size] & mask)
            for place in range(PLACES):
                scores[place] += row[place]
        if gold != NULL:
            scores[_place(gold[index], gold[index + 1])] -= margin
        if cells[index].is_cut:
            barrier, long_word = index, -INFINITY
        if index - LONGEST >= barrier and cells[index - LONGEST].opened > long_word:
            long_word, long_start = cells[index - LONGEST].opened, index - LONGEST
        best, start = long_word + weights[0], long_start
        for size in range(2, min(index + 1 - barrier, LONGEST) + 1):
            score = weights[PLACES * (_word_feature(cells + index + 1 - size, size) & mask)]
            if score + cells[index + 1 - size].opened > best:
                best, start = score + cells[index + 1 - size].opened, index + 1 - size
        best += middles + scores[END]
        score = cells[index].best + scores[SINGLE]
        score += weights[PLACES * (_word_feature(cells + index, 1) & mask)]
        cells[index + 1].best = max(score, best)
        cells[index + 1].start = index if score >= best else start
        middles += scores[MIDDLE]
        cells[index].opened = cells[index].best + scores[BEGIN] - middles


@cython.final
cdef class Lattice:
    """See lattice.pyi."""

    cdef uint64_t[::1] slots
    cdef uint64_t mask
    cdef readonly int size

    def __init__(self, list words):
        cdef uint64_t key, *slot
        cdef Py_UCS4 symbol
        self.size = len(words)
        if self.size >= NUMBER - 1:
            raise ValueError(f"{self.size:,} words are too many to know.")
        self.mask = 2 ** (sum(map(len, words)) + self.size // 2 + 1).bit_length() - 1
        self.slots = np.zeros(self.mask + 1, dtype=np.uint64)
        for number, word in enumerate(words, 1):
            key, slot = 1, NULL
            for symbol in <str?>word:
                key = _mix(key << 1, symbol)
                slot = self.slot(key)
                if not slot[0]:
                    slot[0] = key | NUMBER  # only the start of a word, so far
            if slot != NULL:
                slot[0] = key & ~<uint64_t>NUMBER | <uint64_t>number

    cdef inline uint64_t *slot(self, uint64_t key) noexcept nogil:
        cdef uint64_t place = key & self.mask
        while self.slots[place] and (self.slots[place] ^ key) > NUMBER:
            place = (place + 1) & self.mask
        return &self.slots[place]

    cdef void fill(
        self, Cell *cells, const uint32_t *units, int count, const uint8_t *grades, int64_t *seen
    ) noexcept nogil:
        """Describe the units in empty cells, and find the known words. `seen` counts them."""
        cdef int index, size, inner
        cdef uint64_t key, number
        cdef uint8_t length
        for index in range(count):
            cells[index].symbol = units[2 * index] & SYMBOL
            cells[index].type = units[2 * index] >> TYPE_SHIFT
            if units[2 * index] & APART:
                cells[index].is_cut = cells[index + 1].is_cut = True
        for index in range(count):
            key = 1
            for size in range(1, min(count - index, LONGEST) + 1):
                key = _mix(key << 1, cells[index + size - 1].symbol)
                number = self.slot(key)[0] & NUMBER
                if not number:
                    break
                if number == NUMBER:
                    continue
                if seen != NULL:
                    seen[number - 1] += 1
                    continue
                cells[index].grades[size - 1] = grades[number - 1]
                if size > 1 and grades[number - 1] >= RELIABLE:
                    cells[index].starting = length = min(size, 4)
                    cells[index + size - 1].ending = max(cells[index + size - 1].ending, length)
                    for inner in range(index + 1, index + size - 1):
                        cells[inner].inside = max(cells[inner].inside, length)

    def count(self, const uint32_t[:, ::1] units, int64_t[::1] seen):
        self.check(units.shape[1] == 2 and seen.shape[0] == self.size)
        cdef Cell *cells = _new_cells(units.shape[0])
        self.fill(cells, &units[0, 0], units.shape[0], NULL, &seen[0])
        PyMem_Free(cells - PADDING)

    def words(self, const uint32_t[:, ::1] units, const uint8_t[::1] grades, const int8_t[:, ::1] weights):
        self.check(units.shape[1] == 2 and grades.shape[0] == self.size)
        self.check(weights.shape[0] and weights.shape[1] == PLACES)
        cdef int end = units.shape[0], start
        cdef Cell *cells = _new_cells(end)
        with nogil:
            self.fill(cells, &units[0, 0], end, &grades[0], NULL)
            _decode(cells, end, &weights[0, 0], weights.shape[0] - 1, NULL, 0)
        found = []
        try:
            while end:
                start = cells[end].start
                found.append((units[end - 1, 1], end - start == 1 and units[start, 0] & RULED != 0))
                end = start
        finally:
            PyMem_Free(cells - PADDING)
        found.reverse()
        return found

    def update(
        self,
        const uint32_t[:, ::1] units,
        const uint8_t[::1] gold,
        const uint8_t[::1] grades,
        float[:, :, ::1] weights,
        float margin,
        float step,
        float time,
    ):
        cdef int count = units.shape[0], index, feature, right, wrong, start
        self.check(units.shape[1] == 2 and grades.shape[0] == self.size and len(gold) == count + 1)
        self.check(weights.shape[0] == 2 and weights.shape[1] and weights.shape[2] == PLACES)
        cdef uint64_t mask = weights.shape[1] - 1
        cdef uint64_t[FEATURES] keys
        cdef Cell *cells = _new_cells(count)
        cdef Change change = Change(&weights[0, 0, 0], &weights[1, 0, 0], mask, time)
        self.fill(cells, &units[0, 0], count, &grades[0], NULL)
        _decode(cells, count, change.weights, mask, &gold[0], margin)
        for index in range(count + 1):
            cells[index].is_cut = index == count
        index = count
        while index:
            start = cells[index].start
            cells[start].is_cut = True
            _add(&change, _word_feature(cells + start, index - start), 0, -step)
            index = start
        start = 0
        for index in range(count):
            if gold[index + 1]:
                _add(&change, _word_feature(cells + start, index + 1 - start), 0, step)
                start = index + 1
            right = _place(gold[index], gold[index + 1])
            wrong = _place(cells[index].is_cut, cells[index + 1].is_cut)
            if right != wrong:
                _unit_features(cells + index, keys)
                for feature in range(FEATURES):
                    _add(&change, keys[feature], right, step)
                    _add(&change, keys[feature], wrong, -step)
        PyMem_Free(cells - PADDING)

    cdef int check(self, bint fits) except -1:
        if not fits:
            raise ValueError("An array has the wrong shape for this lattice.")
        return 0


cdef struct Change:
    float *weights
    float *timed
    uint64_t mask
    float time


cdef inline void _add(const Change *change, uint64_t key, int place, float step) noexcept:
    change.weights[PLACES * (key & change.mask) + place] += step
    change.timed[PLACES * (key & change.mask) + place] += step * change.time


cdef Cell *_new_cells(Py_ssize_t count) except NULL:
    cdef Cell *cells = <Cell *>PyMem_Calloc(count + 2 * PADDING, sizeof(Cell))
    if cells == NULL:
        raise MemoryError
    return cells + PADDING
