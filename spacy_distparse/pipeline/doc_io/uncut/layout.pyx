# cython: language_level=3, wraparound=False, initializedcheck=False
"""Finding the uncut tokens of some Docs, and giving each of their words a row."""

cimport cython
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM

from ....words.table cimport mix

import numpy as np
from spacy.attrs import DEP, IDX, LENGTH, ORTH, POS

from ..structs.token_columns import read_columns
from . import marks

cdef str KIND = marks.KIND, CUT_KIND = marks.CUT_KIND
cdef Py_ssize_t SURFACE = marks.SURFACE, FORMS = marks.FORMS, ARCS = marks.ARCS


@cython.final
@cython.no_gc
@cython.freelist(256)
cdef class Uncut:
    """One token. `token`, `doc_start` and `doc_end` count the tokens of all the Docs."""

    cdef uint64_t shape(self) noexcept:
        """The start of a hash by which like tokens share their work."""
        return mix(mix(1, self.count), self.main)

    cdef int keep(self, docs, Py_ssize_t item, value) except -1:
        cdef Py_ssize_t index, size = len(self.mark)
        mark = PyTuple_New(size)  # Marks are shared between Docs, so none is changed in place.
        for index in range(size):
            each = value if index == item else self.mark[index]
            Py_INCREF(each)
            PyTuple_SET_ITEM(mark, index, each)
        self.mark = docs[self.number].user_data[self.key] = mark
        return 0


cdef inline str _kind(key):
    """The name in a key that has the form of a span extension's, else None."""
    if type(key) is tuple and len(<tuple>key) == 4 and type((<tuple>key)[1]) is str:
        return (<tuple>key)[1]
    return None


cdef Py_ssize_t _token_at(
    const uint64_t *starts, Py_ssize_t start, Py_ssize_t end, int64_t offset
) noexcept:
    cdef Py_ssize_t middle, low = start
    while low < end:
        middle = (low + end) >> 1
        if <int64_t>starts[middle] <= offset:
            low = middle + 1
        else:
            end = middle
    return low - 1 if low > start else -1


