from libc.stdint cimport uint64_t

from .layout cimport Layout


cdef int read_arcs(Layout layout, uint64_t[::1] offsets, uint64_t[::1] labels) except -1
cdef object write_arcs(Layout layout, const uint64_t[:] offsets, const uint64_t[:] labels)
