# cython: language_level=3, boundscheck=False, wraparound=False
"""Units: the stretches of a text without spaces among which the word finder chooses its cuts."""

cimport cython
from libc.stdint cimport uint32_t

from functools import lru_cache

import numpy as np

from . import characters

cdef extern from "Python.h":
    int PyUnicode_KIND(object text)
    void *PyUnicode_DATA(object text)
    uint32_t PyUnicode_READ(int width, const void *data, Py_ssize_t index)

cdef uint32_t SYMBOL = characters.SYMBOL, RULED = characters.RULED, APART = characters.APART
cdef uint32_t LETTERS = characters.LETTERS, DIGITS = characters.DIGITS, MARK = characters.MARK
cdef uint32_t KIND = LETTERS | DIGITS | MARK
cdef object _with_mark = lru_cache(1 << 14)(characters.with_mark)


@cython.final
cdef class Units:
    """See units.pyi."""

    cdef uint32_t[::1] codes  # by character, or 0 until it is seen
    cdef object scripts

    def __init__(self, scripts):
        self.scripts, self.codes = scripts, np.zeros(0x110000, dtype=np.uint32)

    def __call__(self, str text not None, Py_ssize_t start, Py_ssize_t end):
        if not 0 <= start <= end <= len(text) < 2**31:
            raise ValueError(f"A text of {len(text):,} characters has no part {start}:{end}.")
        result = np.empty((end - start, 2), dtype=np.uint32)
        cdef uint32_t[:, ::1] units = result
        cdef int width = PyUnicode_KIND(text)
        cdef const void *data = PyUnicode_DATA(text)
        cdef Py_ssize_t index, first = start, count = 0
        cdef uint32_t code, unit = 0
        cdef bint is_point
        for index in range(start, end):
            code = self.code(PyUnicode_READ(width, data, index))
            is_point = (  # as in "4.5" and "1,000"
                unit & (KIND | RULED) == DIGITS | RULED
                and PyUnicode_READ(width, data, index) in (ord("."), ord(","))
                and index + 1 < end
                and ord("0") <= PyUnicode_READ(width, data, index + 1) <= ord("9")
            )
            if not count or ord(" ") in (code & SYMBOL, unit & SYMBOL):
                count, first, unit = count + 1, index, _stand_in(code, 1)
            elif code & KIND == MARK:
                if not unit & (KIND | RULED):
                    unit = unit & ~SYMBOL | <uint32_t>_with_mark(unit & SYMBOL, code & SYMBOL)
            elif is_point or (code & KIND and not (code ^ unit) & (KIND | RULED | APART)):
                unit = _stand_in(unit, index + 1 - first)
            elif code & unit & RULED:
                unit = _stand_in(code, 1) | APART
            else:
                count, first, unit = count + 1, index, _stand_in(code, 1)
            units[count - 1, 0], units[count - 1, 1] = unit, index + 1
        return result[:count]

    cdef inline uint32_t code(self, uint32_t character) except 0:
        if not self.codes[character]:
            self.codes[character] = characters.character_code(chr(character), self.scripts)
        return self.codes[character]


cdef inline uint32_t _stand_in(uint32_t code, Py_ssize_t size) noexcept:
    """All that the model sees of a number, or of a word in another script, is its length."""
    if code & KIND == DIGITS:
        return code & ~SYMBOL | <uint32_t>(ord("0") + min(size, 5))
    if code & KIND == LETTERS:
        return code & ~SYMBOL | <uint32_t>(ord("a") + (size > 1))
    return code
