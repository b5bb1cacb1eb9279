# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""The log-linear model that rates the lemmas offered for a word, and a step of its training.

A weight belongs to a pair: something about the word (its tag, a feature, an ending) and something
about the offer (its rule, the lemma's ending, what the word list says). It is stored under a hash
of the two, so saved weights depend on every detail of `_keys`.
"""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.math cimport INFINITY, exp, fabs
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from ..letters cimport is_small
from ..table cimport Slot, clear, expect, find, insert, mix

import numpy as np

from .known_words import STANDINGS

cdef enum:
    MOST_FEATURES = 12
    MOST_KEYS = 128
    NAMED_ENDING = 4  # the longest that a named weight has

cdef enum Seed:  # They keep equal texts in different roles apart.
    CONTEXT = 1
    EVIDENCE, RULE, WORD, FEATURE, OPENING, LEMMA, SIZE, CASING, REMOVED, JOINT, REST

cdef double _SMALLEST_STEP = 0.01  # A smaller gradient makes no new weights.
cdef double _HOPELESS = 12.0  # Training drops a wrong offer that is rated this far below the best.


cdef inline uint64_t _stored(double weight) noexcept:
    cdef uint64_t bits
    memcpy(&bits, &weight, 8)
    return ~bits  # A table cannot hold 0.


cdef inline double _weight(uint64_t stored) noexcept:
    cdef uint64_t bits = ~stored if stored else 0
    cdef double weight
    memcpy(&weight, &bits, 8)
    return weight


cdef struct Word:
    uint64_t[3] general  # nothing; its tag; its tag and casing
    uint64_t[LONGEST_ENDING] endings
    uint64_t[MOST_FEATURES] features
    uint64_t[2] openings
    uint64_t bundle, whole  # all its features together; its spelling, if it is ambiguous
    int ending_count, feature_count


cdef inline uint64_t _key(uint64_t seed, str text, Py_ssize_t start, Py_ssize_t end) noexcept:
    cdef uint64_t key = mix(0, seed)
    cdef Py_ssize_t index
    for index in range(max(start, 0), min(end, len(text))):
        key = mix(key, <Py_UCS4>text[index])
    return key


cdef inline uint64_t _text_key(uint64_t seed, str text) noexcept:
    return _key(seed, text, 0, len(text))


cdef inline uint64_t _number_key(uint64_t seed, Py_ssize_t number) noexcept:
    return mix(mix(0, seed), number)


cdef str _casing(str word):
    return "a" if word.islower() else "A" if word.isupper() else "Aa" if word.istitle() else ""


# By Kind and standing: two keys, without and with the lemma's level in a text.
cdef uint64_t[6][8][2] _EVIDENCE
for _kind, _name in enumerate(["same", "recased", "irregular", "taken", "unused", "new"]):
    for _number, _standing in enumerate(STANDINGS):
        _EVIDENCE[_kind][_number][0] = _text_key(EVIDENCE, _name + _standing.rstrip("+"))
        _EVIDENCE[_kind][_number][1] = _text_key(EVIDENCE, f"{_name} {_standing}")
cdef uint64_t _ENDING = _text_key(CONTEXT, "-")


def named_key(str context not None, str name not None):
    cdef uint64_t key = _text_key(CONTEXT, context)
    if context.startswith("-"):
        key = _text_key(_ENDING, context[1:])
    return mix(key, _number_key(RULE, int(name)) if name.isdigit() else _text_key(EVIDENCE, name))


@cython.final
cdef class Offered:
    """See ratings.pyi."""

    def __init__(self, str word not None, str upos not None, list lemmas not None):
        self.word, self.lower, self.upos, self.lemmas = word, word.lower(), upos, lemmas
        self.offers = <Offer *>PyMem_Calloc(len(lemmas) + 1, sizeof(Offer))
        if self.offers == NULL:
            raise MemoryError

    def __dealloc__(self):
        PyMem_Free(self.offers)

    cdef int spell(self) except -1:
        """Fill in the keys that follow from each lemma's letters."""
        cdef str word = self.lower, lemma, cased
        cdef Py_ssize_t index, size, kept, end = len(word)
        cdef uint64_t added
        cdef bint keeps_initial
        cdef Offer *offer
        for index in range(len(self.lemmas)):
            offer, cased = &self.offers[index], self.lemmas[index]
            lemma = cased if is_small(cased) else cased.lower()
            offer.whole = _text_key(LEMMA, cased)
            offer.size = _number_key(SIZE, min(len(lemma), 10))
            keeps_initial = len(self.word) and <Py_UCS4>cased[0] == <Py_UCS4>self.word[0]
            offer.casing = _number_key(CASING, (lemma != cased) + 2 * keeps_initial)
            for size in range(LONGEST_ENDING):
                offer.endings[size] = _key(LEMMA, lemma, len(lemma) - size - 1, len(lemma))
            kept = 0
            while kept < min(end, len(lemma)) and word[kept] == lemma[kept]:
                kept += 1
            added = _key(JOINT, lemma, kept, len(lemma))
            offer.removed = _key(REMOVED, word, kept, end)
            offer.removed_size = _number_key(REMOVED, min(end - kept, 10))
            offer.joints[0] = _key(added, word, kept, kept + 1)
            offer.joints[1] = _key(added, word, kept, kept + 3)
            offer.joints[2] = _key(added + 1, word, kept - 1, kept + 2)
            offer.joints[3] = _key(added + 2, word, kept - 2, kept + 1)
        return 0


cdef int _read(Word *word, Offered found, str feats) except -1:
    cdef str lower = found.lower
    cdef Py_ssize_t index, start = 0
    cdef Py_UCS4 letter
    cdef uint64_t tag = mix(_text_key(CONTEXT, found.upos), ord(":"))
    word.general[0], word.general[1] = _text_key(CONTEXT, ":"), tag
    word.general[2] = tag  # It becomes the key of "UPOS:casing".
    for letter in _casing(found.word):
        word.general[2] = mix(word.general[2], letter)
    word.ending_count = max(min(len(lower) - 1, <Py_ssize_t>LONGEST_ENDING), 0)
    for index in range(word.ending_count):
        word.endings[index] = _key(_ENDING, lower, len(lower) - index - 1, len(lower))
    for index in range(2):
        word.openings[index] = _key(tag + OPENING, lower, 0, index + 2)
    word.whole = _text_key(tag + WORD, lower) if found.is_ambiguous else 0
    word.bundle, word.feature_count = _text_key(tag + FEATURE, feats), 0
    for index in range(len(feats) + 1 if feats else 0):
        if (index == len(feats) or feats[index] == "|") and word.feature_count < MOST_FEATURES:
            word.features[word.feature_count] = _key(tag, feats, start, index)
            word.feature_count, start = word.feature_count + 1, index + 1
    return 0


cdef inline int _pair(uint64_t *keys, int count, uint64_t context, uint64_t trait) noexcept:
    keys[count] = mix(context, trait)
    return count + 1


cdef int _keys(uint64_t *keys, const Word *word, const Offer *offer, bint is_named) noexcept:
    """Write the keys of an offer's weights, and return how many there are."""
    cdef uint64_t rule = _number_key(RULE, offer.place), tag = word.general[1]
    cdef uint64_t *evidence = _EVIDENCE[offer.kind][offer.standing]
    cdef uint64_t change = _EVIDENCE[<int>NEW if offer.kind > RECASED else <int>SAME][0][0]
    cdef int i, count = 0
    for i in range(3):
        count = _pair(keys, count, word.general[i], rule)
        count = _pair(keys, count, word.general[i], evidence[0])
        count = _pair(keys, count, word.general[i], evidence[1])
    for i in range(min(word.ending_count, <int>NAMED_ENDING)):
        count = _pair(keys, count, word.endings[i], rule)
    if is_named:
        return count
    for i in range(word.ending_count):
        count = _pair(keys, count, word.endings[i] + tag, rule)
    for i in range(2):
        count = _pair(keys, count, word.openings[i], rule)
        count = _pair(keys, count, word.general[i], _number_key(change + REST, offer.rest))
        count = _pair(keys, count, word.general[i], offer.removed)
        count = _pair(keys, count, word.bundle, offer.endings[i])
    for i in range(LONGEST_ENDING):
        count = _pair(keys, count, tag, offer.endings[i])
    for i in range(JOINTS):
        count = _pair(keys, count, tag, offer.joints[i])
    count = _pair(keys, count, tag + evidence[0], offer.size)
    count = _pair(keys, count, tag + rule, offer.removed_size)
    count = _pair(keys, count, word.bundle, offer.removed_size)
    count = _pair(keys, count, word.general[2], offer.casing)
    count = _pair(keys, count, word.bundle, rule)
    count = _pair(keys, count, word.bundle, change)
    count = _pair(keys, count, word.bundle, offer.removed)
    for i in range(word.feature_count):
        count = _pair(keys, count, word.features[i], rule)
        count = _pair(keys, count, word.features[i], change)
        count = _pair(keys, count, word.features[i], offer.endings[0])
        count = _pair(keys, count, word.features[i], offer.joints[0])
    if word.whole:
        count = _pair(keys, count, word.whole, offer.whole)
        count = _pair(keys, count, word.whole + word.bundle, offer.whole)
        for i in range(word.feature_count):
            count = _pair(keys, count, word.whole + word.features[i], offer.whole)
    return count


@cython.final
cdef class Ratings:
    """See ratings.pyi."""

    def __init__(self, keys=(), weights=(), bint is_named=False):
        cdef const uint64_t[:] all_keys = np.asarray(keys, np.uint64)
        cdef const double[:] all_weights = np.asarray(weights, np.float64)
        cdef Py_ssize_t index
        if all_keys.shape[0] != all_weights.shape[0]:
            raise ValueError("there must be one weight for each key")
        self.is_named, self.random = is_named, 1
        self.mask = <uint64_t>-1 if is_named else <uint64_t>0xFFFFFFFFULL
        for index in range(all_keys.shape[0]):
            self._store(all_keys[index] & self.mask, all_weights[index])

    def __dealloc__(self):
        clear(&self.table)

    def arrays(self):
        slots = np.empty((0, 2), np.uint64)
        if self.table.size:
            data = (<char *>self.table.slots)[: self.table.size * sizeof(Slot)]
            slots = np.frombuffer(data, np.uint64).reshape(-1, 2)
        slots = slots[slots[:, 1] > 0]
        return slots[:, 0], (~slots[:, 1]).view(np.float64)

    cdef int _store(self, uint64_t key, double weight) except -1:
        self.present[key >> 6 & 8191] |= <uint64_t>1 << (key & 63)
        return insert(&self.table, key, _stored(weight))

    cdef double rate(self, Offered found, str feats) except? 0:
        """Fill in the ratings, and return the best."""
        cdef Word word
        cdef uint64_t[MOST_KEYS] keys
        cdef Py_ssize_t index, i, count
        cdef double total, best = -INFINITY
        _read(&word, found, feats)
        for index in range(len(found.lemmas)):
            total, count = 0, 0
            for i in range(_keys(keys, &word, &found.offers[index], self.is_named)):
                keys[count] = keys[i]
                count += self.present[keys[i] >> 6 & 8191] >> (keys[i] & 63) & 1
            for i in range(count):
                expect(&self.table, keys[i])
            for i in range(count):
                total += _weight(find(&self.table, keys[i] & self.mask))
            found.offers[index].rating, best = total, max(best, total)
        return best

    def learn(
        self, Offered found not None, str feats not None, str lemma not None, double step_size,
        double dropout, bint grows=True,
    ):
        cdef Word word
        cdef uint64_t[MOST_KEYS] keys
        cdef uint64_t key, stored, dropped = <uint64_t>(dropout * 0xFFFFFFFFULL)
        cdef Py_ssize_t index, i, count = len(found.lemmas), kept = 0
        cdef double best = -INFINITY, best_right = -INFINITY, every = 0, right = 0, gradient
        cdef Offer *offer
        self.random = mix(self.random, 1)
        _read(&word, found, feats)
        for index in range(count):
            offer = &found.offers[index]
            offer.rating = 0
            for i in range(_keys(keys, &word, offer, False)):
                if mix(keys[i], self.random) >> 32 >= dropped:
                    offer.rating += _weight(find(&self.table, keys[i] & self.mask)) / (1 - dropout)
            best = max(best, offer.rating)
            if found.lemmas[index] == lemma:
                best_right = max(best_right, offer.rating)
        if best_right == -INFINITY:
            return
        for index in range(count):
            every += exp(found.offers[index].rating - best)
            if found.lemmas[index] == lemma:
                right += exp(found.offers[index].rating - best_right)
        for index in range(count):
            offer = &found.offers[index]
            gradient = exp(offer.rating - best) / every
            if found.lemmas[index] == lemma:
                gradient -= exp(offer.rating - best_right) / right
            elif offer.rating < best_right - _HOPELESS and not found.is_ambiguous:
                continue
            for i in range(_keys(keys, &word, offer, False) if fabs(gradient) > 1e-3 else 0):
                if mix(keys[i], self.random) >> 32 < dropped:
                    continue
                key = keys[i] & self.mask
                stored = find(&self.table, key)
                if stored or grows and fabs(gradient) > _SMALLEST_STEP:
                    self._store(key, _weight(stored) - step_size * gradient)
            found.offers[kept], found.lemmas[kept] = offer[0], found.lemmas[index]
            kept += 1
        del found.lemmas[kept:]
