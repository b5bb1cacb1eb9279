from libc.stdint cimport uint16_t

cdef enum:
    PLAIN_END = 0x530  # past the Latin, Greek and Cyrillic alphabets

# For each plain character, its lower case. 0 for the others.
cdef uint16_t[PLAIN_END] SMALL

cdef bint is_small(str word) noexcept