cdef class Layout:
    """The base of `WordRows`: see rows.pyi."""

    def __init__(self, docs):
        cdef Py_ssize_t number, start = 0, end = 0
        self.docs, self.found = docs, []
        for number, doc in enumerate(docs):
            start, end = end, end + len(doc)
            self.find_marks(doc, number, start, end)
        self.size = end
        if self.found:
            self.lay_out()

    cdef int find_marks(self, doc, Py_ssize_t number, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Uncut uncut
        cdef str kind
        cdef Py_ssize_t known = len(self.found)
        for key, mark in doc.user_data.items():
            kind = _kind(key)
            if kind is None:
                continue
            if kind.startswith(KIND):
                if self.vocab is None:
                    self.columns = read_columns(self.docs, [IDX, ORTH, POS, DEP])
                    self.vocab = doc.vocab
                uncut = Uncut.__new__(Uncut)
                uncut.key, uncut.mark = key, mark
                uncut.number, uncut.doc_start, uncut.doc_end = number, start, end
                self.add(uncut, (<tuple>key)[2])
            elif kind == CUT_KIND and len(mark) == 2:
                self.has_cut = True
            elif kind == CUT_KIND and len(mark) == 3:
                del self.found[known:]
                marks.upgrade_marks(doc)
                return self.find_marks(doc, number, start, end)
        return 0

    cdef int add(self, Uncut uncut, int64_t offset) except -1:
        """Unless its token is gone."""
        cdef Py_ssize_t token = self.token_at(uncut.doc_start, uncut.doc_end, offset)
        if token < 0 or <int64_t>self.columns[0, token] != offset:
            return 0
        if self.columns[1, token] != <uint64_t>uncut.mark[SURFACE]:
            return 0
        forms, arcs = uncut.mark[FORMS], uncut.mark[ARCS]
        uncut.token, uncut.count = token, len(forms)
        if arcs is not None:
            while arcs[uncut.main] is not None:
                uncut.main += 1
        elif self.columns[2, token] or self.columns[3, token]:
            uncut.main = marks.likely_main(forms, self.columns[2, token], self.columns[3, token])
        if uncut.main >= uncut.count:
            raise ValueError(f"The Doc's user_data is damaged at {uncut.key}.")
        self.found.append(uncut)
        return 0

    cdef Py_ssize_t token_at(self, Py_ssize_t start, Py_ssize_t end, int64_t offset) except -2:
        """The last of a Doc's tokens that starts at or before a character, or -1."""
        return _token_at(&self.columns[0, 0], start, end, offset) if start < end else -1

    cdef Py_ssize_t neighbour(self, Uncut uncut, int64_t shift) except -2:
        """The token that starts so many characters from this one, or -1."""
        cdef int64_t offset = self.columns[0, uncut.token] + shift
        cdef Py_ssize_t token = self.token_at(uncut.doc_start, uncut.doc_end, offset)
        if token == uncut.doc_end - 1 and <int64_t>self.columns[0, token] != offset:
            return -1  # It may lie past the end of a slice.
        return token  # A merged token stands for all that it has swallowed.

    cdef object shift(self, Py_ssize_t token, Py_ssize_t other):
        return <int64_t>(self.columns[0, other] - self.columns[0, token])

    @cython.boundscheck(False)
    cdef int lay_out(self) except -1:
        cdef Uncut uncut
        cdef Py_ssize_t token, row, size = self.size
        cdef int64_t[::1] firsts, mains, tokens
        for uncut in self.found:
            self.hidden += uncut.count - 1
        lengths = size + self.hidden, size + 1, size
        self.arrays = [np.zeros(length, dtype=np.int64) for length in lengths]
        tokens, firsts, mains = self.arrays
        for uncut in self.found:
            firsts[uncut.token + 1], mains[uncut.token] = uncut.count - 1, uncut.main
        for token in range(size):
            firsts[token + 1] += firsts[token] + 1
            mains[token] += firsts[token]
            for row in range(firsts[token], firsts[token + 1]):
                tokens[row] = token
        if firsts[size] != tokens.shape[0]:
            raise ValueError("The Doc's user_data gives one token two sets of words.")
        for uncut in self.found:
            uncut.row = firsts[uncut.token]
        self.token_of, self.first_of, self.main_of = tokens, firsts, mains
        return 0

    cdef object array(self, Py_ssize_t index):
        if self.arrays is None:
            self.lay_out()
        return self.arrays[index]

    @property
    def has_uncut(self):
        return len(self.found) > 0

    @property
    def tokens(self):
        return self.array(0)

    @property
    def firsts(self):
        return self.array(1)

    @property
    def mains(self):
        return self.array(2)

    def __len__(self):
        return self.size + self.hidden

    def cut_word_ids(self, orths):
        if not (self.has_cut and self.size):
            return orths
        result, strings = orths.copy(), self.docs[0].vocab.strings
        cdef uint64_t[::1] ids = result
        cdef const uint64_t[:, ::1] places = read_columns(self.docs, [IDX, LENGTH])
        cdef Py_ssize_t first, last, token, start, end = 0
        for doc in self.docs:
            start, end = end, end + len(doc)
            for key, mark in doc.user_data.items():
                if _kind(key) != CUT_KIND:
                    continue
                words = mark[1]
                first = _token_at(&places[0, 0], start, end, key[2])
                last = first + len(words) - 1
                # A mark outlives its tokens when the Doc is sliced or retokenised.
                if 0 <= first <= last < end:
                    if places[0, first] == key[2] and places[0, last] + places[1, last] == key[3]:
                        for token in range(first, last + 1):
                            ids[token] = strings.add(words[token - first])
        return result

    def uncut(self):
        cdef Uncut each
        return [
            (each.number, each.token - each.doc_start, each.key, each.mark) for each in self.found
        ]
