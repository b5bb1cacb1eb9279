# cython: language_level=3, boundscheck=False, wraparound=False
"""`zlib.crc32` for compiled loops. For a few letters, a call into zlib costs more than the sum."""

import zlib

cdef extern from "Python.h":
    Py_UCS4 PyUnicode_READ(int width, const void *data, Py_ssize_t index)

cdef uint32_t[256] _TABLE = [zlib.crc32(bytes([i]), 0xFFFFFFFF) ^ 0xFFFFFFFF for i in range(256)]


cdef inline uint32_t _with_byte(uint32_t crc, uint32_t byte) noexcept:
    return _TABLE[(crc ^ byte) & 0xFF] ^ (crc >> 8)


cdef uint32_t crc32(const uint8_t *text, Py_ssize_t size, uint32_t start) noexcept:
    cdef uint32_t crc = ~start
    cdef Py_ssize_t i
    for i in range(size):
        crc = _with_byte(crc, text[i])
    return ~crc


cdef uint32_t crc32_of_letters(int width, const void *letters, Py_ssize_t size, uint32_t start) noexcept:
    """Of their UTF-8, without making it. Each of them takes `width` bytes, as in a `str`."""
    cdef uint32_t crc = ~start, letter
    cdef Py_ssize_t i
    cdef int more
    for i in range(size):
        letter = PyUnicode_READ(width, letters, i)
        if letter < 0x80:
            crc = _with_byte(crc, letter)
            continue
        more = 1 + (letter >= 0x800) + (letter >= 0x10000)
        crc = _with_byte(crc, 0xFF80U >> more | letter >> 6 * more)
        while more:
            more -= 1
            crc = _with_byte(crc, 0x80 | letter >> 6 * more & 0x3F)
    return ~crc
