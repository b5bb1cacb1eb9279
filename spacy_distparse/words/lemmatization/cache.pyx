# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""The lemmas of running text: looked up for each word type, and chosen by context where need be.

A call into Python may let another thread empty the tables, so nothing in them is held across one
but by a reference.
"""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from ..table cimport Table, clear, find, insert, mix

import numpy as np

cdef enum:
    LONGEST_CACHED = 48
    KEY_BYTES = 64
    CHOICE_BYTES = 120
    LEMMA_BYTES = 100


cdef struct Option:
    double bias
    uint64_t id  # 0 until the lemma is known to stay in the strings, as those of a memory zone die
    Py_ssize_t place  # its class


cdef inline uint64_t _key(uint64_t word, uint64_t upos, uint64_t feats) noexcept:
    return mix(mix(mix(0, word), upos), feats)  # Tags have small IDs, and so do some words.


@cython.final
@cython.no_gc
cdef class _Choice:
    """The lemmas that a word type may have."""

    cdef tuple lemmas
    cdef Option *options
    cdef Py_ssize_t count
    cdef bint is_rated

    def __init__(self, tuple lemmas, tuple classes, tuple biases):
        cdef Py_ssize_t index
        self.lemmas, self.count, self.is_rated = lemmas, len(lemmas), len(classes) > 0
        self.options = <Option *>PyMem_Calloc(self.count, sizeof(Option))
        if self.options == NULL:
            raise MemoryError
        for index in range(len(classes)):
            self.options[index].place, self.options[index].bias = classes[index], biases[index]

    def __dealloc__(self):
        PyMem_Free(self.options)

    cdef Py_ssize_t best(self, const float[:, :] scores, Py_ssize_t row) except -1:
        cdef Py_ssize_t index, best = 0
        cdef double total, highest = 0
        for index in range(self.count):
            if self.options[index].place >= scores.shape[1]:
                raise ValueError("There must be a score for each class.")
            total = scores[row, self.options[index].place] + self.options[index].bias
            if index == 0 or total > highest:
                best, highest = index, total
        return best

    cdef uint64_t id_of(self, Py_ssize_t index, strings, bint strings_last) except? 0:
        cdef uint64_t found = self.options[index].id or strings.add(self.lemmas[index])
        if strings_last:
            self.options[index].id = found
        return found


@cython.final
cdef class LemmaCache:
    """See cache.pyi."""

    cdef readonly object strings
    cdef readonly size_t size
    cdef object look_up
    cdef Table settled  # the ID of a type's one lemma
    cdef Table open  # or else a pointer to one of `choices`
    cdef list choices
    cdef size_t limit

    def __init__(self, strings, look_up, limit):
        self.strings, self.look_up, self.limit, self.choices = strings, look_up, limit, []

    def __dealloc__(self):
        clear(&self.settled)
        clear(&self.open)

    def lemma_ids(
        self, const uint64_t[:] words, const uint64_t[:] upos, const uint64_t[:] feats, scores_at,
        unrated, bint strings_last,
    ):
        cdef Py_ssize_t place, row, count = words.shape[0]
        if upos.shape[0] != count or feats.shape[0] != count:
            raise ValueError("There must be one tag and one set of features for each word.")
        result, open_places = np.empty(count, dtype=np.uint64), np.empty(count, dtype=np.int64)
        cdef uint64_t[::1] lemmas = result
        cdef int64_t[::1] places = open_places
        cdef list undecided = []
        cdef _Choice choice
        cdef uint64_t key, pointer
        for place in range(count):
            lemmas[place] = find(&self.settled, _key(words[place], upos[place], feats[place]))
        for place in range(count):
            key = _key(words[place], upos[place], feats[place])
            lemmas[place] = lemmas[place] or find(&self.settled, key)
            if lemmas[place]:
                continue
            pointer = find(&self.open, key)
            if pointer:
                choice = <_Choice><PyObject *><size_t>pointer
            else:
                choice = self.new_type(
                    words[place], upos[place], feats[place], strings_last, &lemmas[place]
                )
            if choice is not None and choice.count == 1 and choice.is_rated:
                lemmas[place] = choice.id_of(0, self.strings, strings_last)
            elif choice is not None:
                places[len(undecided)] = place
                undecided.append(choice)
        if not undecided:
            return result
        table = np.asarray(scores_at(open_places[: len(undecided)]), dtype=np.float32)
        cdef const float[:, :] scores = table
        if scores.shape[0] != len(undecided):
            raise ValueError("There must be a row of scores for each place.")
        for row in range(len(undecided)):
            choice, place = undecided[row], places[row]
            if choice.is_rated:
                lemmas[place] = choice.id_of(choice.best(scores, row), self.strings, strings_last)
            else:
                text = unrated(choice.lemmas[0], table[row])
                lemmas[place] = self.strings.add(text) if text else words[place]
        return result

    cdef _Choice new_type(
        self, uint64_t word, uint64_t upos, uint64_t feats, bint strings_last, uint64_t *lemma
    ):
        """Look a word up, and keep the answer. Returns a choice, or sets `lemma`."""
        cdef str text = self.strings[word]
        cdef _Choice choice = None
        cdef uint64_t key = _key(word, upos, feats)
        found = self.look_up(text, self.strings[upos], self.strings[feats] if feats else "")
        if not isinstance(found, str):
            choice = _Choice(*found)
        elif found == text:
            lemma[0] = word
        elif strings_last:
            lemma[0] = self.strings.add(found)
        else:
            choice = _Choice((found,), (0,), (0.0,))
        if len(text) > LONGEST_CACHED:
            return choice
        if self.size > self.limit:
            clear(&self.settled)
            clear(&self.open)
            self.size, self.choices = 0, []
        self.size += KEY_BYTES
        if choice is None:
            insert(&self.settled, key, lemma[0])
        else:
            self.size += CHOICE_BYTES + choice.count * LEMMA_BYTES
            self.choices.append(choice)
            insert(&self.open, key, <size_t><PyObject *>choice)
        return choice
