from libc.stdint cimport uint8_t, uint32_t

cdef uint32_t crc32(const uint8_t *text, Py_ssize_t size, uint32_t start) noexcept
cdef uint32_t crc32_of_letters(int width, const void *letters, Py_ssize_t size, uint32_t start) noexcept
