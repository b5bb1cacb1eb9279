# cython: language_level=3, wraparound=False, initializedcheck=False
"""From the columns of tokens to those of syntactic words, and back. `marks.py` has the rules."""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport uint64_t

from ....words.table cimport mix
from .arcs cimport read_arcs, write_arcs
from .layout cimport Layout, Uncut

import numpy as np
from spacy.attrs import DEP, ENT_IOB, HEAD, MORPH, ORTH, SENT_START, SPACY

from ..structs.token_columns import read_columns, write_columns
from . import marks

cdef Py_ssize_t FORMS = marks.FORMS, ARCS = marks.ARCS, CONFIDENCE = marks.CONFIDENCE
cdef dict TAGS = marks.TAGS

cdef enum:  # spaCy's values of ENT_IOB
    INSIDE = 1
    BEGINS = 3


@cython.final
cdef class WordRows(Layout):
    """See rows.pyi."""

    def without_docs(self):
        cdef WordRows twin = WordRows.__new__(WordRows)
        twin.vocab, twin.arrays, twin.found = self.vocab, self.arrays, self.found
        twin.size, twin.hidden, twin.has_cut = self.size, self.hidden, self.has_cut
        if self.arrays is not None:
            twin.token_of, twin.first_of, twin.main_of = self.token_of, self.first_of, self.main_of
        if self.found:
            twin.columns = self.columns
        return twin

    def with_docs(self, docs):
        cdef Uncut uncut
        for uncut in self.found:
            is_same = docs[uncut.number].user_data.get(uncut.key) is uncut.mark
            if not is_same or uncut.mark[ARCS] is None:
                return WordRows(docs)
        cdef WordRows twin = self.without_docs()
        twin.docs = docs
        return twin

    cdef uint64_t id_of(self, attribute, text) except? 0:
        if attribute == MORPH and text:
            return self.vocab.morphology.add(text)
        return self.vocab.strings.add(text)

    # Reading

    def read(self, list attributes):
        return self.spread(attributes, read_columns(self.docs, attributes))

    def spread(self, list attributes, columns):
        if not self.found:
            return columns
        result = columns.take(self.tokens, axis=1)
        cdef uint64_t[:, ::1] table = result
        cdef Py_ssize_t index
        for index, attribute in enumerate(attributes):
            if attribute in TAGS:
                self.read_tags(attribute, table[index])
            elif attribute == ORTH:
                self.read_forms(table[index])
            elif attribute == HEAD:
                read_arcs(self, table[index], table[<Py_ssize_t>attributes.index(DEP)])
            elif attribute == SPACY or attribute == SENT_START or attribute == ENT_IOB:
                self.read_joints(attribute, table[index])
        return result

    cdef int read_forms(self, uint64_t[::1] values) except -1:
        cdef Uncut uncut
        cdef Py_ssize_t place
        cdef dict ids = {}
        for uncut in self.found:
            for place, form in enumerate(uncut.mark[FORMS]):
                key = ids.get(form)
                if key is None:
                    key = ids[form] = self.vocab.strings.add(form)
                values[uncut.row + place] = key
        return 0

    cdef int read_joints(self, attribute, uint64_t[::1] values) except -1:
        """Between the words of a token no space stands, and no sentence or entity starts."""
        cdef Uncut uncut
        cdef Py_ssize_t row
        cdef bint are_spaces = attribute == SPACY, are_starts = attribute == SENT_START
        for uncut in self.found:
            for row in range(uncut.row + 1, uncut.row + uncut.count):
                if are_spaces:
                    values[row - 1] = 0
                elif are_starts:
                    values[row] = <uint64_t>-1
                elif values[row] == BEGINS:
                    values[row] = INSIDE
        return 0

    cdef int read_tags(self, attribute, uint64_t[::1] values) except -1:
        cdef Uncut uncut
        cdef Py_ssize_t place, item = TAGS[attribute]
        cdef list ids
        cdef dict known = {}
        for uncut in self.found:
            stored = uncut.mark[item]
            if stored is None and not values[uncut.row]:
                continue
            # Tokens with the same values mostly share the object that holds them.
            case = mix(mix(uncut.shape(), values[uncut.row]), <size_t><void *>stored)
            ids = known.get(case)
            if ids is None:
                own = self.vocab.strings[values[uncut.row]]
                stored = stored or [""] * (uncut.count + 1)
                texts = marks.word_values(attribute, own, stored, uncut.main)
                ids = known[case] = [self.id_of(attribute, text) for text in texts]
            for place in range(uncut.count):
                values[uncut.row + place] = ids[place]
        return 0

    def spread_confidence(self, shares):
        if not self.found:
            return shares
        result = shares.take(self.tokens, axis=1)
        cdef float[:, ::1] table = result
        cdef Uncut uncut
        cdef Py_ssize_t place
        for uncut in self.found:
            stored = uncut.mark[CONFIDENCE]
            if stored is None or isnan(table[0, uncut.row]):
                continue
            for place in range(uncut.count):
                if place != uncut.main:
                    table[0, uncut.row + place] = stored[2 * place]
                    table[1, uncut.row + place] = stored[2 * place + 1]
        return result

    # Writing

    def write(self, list attributes, table):
        if not self.found:
            return write_columns(self.docs, attributes, table)
        if table.shape[1] != len(self):
            raise ValueError("The table does not fit the Docs. Did their tokens change?")
        if HEAD in attributes:
            offsets = write_arcs(self, table[attributes.index(HEAD)], table[attributes.index(DEP)])
            self.show_new_mains()
        columns = table.take(self.mains, axis=1)
        for index, attribute in enumerate(attributes):
            if attribute in TAGS:
                self.write_tags(attribute, table[index], columns[index])
            elif attribute == HEAD:
                columns[index] = offsets
            elif attribute == SENT_START:
                columns[index] = table[index, self.firsts[: self.size]]
        write_columns(self.docs, attributes, columns)

    cdef int write_tags(self, attribute, const uint64_t[:] values, uint64_t[:] of_tokens) except -1:
        cdef Uncut uncut
        cdef Py_ssize_t row, item = TAGS[attribute]
        cdef uint64_t case
        cdef tuple found
        cdef dict known = {}
        for uncut in self.found:
            case = uncut.shape()
            for row in range(uncut.row, uncut.row + uncut.count):
                case = mix(case, values[row])
            found = known.get(case)
            if found is None:
                texts = [self.vocab.strings[values[uncut.row + row]] for row in range(uncut.count)]
                found = known[case] = self.stored_tags(attribute, texts, uncut.main)
            of_tokens[uncut.token] = found[0]
            uncut.keep(self.docs, item, found[1])
        return 0

    cdef tuple stored_tags(self, attribute, texts, Py_ssize_t main):
        """The token's value, and the mark's item, for words with these values."""
        own = self.id_of(attribute, marks.token_value(attribute, texts, main))
        return own, (self.vocab.strings[own], *texts)

    cdef int show_new_mains(self) except -1:
        cdef Uncut uncut
        for uncut in self.found:
            if uncut.has_new_main:
                for attribute, item in TAGS.items():
                    if uncut.mark[item] is not None:
                        self.show_main(uncut, attribute)
        return 0

    cdef int show_main(self, Uncut uncut, attribute) except -1:
        """Give the token its new main word's value, unless it has one of its own."""
        token = self.docs[uncut.number][uncut.token - uncut.doc_start]
        stored = uncut.mark[TAGS[attribute]]
        if self.vocab.strings[marks.read_value(token, attribute)] == stored[0]:
            own, stored = self.stored_tags(attribute, stored[1:], uncut.main)
            marks.write_value(token, attribute, own)
            uncut.keep(self.docs, TAGS[attribute], stored)
        return 0

    def keep_confidence(self, table):
        if not self.found:
            return table
        cdef const float[:, ::1] rows = table
        cdef Uncut uncut
        cdef Py_ssize_t row, token
        cdef list shares
        for uncut in self.found:
            shares = []
            for row in range(uncut.row, uncut.row + uncut.count):
                shares.append(rows[row, 0])
                shares.append(rows[row, 1])
            uncut.keep(self.docs, CONFIDENCE, tuple(shares))
        result = np.zeros((self.size, rows.shape[1]), dtype=np.float32)
        cdef float[:, ::1] tokens = result
        for token in range(tokens.shape[0]):
            row = self.main_of[token]
            self.copy_confidence(token, row, &rows[row, 0], &tokens[token, 0], rows.shape[1])
        return result

    cdef int copy_confidence(
        self, Py_ssize_t token, Py_ssize_t main, const float *row, float *out, Py_ssize_t width
    ) except -1:
        """A candidate becomes its token, which is listed once and is never the token itself."""
        cdef Py_ssize_t k, earlier, head, kept = 0, count = width // 2 - 1
        cdef bint is_new
        out[0], out[1] = row[0], row[1]
        for k in range(count):
            head = self.token_of[main + <Py_ssize_t>row[2 + k]]
            is_new = head != token or row[2 + k] == 0
            if self.first_of[head + 1] - self.first_of[head] > 1:
                for earlier in range(kept):
                    is_new &= out[2 + earlier] != head - token
            if is_new:
                out[2 + kept], out[2 + count + kept] = head - token, row[2 + count + k]
                kept += 1
        return 0
