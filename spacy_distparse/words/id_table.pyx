# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# distutils: extra_compile_args = -O3 -g0
"""A map of 64-bit hashes that is read an array at a time."""

from libc.stdint cimport uint64_t

from .table cimport Table, clear, find, insert

import numpy as np


cdef class IdTable:
    """See id_table.pyi."""

    cdef Table table
    cdef size_t limit

    def __cinit__(self, size_t limit):
        self.limit = limit

    def __dealloc__(self):
        clear(&self.table)

    def add(self, uint64_t key, uint64_t value):
        if self.table.filled >= self.limit:
            clear(&self.table)
        insert(&self.table, key, value)

    def find(self, const uint64_t[:] keys):
        result = np.empty(keys.shape[0], dtype=np.uint64)
        cdef uint64_t[::1] values = result
        cdef Py_ssize_t place
        for place in range(keys.shape[0]):
            values[place] = find(&self.table, keys[place])
        return result
