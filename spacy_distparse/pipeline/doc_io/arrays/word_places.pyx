# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
"""From arrays over tokens to arrays over words and back, each in one pass.

For a short text, NumPy would take longer over these than the network takes to parse it.
"""

from libc.math cimport NAN
from libc.stdint cimport int8_t, int64_t, uint64_t

import numpy as np
from spacy.parts_of_speech import SPACE
from spacy.strings import get_string_id

DEP_LABEL = get_string_id("dep")  # for an arc that only holds a tree together

cdef uint64_t _DEP = DEP_LABEL, _SPACE = SPACE


cdef int _check_offsets(const int64_t[::1] offsets, Py_ssize_t size) except -1:
    cdef Py_ssize_t doc, last = offsets.shape[0] - 1
    cdef bint fits = last >= 0 and offsets[0] == 0 and offsets[last] == size
    for doc in range(last):
        fits &= offsets[doc] <= offsets[doc + 1]
    if not fits:
        raise ValueError("The offsets do not fit the tokens.")
    return 0


cdef int _check_places(const int64_t[::1] places, Py_ssize_t size) except -1:
    cdef Py_ssize_t index
    for index in range(places.shape[0]):
        if not 0 <= places[index] < size:
            raise IndexError(f"The place {places[index]} lies outside the {size} that there are.")
    return 0


def doc_offsets(docs):
    """See word_places.pyi."""
    result = np.empty(len(docs) + 1, dtype=np.int64)
    cdef int64_t[::1] offsets = result
    cdef Py_ssize_t number
    offsets[0] = 0
    for number in range(offsets.shape[0] - 1):
        offsets[number + 1] = offsets[number] + len(docs[number])
    return result


def has_either(const uint64_t[:] values, uint64_t one, uint64_t other):
    cdef Py_ssize_t index
    for index in range(values.shape[0]):
        if values[index] == one or values[index] == other:
            return True
    return False


def find_words(const uint64_t[:, ::1] columns, const int64_t[::1] offsets, is_blank_line):
    """See word_places.pyi."""
    cdef Py_ssize_t size = columns.shape[1], count = 0, word = 0, doc, token
    _check_offsets(offsets, size)
    if columns.shape[0] < 4:
        raise ValueError("A column is missing.")
    for token in range(size):
        count += not columns[1, token]
    places, flags = np.empty(count, dtype=np.int64), np.empty((3, count), dtype=np.int8)
    cdef int64_t[::1] tokens = places
    cdef int8_t[:, ::1] found = flags
    cdef bint opens_sentence, opens_paragraph
    for doc in range(offsets.shape[0] - 1):
        # Whatever marks a token between two words counts for the second.
        opens_sentence = opens_paragraph = True
        for token in range(offsets[doc], offsets[doc + 1]):
            if columns[1, token]:
                opens_sentence |= <int64_t>columns[3, token] > 0
                opens_paragraph = opens_paragraph or is_blank_line(columns[0, token])
                continue
            tokens[word] = token
            found[0, word] = 1 if opens_sentence else <int8_t>columns[3, token]
            found[1, word] = opens_paragraph
            found[2, word] = (
                columns[2, token] != 0 or token + 1 == offsets[doc + 1] or columns[1, token + 1] != 0
            )
            opens_sentence = opens_paragraph = False
            word += 1
    bools = flags.view(np.bool_)
    return places, flags[0], bools[1], bools[2]


def tree_columns(
    const int64_t[::1] heads,
    const uint64_t[:] labels,
    const uint64_t[:] upos,
    const int64_t[::1] tokens,
    const int64_t[::1] offsets,
    const int64_t[::1] marks,
):
    """See word_places.pyi."""
    cdef Py_ssize_t size = marks.shape[0], words = tokens.shape[0], word = 0, doc, token, before
    cdef bint has_after, opens
    _check_offsets(offsets, size)
    _check_places(heads, words)
    if not words == heads.shape[0] == labels.shape[0] or (upos is not None and upos.shape[0] != words):
        raise ValueError("The words' arrays differ in length.")
    result = np.empty((3, size), dtype=np.uint64)
    cdef uint64_t[:, ::1] table = result
    for doc in range(offsets.shape[0] - 1):
        before, opens = -1, True
        for token in range(offsets[doc], offsets[doc + 1]):
            if word < words and tokens[word] == token:
                table[0, token], table[1, token] = tokens[heads[word]] - token, labels[word]
                table[2, token] = 0 if upos is None else upos[word]
                before, opens = token, False
                word += 1
                continue
            opens |= marks[token] > 0
            has_after = word < words and tokens[word] < offsets[doc + 1]
            table[1, token], table[2, token] = _DEP if has_after or before >= 0 else 0, _SPACE
            if has_after and opens:
                table[0, token] = tokens[word] - token
            else:
                table[0, token] = before - token if before >= 0 else 0
    return result


def confidence_table(
    Py_ssize_t size,
    const int64_t[::1] tokens,
    const float[:] head,
    const float[:] arc,
    const int64_t[:, :] candidates,
    const float[:, :] shares,
):
    """See word_places.pyi."""
    cdef Py_ssize_t words = tokens.shape[0], count = candidates.shape[1], word, token, k
    _check_places(tokens, size)
    if not words == head.shape[0] == arc.shape[0] == candidates.shape[0] == shares.shape[0]:
        raise ValueError("The words' arrays differ in length.")
    if shares.shape[1] != count:
        raise ValueError("There must be one share for each candidate.")
    result = np.zeros((size, 2 + 2 * count), dtype=np.float32)
    cdef float[:, ::1] table = result
    for token in range(size):
        table[token, 0] = table[token, 1] = NAN
    for word in range(words):
        token = tokens[word]
        table[token, 0], table[token, 1] = head[word], arc[word]
        for k in range(count):
            if not 0 <= candidates[word, k] < words:
                raise IndexError(f"A candidate head of word {word} is no word.")
            table[token, 2 + k] = tokens[candidates[word, k]] - token
            table[token, 2 + count + k] = shares[word, k]
    return result
