cimport cython
from libc.stdint cimport uint64_t

from ..table cimport Table

cdef enum Kind:
    SAME, RECASED, LISTED_FORM, TAKEN, NOT_IN_USE, NEW

cdef enum:
    LONGEST_ENDING = 5
    JOINTS = 4


cdef struct Offer:
    Py_ssize_t place  # its class
    int kind, standing
    int rest  # what is known of a compound's last part, or of the morphemes after the first
    double rating
    # Keys for the lemma's spelling, and for where it leaves the word's.
    uint64_t whole, size, casing, removed, removed_size
    uint64_t[LONGEST_ENDING] endings
    uint64_t[JOINTS] joints


@cython.final
cdef class Offered:
    cdef readonly str word, upos
    cdef readonly list lemmas
    cdef str lower
    cdef bint is_ambiguous
    cdef Offer *offers

    cdef int spell(self) except -1


@cython.final
cdef class Ratings:
    cdef Table table
    # A bit for the low bits of each key. Most keys have no weight, and this fits the CPU's cache.
    cdef uint64_t[8192] present
    cdef readonly bint is_named
    cdef uint64_t mask, random

    cdef int _store(self, uint64_t key, double weight) except -1
    cdef double rate(self, Offered found, str feats) except? 0
