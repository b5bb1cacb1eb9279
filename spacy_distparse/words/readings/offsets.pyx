# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3
"""What a table of readings adds to the network's scores, worked out once for each word type.

A call into Python may let another thread empty the cache, so nothing in it is held across one.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.math cimport log
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..crc cimport crc32
from ..table cimport Table, clear, find, insert, mix

import numpy as np

from .clauses import VERBS
from .endings import LONGEST_ENDING, spelling

# Chosen on the development files of 27 languages. Scores are logarithms of probabilities.
FORM_WEIGHT = 0.6  # of what a treebank's counts say, beside the network's score
LEAST_SHARE = 1e-4  # of the commonest class's, so that the network can always overrule the counts
# The cost of a reading that the word lists lack: for a verb that they have whole, for one that is
# judged by its ending, and for any other word.
cdef double UNLISTED_WHOLE = 50, UNLISTED_VERB = 20, UNLISTED_OTHER = 5
# A student has learned what the biases and counts told its teacher, but for the rarest words.
cdef double DISTILLED_WEIGHT = 0.5

cdef int LONGEST = LONGEST_ENDING
cdef enum:
    MOST_ROWS = 32  # more than a form has endings
    INDEXED_BITS = 14
    KEY_BYTES = 64
    IS_NOTED = 1  # in the last bit of an address


cdef struct Rows:  # those of a form's endings, shortest first
    uint32_t found[MOST_ROWS]
    int count
    bint has_whole


@cython.final
cdef class _Endings:
    """An `EndingTable`, with the place at which each value of a key's first bits begins."""

    cdef const uint32_t[::1] keys, rows, starts, classes, counts, index

    def __init__(self, table):
        index = table.keys.searchsorted(
            np.arange(1 << INDEXED_BITS, dtype=np.uint32) << np.uint32(32 - INDEXED_BITS)
        )
        index = np.append(index, len(table.keys))
        arrays = table.keys, table.rows, table.starts, table.classes, table.counts, index
        self.keys, self.rows, self.starts, self.classes, self.counts, self.index = [
            np.ascontiguousarray(own, np.uint32) for own in arrays
        ]

    cdef void find(self, uint32_t tag, const uint8_t *text, Py_ssize_t size, Rows *rows) noexcept:
        """The rows of what `endings` gives for the UTF-8 `text`. `tag` starts their keys."""
        cdef Py_ssize_t start = size, letters = 0, place
        cdef uint32_t key, bucket
        while True:
            key = crc32(text + start, size - start, tag)
            bucket = key >> (32 - INDEXED_BITS)
            for place in range(self.index[bucket], self.index[bucket + 1]):
                if self.keys[place] == key:
                    rows.found[rows.count], rows.has_whole = self.rows[place], start == 0
                    rows.count += 1
                    break
            if start == 0:
                return
            letters += 1
            start = start - 1 if letters <= LONGEST else 0
            while start and text[start] & 0xC0 == 0x80:
                start -= 1


@cython.final
cdef class _Tag:
    """A UPOS. Its classes are the columns of its scores."""

    cdef const int32_t[::1] classes, columns  # The second has each class's, or one past the last.
    cdef const float[::1] biases
    cdef double[::1] evidence  # room to work in
    cdef uint32_t counted, listed  # how its keys begin in those tables
    cdef bint is_verb

    def __init__(self, tag, classes, biases, size):
        columns = np.full(size, len(classes), dtype=np.int32)
        columns[classes] = np.arange(len(classes))
        self.classes, self.columns, self.biases = classes.astype(np.int32), columns, biases
        self.evidence, self.is_verb = np.empty(len(classes) + 1), tag in VERBS
        self.counted, self.listed = _key_start(tag), _key_start("VERB" if self.is_verb else tag)


cdef uint32_t _key_start(str tag):
    cdef bytes text = f"{tag}\t".encode(errors="replace")
    return crc32(text, len(text), 0)


cdef inline float _as_half(double number) noexcept:
    """Rounded to 11 binary digits, by adding and taking away a number that leaves it no more."""
    cdef uint64_t bits
    cdef double large
    memcpy(&bits, &number, 8)
    bits = (max(bits >> 52 & 0x7FF, <uint64_t>1023 - 14) + 42) << 52 | <uint64_t>1 << 51
    memcpy(&large, &bits, 8)
    return <float>((number + large) - large)


