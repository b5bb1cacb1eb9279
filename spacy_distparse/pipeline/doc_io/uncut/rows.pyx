# cython: language_level=3, wraparound=False, initializedcheck=False
"""From the columns of tokens to those of syntactic words, and back. `marks.py` has the rules."""

cimport cython
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_New, PyTuple_SET_ITEM
from libc.math cimport isnan
from libc.stdint cimport int64_t, uint8_t, uint64_t

from ....words.table cimport mix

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
@cython.no_gc
@cython.freelist(256)
cdef class Uncut:
    """One token. `token`, `doc_start` and `doc_end` count the tokens of all the Docs."""

    cdef object key, mark
    cdef Py_ssize_t number, token, doc_start, doc_end
    cdef Py_ssize_t row, count, main  # its first row, its words, and the main one among them

    cdef uint64_t shape(self) noexcept:
        """The start of a hash by which like tokens share their work."""
        return mix(mix(1, self.count), self.main)

    cdef int keep(self, docs, Py_ssize_t item, value) except -1:
        cdef Py_ssize_t index, size = len(self.mark)
        mark = PyTuple_New(size)  # Marks are shared between Docs, so none is changed in place.
        for index in range(size):
            each = value if index == item else self.mark[index]
            Py_INCREF(each)
            PyTuple_SET_ITEM(mark, index, each)
        self.mark = docs[self.number].user_data[self.key] = mark
        return 0


cdef inline str _kind(key):
    """The name in a key that has the form of a span extension's, else None."""
    if type(key) is tuple and len(<tuple>key) == 4 and type((<tuple>key)[1]) is str:
        return (<tuple>key)[1]
    return None


@cython.final
cdef class WordRows:
    """See rows.pyi."""

    cdef object docs, vocab, arrays
    cdef readonly Py_ssize_t hidden
    cdef readonly bint has_cut
    cdef list found
    cdef Py_ssize_t size  # tokens
    cdef const uint64_t[:, ::1] columns  # the tokens' IDX, ORTH, POS and DEP
    cdef int64_t[::1] token_of, first_of, main_of

    def __init__(self, docs):
        cdef Py_ssize_t number, start = 0, end = 0
        self.docs, self.found = docs, []
        for number, doc in enumerate(docs):
            start, end = end, end + len(doc)
            self.find_marks(doc, number, start, end)
        self.size = end
        if self.found:
            self.lay_out()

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

    cdef int find_marks(self, doc, Py_ssize_t number, Py_ssize_t start, Py_ssize_t end) except -1:
        cdef Uncut uncut
        cdef str kind
        cdef Py_ssize_t known = len(self.found)
        for key, mark in doc.user_data.items():
            kind = _kind(key)
            if kind is None:
                continue
            if kind.startswith(KIND):
                if self.vocab is None:
                    self.columns = read_columns(self.docs, [IDX, ORTH, POS, DEP])
                    self.vocab = doc.vocab
                uncut = Uncut.__new__(Uncut)
                uncut.key, uncut.mark = key, mark
                uncut.number, uncut.doc_start, uncut.doc_end = number, start, end
                self.add(uncut, (<tuple>key)[2])
            elif kind == CUT_KIND and len(mark) == 2:
                self.has_cut = True
            elif kind == CUT_KIND:
                del self.found[known:]
                marks.upgrade_marks(doc)
                return self.find_marks(doc, number, start, end)
        return 0

    cdef int add(self, Uncut uncut, int64_t offset) except -1:
        """Unless its token is gone."""
        cdef Py_ssize_t token = self.token_at(uncut.doc_start, uncut.doc_end, offset)
        if token < 0 or <int64_t>self.columns[0, token] != offset:
            return 0
        if self.columns[1, token] != <uint64_t>uncut.mark[SURFACE]:
            return 0
        forms, arcs = uncut.mark[FORMS], uncut.mark[ARCS]
        uncut.token, uncut.count = token, len(forms)
        if arcs is not None:
            while arcs[uncut.main] is not None:
                uncut.main += 1
        elif self.columns[2, token] or self.columns[3, token]:
            uncut.main = marks.likely_main(forms, self.columns[2, token], self.columns[3, token])
        if uncut.main >= uncut.count:
            raise ValueError(f"The Doc's user_data is damaged at {uncut.key}.")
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

    @cython.boundscheck(False)
    cdef int lay_out(self) except -1:
        cdef Uncut uncut
        cdef Py_ssize_t token, row, size = self.size
        cdef int64_t[::1] firsts, mains, tokens
        for uncut in self.found:
            self.hidden += uncut.count - 1
        lengths = size + self.hidden, size + 1, size
        self.arrays = [np.zeros(length, dtype=np.int64) for length in lengths]
        tokens, firsts, mains = self.arrays
        for uncut in self.found:
            firsts[uncut.token + 1], mains[uncut.token] = uncut.count - 1, uncut.main
        for token in range(size):
            firsts[token + 1] += firsts[token] + 1
            mains[token] += firsts[token]
            for row in range(firsts[token], firsts[token + 1]):
                tokens[row] = token
        if firsts[size] != tokens.shape[0]:
            raise ValueError("The Doc's user_data gives one token two sets of words.")
        for uncut in self.found:
            uncut.row = firsts[uncut.token]
        self.token_of, self.first_of, self.main_of = tokens, firsts, mains
        return 0

    cdef object array(self, Py_ssize_t index):
        if self.arrays is None:
            self.lay_out()
        return self.arrays[index]

    @property
    def has_uncut(self):
        return len(self.found) > 0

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
        return self.size + self.hidden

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
            # Other components may have run between a parser's `predict` and this.
            uncut.mark = self.docs[uncut.number].user_data.get(uncut.key, uncut.mark)
            self.choose_main(uncut, heads, is_in_tree)

        result = np.empty(self.size, dtype=np.uint64)
        cdef uint64_t[::1] steps = result
        cdef dict dependents = {}
        for token in range(steps.shape[0]):
            head = heads[self.main_of[token]]
            steps[token] = self.token_of[head] - token
            if head != self.main_of[self.token_of[head]]:
                dependents.setdefault(head, []).append(self.shift(self.token_of[head], token))
        dependents = {word: tuple(shifts) for word, shifts in dependents.items()}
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
                token, below = self.token_of[heads[row]], dependents.get(row, ())
                if token != uncut.token and heads[row] == heads[uncut.row + uncut.main]:
                    arcs.append((label, None, 0, below))
                else:
                    head = heads[row] - self.first_of[token]
                    arcs.append((label, self.shift(uncut.token, token), head, below))
            uncut.keep(self.docs, ARCS, tuple(arcs))
            if uncut.mark[CONFIDENCE] is not None:
                uncut.keep(self.docs, CONFIDENCE, None)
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
