cimport cython
from libc.stdint cimport uint8_t, uint32_t

cdef enum:  # A standing's number is a level in a text, from 0 to 3, plus this if it is listed.
    IS_LISTED = 4


@cython.final
cdef class KnownWords:
    cdef const uint32_t[::1] keys
    cdef const uint32_t[::1] buckets  # by the first bits of a key: where such keys begin
    cdef const uint8_t[::1] present  # a bit for more of them. Most words that are asked for have none.

    cdef int standing_number(self, str word, str upos) except -1
    cdef uint32_t key_to_come(self, str word, Py_ssize_t start) noexcept
    cdef int standing_of_key(self, uint32_t first, str upos) except -1
    cdef bint has_other_tag(self, str word, str upos) except -1
    cdef Py_ssize_t _start(self, uint32_t first) noexcept


cpdef str plain_key(str word)
cpdef str slot(str lemma, str form)