@cython.final
cdef class Offsets:
    """See offsets.pyi."""

    cdef readonly size_t size
    cdef size_t limit
    cdef dict tags
    cdef frozenset noted
    cdef _Endings counts, listed
    cdef Py_ssize_t known
    cdef double weight, form_weight, least_share
    cdef Table of_types  # the address of the offsets for a UPOS and a form
    cdef Table of_rows  # and for a UPOS and the rows that were found, which many forms share
    cdef list kept  # those offsets, as bytes

    def __init__(self, tags, counts, listed, *, size, known, is_distilled, noted, limit):
        self.tags = {tag: _Tag(tag, *own, size) for tag, own in tags.items()}
        self.counts, self.listed = [own and _Endings(own) for own in (counts, listed)]
        self.weight = DISTILLED_WEIGHT if is_distilled else 1
        self.form_weight, self.least_share = self.weight * FORM_WEIGHT, LEAST_SHARE
        self.known, self.noted, self.limit, self.kept = known, frozenset(noted), limit, []

    def __dealloc__(self):
        clear(&self.of_types)
        clear(&self.of_rows)

    def add(self, str name, const uint64_t[:] words, strings, float[:, ::1] scores):
        cdef _Tag tag = self.tags[name]
        cdef Py_ssize_t row, column, count = tag.classes.shape[0]
        if scores.shape[0] != words.shape[0] or scores.shape[1] < count:
            raise ValueError("There must be a score for each word and class.")
        cdef list noted = []
        cdef uint64_t key, address
        cdef float *totals
        cdef const float *offsets
        for row in range(words.shape[0]):
            key = mix(mix(0, words[row]), tag.counted)
            address = find(&self.of_types, key)
            if not address:
                address = self.new_type(tag, key, spelling(strings[words[row]]))
            offsets = <const float *><size_t>(address & ~<uint64_t>IS_NOTED)
            totals = &scores[row, 0]
            for column in range(count):
                totals[column] += offsets[column]
            if address & IS_NOTED:
                noted.append(row)
        return noted

    cdef uint64_t new_type(self, _Tag tag, uint64_t key, str spelled) except 0:
        cdef bytes offsets, text = spelled.encode("utf-8", "replace")
        cdef Rows counted, listed
        cdef uint64_t address, rows = mix(0, tag.counted), is_noted = spelled in self.noted
        cdef int row
        counted.count = listed.count = listed.has_whole = 0
        if self.counts is not None:
            self.counts.find(tag.counted, text, len(text), &counted)
        if self.listed is not None:
            self.listed.find(tag.listed, text, len(text), &listed)
        for row in range(counted.count):
            rows = mix(rows, counted.found[row])
        rows = mix(mix(rows, counted.count), listed.has_whole)
        rows = mix(rows, listed.found[listed.count - 1] + 1 if listed.count else 0)
        if self.size > self.limit:
            clear(&self.of_types)
            clear(&self.of_rows)
            self.size = 0
            del self.kept[:]
        address = find(&self.of_rows, rows)
        if not address:
            offsets = PyBytes_FromStringAndSize(NULL, tag.classes.shape[0] * sizeof(float))
            address = <size_t>PyBytes_AS_STRING(offsets)
            self.work_out(tag, &counted, &listed, <float *><size_t>address)
            self.kept.append(offsets)
            insert(&self.of_rows, rows, address)
            self.size += 2 * KEY_BYTES + len(offsets)
        insert(&self.of_types, key, address | is_noted)
        self.size += KEY_BYTES
        return address | is_noted

    cdef void work_out(self, _Tag tag, Rows *counted, Rows *listed, float *out) noexcept:
        cdef Py_ssize_t column, cell, count = tag.classes.shape[0]
        cdef double *evidence = &tag.evidence[0]
        cdef double cost = 0
        cdef uint32_t row
        self.score_counts(tag, counted, evidence)
        if listed.count:
            cost = UNLISTED_WHOLE if listed.has_whole else UNLISTED_VERB
            cost, row = cost if tag.is_verb else UNLISTED_OTHER, listed.found[listed.count - 1]
            for cell in range(self.listed.starts[row], self.listed.starts[row + 1]):
                evidence[tag.columns[self.listed.classes[cell]]] += cost
        for column in range(count):
            if tag.classes[column] >= self.known:
                evidence[column] = cost
            out[column] = _as_half(self.weight * tag.biases[column] + (evidence[column] - cost))

    cdef void score_counts(self, _Tag tag, const Rows *rows, double *shares) noexcept:
        """By Witten-Bell smoothing of each ending's counts with those of the shorter ones."""
        cdef Py_ssize_t column, cell, first, end, place, count = tag.classes.shape[0]
        cdef double total, most = 0, last = -1, score = 0
        for column in range(count + 1):
            shares[column] = 1.0 / tag.columns.shape[0]
        for place in range(rows.count):
            first = self.counts.starts[rows.found[place]]
            end = self.counts.starts[rows.found[place] + 1]
            total = end - first
            for cell in range(first, end):
                total += self.counts.counts[cell]
            for column in range(count):
                shares[column] *= (end - first) / total
            for cell in range(first, end):
                shares[tag.columns[self.counts.classes[cell]]] += self.counts.counts[cell] / total
        for column in range(count):
            most = max(most, shares[column])
        for column in range(count):
            if shares[column] != last:  # Most classes have no count, and so the same share.
                last = shares[column]
                score = self.form_weight * log(max(last / most, self.least_share))
            shares[column] = score
