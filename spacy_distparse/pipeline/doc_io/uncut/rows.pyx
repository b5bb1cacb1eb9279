# cython: language_level=3, wraparound=False, initializedcheck=False
"""From the columns of tokens to those of syntactic words, and back. `marks.py` has the rules."""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport int64_t, uint8_t, uint64_t

import numpy as np
from spacy.attrs import DEP, ENT_IOB, HEAD, IDX, MORPH, ORTH, POS, SENT_START, SPACY

from ..structs.token_columns import read_columns, write_columns
from . import marks

cdef str KIND = marks.KIND, CUT_KIND = marks.CUT_KIND
cdef Py_ssize_t SURFACE = marks.SURFACE, FORMS = marks.FORMS
cdef Py_ssize_t ARCS = marks.ARCS, CONFIDENCE = marks.CONFIDENCE
cdef dict TAGS = marks.TAGS

cdef enum:  # spaCy's values of ENT_IOB
    INSIDE = 1
    BEGINS = 3


@cython.final
cdef class Uncut:
    """One token. `token`, `doc_start` and `doc_end` count the tokens of all the Docs."""

    cdef object doc, key, mark
    cdef Py_ssize_t number, token, doc_start, doc_end
    cdef Py_ssize_t row, count, main  # its first row, its words, and the main one among them

    cdef int keep(self, Py_ssize_t item, value) except -1:
        cdef list mark = list(self.mark)
        mark[item] = value
        self.mark = self.doc.user_data[self.key] = tuple(mark)
        return 0


cdef list _marks_of(doc):
    """The keys and values of the Doc's marks, or None. Their tokens may be gone."""
    cdef list found = None
    for key, value in doc.user_data.items():
        if type(key) is not tuple or len(<tuple>key) != 4 or type((<tuple>key)[1]) is not str:
            continue
        kind = <str>(<tuple>key)[1]
        if kind.startswith(KIND):
            found = found or []
            found.append((key, value))
        elif kind == CUT_KIND and len(value) == 3:
            marks.upgrade_marks(doc)
            return _marks_of(doc)
    return found


