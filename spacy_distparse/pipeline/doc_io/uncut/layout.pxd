cimport cython
from libc.stdint cimport int64_t, uint64_t


@cython.final
cdef class Uncut:
    cdef object key, mark
    cdef Py_ssize_t number, token, doc_start, doc_end
    cdef Py_ssize_t row, count, main  # its first row, its words, and the main one among them
    cdef bint has_new_main  # after `write_arcs`

    cdef uint64_t shape(self) noexcept
    cdef int keep(self, docs, Py_ssize_t item, value) except -1


cdef class Layout:
    cdef object docs, vocab, arrays
    cdef readonly Py_ssize_t hidden
    cdef readonly bint has_cut
    cdef list found  # of Uncut
    cdef Py_ssize_t size  # tokens
    cdef const uint64_t[:, ::1] columns  # the tokens' IDX, ORTH, POS and DEP
    cdef int64_t[::1] token_of, first_of, main_of

    cdef int find_marks(self, doc, Py_ssize_t number, Py_ssize_t start, Py_ssize_t end) except -1
    cdef int add(self, Uncut uncut, int64_t offset) except -1
    cdef Py_ssize_t token_at(self, Py_ssize_t start, Py_ssize_t end, int64_t offset) except -2
    cdef Py_ssize_t neighbour(self, Uncut uncut, int64_t shift) except -2
    cdef object shift(self, Py_ssize_t token, Py_ssize_t other)
    cdef int lay_out(self) except -1
    cdef object array(self, Py_ssize_t index)
