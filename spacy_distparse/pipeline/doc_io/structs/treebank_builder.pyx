# cython: language_level=3, boundscheck=False, wraparound=False
"""Docs with the tokens of a learned `WordSplitter`."""

cimport cython
from libc.stdint cimport uint8_t, uint64_t

from ....words.splitting.outlines cimport (
    CASELESS, LETTER, LONGEST_OUTLINE, OTHER, POINT, SPACE, Outlines, kind_of
)
from ....words.splitting.scan cimport context_at
from ....words.table cimport mix
from .doc_builder cimport DocBuilder, PyUnicode_DATA, PyUnicode_KIND, PyUnicode_READ, Run

cdef enum:
    CUT_OUT = -1  # in place of a context: the string is a token already, though maybe of two words
    WHOLE_CHUNK = 0x110000  # past the last character, to tell a chunk's key from a token's


@cython.final
cdef class TreebankBuilder(DocBuilder):
    """See treebank_builder.pyi."""

    cdef object splitter, describe, is_one_word, finder
    cdef set starters
    cdef Outlines outlines

    def __init__(self, vocab, splitter, describe, limit):
        super().__init__(vocab, limit)
        self.splitter, self.describe, self.starters = splitter, describe, splitter.stops.starters
        if shortcut := splitter.shortcut():
            self.is_one_word = shortcut.is_one_word
            self.finder = splitter.finder
            self.outlines = Outlines(splitter.cuts.telling, splitter.atom_cuts)

    cdef int add_chunk(self, Run run, uint64_t key, uint8_t kinds, int start, int end) except -1:
        if self.finder is None or kinds == SPACE:
            return self.add_ruled(run, key, kinds, start, end)
        cdef int width = PyUnicode_KIND(run.text), last, index
        cdef const void *data = PyUnicode_DATA(run.text)
        cdef bint is_ruled
        for last, is_ruled in <list>self.finder(run.text, start, end):
            key, kinds = self.seed, 0
            for index in range(start, last):
                key = mix(key, PyUnicode_READ(width, data, index))
                if is_ruled:
                    kinds |= kind_of(PyUnicode_READ(width, data, index))
            if is_ruled:
                self.add_ruled(run, key, kinds, start, last)
            else:
                self.emit(run, key, start, last, CUT_OUT)
            start = last
        return 0

    cdef int add_ruled(self, Run run, uint64_t key, uint8_t kinds, int start, int end) except -1:
        if kinds == SPACE or (self.outlines is not None and not kinds & ~(LETTER | CASELESS)):
            return self.emit(run, key, start, end, CUT_OUT)
        cdef int width = PyUnicode_KIND(run.text), context = 0, first = start, index
        cdef const void *data = PyUnicode_DATA(run.text)
        if kinds & OTHER or kind_of(PyUnicode_READ(width, data, end - 1)) == POINT:
            context = context_at(run.text, end, self.starters)
        if self.outlines is None or kinds & (CASELESS | OTHER) or end - start > LONGEST_OUTLINE:
            return self.emit(run, mix(key, WHOLE_CHUNK + context), start, end, context)
        cdef Py_UCS4[LONGEST_OUTLINE] chunk
        for index in range(end - start):
            chunk[index] = PyUnicode_READ(width, data, start + index)
        cdef uint64_t ends = self.outlines.token_ends(chunk, end - start, context)
        key = self.seed
        for index in range(1, end - start + 1):
            key = mix(key, chunk[index - 1])
            if ends >> index & 1:
                self.emit(run, key, first, start + index, CUT_OUT)
                key, first = self.seed, start + index
        return 0

    cdef tuple split(self, str text, int context):
        if context == CUT_OUT:
            if text.isspace() or self.is_one_word(text):
                return None
            return self.describe(self.splitter.expand([text]))
        splits = self.splitter.split(text)
        return self.describe(splits[context % len(splits)])

    cdef tuple marks(self, tuple split):
        return split[2]