@cython.final
cdef class WordRows:
    """See rows.pyi."""

    cdef object docs, vocab, arrays
    cdef list found
    cdef const uint64_t[:, ::1] columns  # the tokens' IDX, ORTH, POS and DEP
    cdef int64_t[::1] token_of, first_of, main_of

    def __init__(self, docs):
        cdef Py_ssize_t number, start = 0
        cdef list own
        self.docs, self.found = docs, []
        for number, doc in enumerate(docs):
            own = _marks_of(doc)
            if own is not None:
                self.find_tokens(doc, number, start, own)
            start += len(doc)
        if self.found:
            self.lay_out()

    cdef int find_tokens(self, doc, Py_ssize_t number, Py_ssize_t start, list own) except -1:
        cdef Uncut uncut
        cdef Py_ssize_t token, end = start + len(doc)
        if self.vocab is None:
            self.vocab, self.columns = doc.vocab, read_columns(self.docs, [IDX, ORTH, POS, DEP])
        for key, mark in own:
            token = self.token_at(start, end, key[2])
            if token < 0 or self.columns[0, token] != key[2]:
                continue
            if self.columns[1, token] != <uint64_t>mark[SURFACE]:
                continue
            uncut = Uncut.__new__(Uncut)
            uncut.doc, uncut.key, uncut.mark, uncut.count = doc, key, mark, len(mark[FORMS])
            uncut.number, uncut.token, uncut.doc_start, uncut.doc_end = number, token, start, end
            if mark[ARCS] is not None:
                uncut.main = mark[ARCS].index(None)
            elif self.columns[2, token] or self.columns[3, token]:
                upos, label = self.columns[2, token], self.columns[3, token]
                uncut.main = marks.likely_main(mark[FORMS], upos, label)
            self.found.append(uncut)
        return 0

    cdef Py_ssize_t token_at(self, Py_ssize_t start, Py_ssize_t end, int64_t offset) except -2:
        """The last of a Doc's tokens that starts at or before a character, or -1."""
        cdef Py_ssize_t middle, low = start
        while low < end:
            middle = (low + end) >> 1
            if <int64_t>self.columns[0, middle] <= offset:
                low = middle + 1
            else:
                end = middle
        return low - 1 if low > start else -1

    cdef Py_ssize_t neighbour(self, Uncut uncut, int64_t shift) except -2:
        """The token that starts so many characters from this one, or -1."""
        cdef int64_t offset = self.columns[0, uncut.token] + shift
        cdef Py_ssize_t token = self.token_at(uncut.doc_start, uncut.doc_end, offset)
        if token == uncut.doc_end - 1 and <int64_t>self.columns[0, token] != offset:
            return -1  # It may lie past the end of a slice.
        return token  # A merged token stands for all that it has swallowed.

    cdef int lay_out(self) except -1:
        cdef Uncut uncut
        cdef Py_ssize_t token, row, size = 0
        for doc in self.docs:
            size += len(doc)
        self.first_of = firsts = np.ones(size + 1, dtype=np.int64)
        self.main_of = mains = np.empty(size, dtype=np.int64)
        for uncut in self.found:
            self.first_of[uncut.token + 1] = uncut.count
        self.first_of[0] = 0
        for token in range(size):
            self.first_of[token + 1] += self.first_of[token]
        self.token_of = tokens = np.empty(self.first_of[size], dtype=np.int64)
        for token in range(size):
            self.main_of[token] = self.first_of[token]
            for row in range(self.first_of[token], self.first_of[token + 1]):
                self.token_of[row] = token
        for uncut in self.found:
            uncut.row = self.first_of[uncut.token]
            self.main_of[uncut.token] += uncut.main
        self.arrays = tokens, firsts, mains
        return 0

    cdef object array(self, Py_ssize_t index):
        if self.arrays is None:
            self.lay_out()
        return self.arrays[index]

    @property
    def has_uncut(self):
        return len(self.found) > 0

    @property
    def hidden(self):
        return self.token_of.shape[0] - self.main_of.shape[0] if self.found else 0

    @property
    def tokens(self):
        return self.array(0)

    @property
    def firsts(self):
        return self.array(1)

    @property
    def mains(self):
        return self.array(2)

    def __len__(self):
        return len(self.array(0))

    def uncut(self):
        cdef Uncut each
        return [
            (each.number, each.token - each.doc_start, each.key, each.mark) for each in self.found
        ]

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
                self.read_arcs(table[index], table[<Py_ssize_t>attributes.index(DEP)])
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
        cdef dict known = {}
        for uncut in self.found:
            stored = uncut.mark[item]
            if stored is None and not values[uncut.row]:
                continue
            stored = ("",) * (uncut.count + 1) if stored is None else tuple(stored)
            case = values[uncut.row], uncut.main, stored
            ids = known.get(case)
            if ids is None:
                own = self.vocab.strings[values[uncut.row]]
                texts = marks.word_values(attribute, own, stored, uncut.main)
                ids = known[case] = [self.id_of(attribute, text) for text in texts]
            for place in range(uncut.count):
                values[uncut.row + place] = ids[place]
        return 0

    cdef int read_arcs(self, uint64_t[::1] offsets, uint64_t[::1] labels) except -1:
        """Every row comes with its token's arc. If those form a tree, so does the result."""
        cdef Py_ssize_t row, size = offsets.shape[0]
        cdef int64_t[::1] heads = np.empty(size, dtype=np.int64)
        cdef Uncut uncut
        for row in range(size):
            heads[row] = self.main_of[self.token_of[row] + <int64_t>offsets[row]]
        for uncut in self.found:
            self.take_dependents(uncut, heads)
        for uncut in self.found:
            self.attach_nearby(uncut, heads, labels)
        for uncut in self.found:
            self.attach_elsewhere(uncut, heads, labels)
        for row in range(size):
            offsets[row] = heads[row] - row
        return 0

    cdef int take_dependents(self, Uncut uncut, int64_t[::1] heads) except -1:
        """The tokens that still hang from this one go back to the word that they were under."""
        cdef Py_ssize_t place, token
        for place, arc in enumerate(uncut.mark[ARCS] or ()):
            for shift in arc[3] if arc else ():
                token = self.neighbour(uncut, shift)
                if token >= 0 and token != uncut.token:
                    if heads[self.main_of[token]] == uncut.row + uncut.main:
                        heads[self.main_of[token]] = uncut.row + place
        return 0

    cdef int attach_nearby(self, Uncut uncut, int64_t[::1] heads, uint64_t[::1] labels) except -1:
        """Give each other word its label, and a head in the token or else the main word's."""
        cdef Py_ssize_t row, main = uncut.row + uncut.main
        cdef bint has_arc = heads[main] != main
        arcs = uncut.mark[ARCS]
        if not has_arc and labels[main]:  # A token that has only a label is its own head too.
            has_arc = arcs is not None or self.vocab.strings[labels[main]].lower() == "root"
        for row in range(uncut.row, uncut.row + uncut.count):
            if row == main:
                continue
            if not has_arc:
                heads[row], labels[row] = row, 0
            elif arcs is None:
                shares_head = marks.is_preposition(self.columns[2, uncut.token], labels[main])
                heads[row], labels[row] = heads[main] if shares_head else main, 0
            else:
                label, shift, place, _ = arcs[row - uncut.row]
                heads[row] = uncut.row + <Py_ssize_t>place if shift == 0 else heads[main]
                labels[row] = self.vocab.strings.add(label)
        return 0

    cdef int attach_elsewhere(self, Uncut uncut, int64_t[::1] heads, uint64_t[::1] labels) except -1:
        """Move a word to its own head, unless that has left the sentence or is now below it."""
        cdef Py_ssize_t row, token, head
        for row, arc in enumerate(uncut.mark[ARCS] or (), uncut.row):
            if not arc or not arc[1] or heads[row] == row:
                continue
            token = self.neighbour(uncut, arc[1])
            if token < 0:
                continue
            head = min(self.first_of[token] + <Py_ssize_t>arc[2], self.first_of[token + 1] - 1)
            if _top(heads, head, row) == _top(heads, row, -1):
                heads[row] = head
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
            offsets = self.write_arcs(table[attributes.index(HEAD)], table[attributes.index(DEP)])
        columns = table.take(self.mains, axis=1)
        for index, attribute in enumerate(attributes):
            if attribute in TAGS:
                self.write_tags(attribute, table[index], columns[index])
            elif attribute == HEAD:
                columns[index] = offsets
            elif attribute == SENT_START:
                columns[index] = table[index, self.firsts[: len(self.mains)]]
        write_columns(self.docs, attributes, columns)

    cdef int write_tags(self, attribute, const uint64_t[:] values, uint64_t[:] of_tokens) except -1:
        cdef Uncut uncut
        cdef Py_ssize_t row, item = TAGS[attribute]
        cdef dict known = {}
        for uncut in self.found:
            ids = tuple([values[row] for row in range(uncut.row, uncut.row + uncut.count)])
            found = known.get((uncut.main, ids))
            if found is None:
                texts = [self.vocab.strings[key] for key in ids]
                found = known[uncut.main, ids] = self.stored_tags(attribute, texts, uncut.main)
            of_tokens[uncut.token] = found[0]
            uncut.keep(item, found[1])
        return 0

    cdef tuple stored_tags(self, attribute, texts, Py_ssize_t main):
        """The token's value, and the mark's item, for words with these values."""
        own = self.id_of(attribute, marks.token_value(attribute, texts, main))
        return own, (self.vocab.strings[own], *texts)

    cdef object write_arcs(self, const uint64_t[:] offsets, const uint64_t[:] labels):
        """Returns the tokens' HEAD.

        Those form a tree, as a main word is never below the main word of a token that it heads.
        """
        cdef Py_ssize_t row, token, head, size = offsets.shape[0]
        cdef int64_t[::1] heads = np.empty(size, dtype=np.int64)
        cdef uint8_t[::1] is_in_tree = np.zeros(size, dtype=np.uint8)
        cdef Uncut uncut
        for row in range(size):
            heads[row] = row + <int64_t>offsets[row]
            if offsets[row] or labels[row]:
                is_in_tree[row] = is_in_tree[heads[row]] = True
        for uncut in self.found:
            self.choose_main(uncut, heads, is_in_tree)

        result = np.empty(self.main_of.shape[0], dtype=np.uint64)
        cdef uint64_t[::1] steps = result
        cdef dict dependents = {}
        for token in range(steps.shape[0]):
            head = heads[self.main_of[token]]
            steps[token] = self.token_of[head] - token
            if head != self.main_of[self.token_of[head]]:
                dependents.setdefault(head, []).append(self.shift(self.token_of[head], token))
        cdef dict names = {}
        cdef list arcs
        for uncut in self.found:
            arcs = []
            for row in range(uncut.row, uncut.row + uncut.count):
                if row == uncut.row + uncut.main:
                    arcs.append(None)
                    continue
                label = names.get(labels[row])
                if label is None:
                    label = names[labels[row]] = self.vocab.strings[labels[row]]
                token, below = self.token_of[heads[row]], tuple(dependents.get(row, ()))
                if token != uncut.token and heads[row] == heads[uncut.row + uncut.main]:
                    arcs.append((label, None, 0, below))
                else:
                    head = heads[row] - self.first_of[token]
                    arcs.append((label, self.shift(uncut.token, token), head, below))
            uncut.keep(ARCS, tuple(arcs))
            if uncut.mark[CONFIDENCE] is not None:
                uncut.keep(CONFIDENCE, None)
        return result

    cdef object shift(self, Py_ssize_t token, Py_ssize_t other):
        return <int64_t>(self.columns[0, other] - self.columns[0, token])

    cdef int choose_main(self, Uncut uncut, int64_t[::1] heads, uint8_t[::1] is_in_tree) except -1:
        """The first of the words that are nearest the root."""
        cdef Py_ssize_t place, depth, least = heads.shape[0] + 1, before = uncut.main
        for place in range(uncut.count):
            if is_in_tree[uncut.row + place]:
                depth = _depth(heads, uncut.row + place)
                if depth < least:
                    uncut.main, least = place, depth
        self.main_of[uncut.token] = uncut.row + uncut.main
        if uncut.main != before or uncut.mark[ARCS] is None:
            for attribute, item in TAGS.items():
                if uncut.mark[item] is not None:
                    self.show_main(uncut, attribute)
        return 0

    cdef int show_main(self, Uncut uncut, attribute) except -1:
        """Give the token its new main word's value, unless it has one of its own."""
        token, stored = uncut.doc[uncut.token - uncut.doc_start], uncut.mark[TAGS[attribute]]
        if self.vocab.strings[marks.read_value(token, attribute)] == stored[0]:
            own, stored = self.stored_tags(attribute, stored[1:], uncut.main)
            marks.write_value(token, attribute, own)
            uncut.keep(TAGS[attribute], stored)
        return 0

    def keep_confidence(self, table):
        if not self.found:
            return table
        cdef const float[:, ::1] rows = table
        cdef Uncut uncut
        cdef Py_ssize_t row, token, column
        for uncut in self.found:
            own = range(uncut.row, uncut.row + uncut.count)
            uncut.keep(CONFIDENCE, tuple([rows[row, column] for row in own for column in range(2)]))
        result = np.zeros((self.main_of.shape[0], rows.shape[1]), dtype=np.float32)
        cdef float[:, ::1] tokens = result
        for token in range(tokens.shape[0]):
            self.copy_confidence(token, &rows[self.main_of[token], 0], &tokens[token, 0], rows.shape[1])
        return result

    cdef int copy_confidence(
        self, Py_ssize_t token, const float *row, float *out, Py_ssize_t width
    ) except -1:
        """A candidate becomes its token, which is listed once and is never the token itself."""
        cdef Py_ssize_t k, earlier, step, kept = 0, count = width // 2 - 1
        cdef bint is_new
        out[0], out[1] = row[0], row[1]
        for k in range(count):
            step = self.token_of[self.main_of[token] + <Py_ssize_t>row[2 + k]] - token
            is_new = step != 0 or row[2 + k] == 0
            for earlier in range(kept):
                is_new &= out[2 + earlier] != step
            if is_new:
                out[2 + kept], out[2 + count + kept] = step, row[2 + count + k]
                kept += 1
        return 0


cdef Py_ssize_t _depth(const int64_t[::1] heads, Py_ssize_t row) except -1:
    cdef Py_ssize_t depth = 0
    while heads[row] != row and depth < heads.shape[0]:
        row, depth = heads[row], depth + 1
    return depth


cdef Py_ssize_t _top(const int64_t[::1] heads, Py_ssize_t row, Py_ssize_t avoided) except -2:
    """The root above a row, or -1 if the way there leads through `avoided`."""
    for _ in range(heads.shape[0]):
        if row == avoided:
            return -1
        if heads[row] == row:
            break
        row = heads[row]
    return row
