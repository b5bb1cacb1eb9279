# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3 -g0
"""Reading and writing spaCy's tokens in place.

`Doc.to_array` and `from_array` take as long for a pipeline's columns as the network's readout.
`token_columns` checks the structs against the spaCy that runs before it lets anything else use them.
"""

from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint32_t, uint64_t

from .spacy_structs cimport DocObject, Token

import numpy as np
from spacy import attrs
from spacy.tokens import Doc


cdef enum Field:
    MORPH, POS, TAG, LEMMA, HEAD, DEP, SENT_START, ENT_IOB, ENT_TYPE
    SPACY, IDX, ORTH, PREFIX, LENGTH, IS_SPACE
    FIELDS

_NAMES = "MORPH POS TAG LEMMA HEAD DEP SENT_START ENT_IOB ENT_TYPE SPACY IDX ORTH PREFIX LENGTH IS_SPACE"
ATTRIBUTES = [int(attrs.IDS[name]) for name in _NAMES.split()]
"""Those before SPACY can be written. Those from ORTH on are the lexeme's."""

cdef dict _FIELDS = {attribute: field for field, attribute in enumerate(ATTRIBUTES)}
cdef int _SPACE_BIT = attrs.IDS["IS_SPACE"]
cdef type _DOC = Doc


def finds_fields(doc):
    """Whether the fields on both sides of the Doc's tokens are where they are declared."""
    cdef DocObject *found = <DocObject *><PyObject *>doc
    return (
        Doc.__basicsize__ >= sizeof(DocObject)
        and found.user_data == <PyObject *>doc.user_data
        and found.spans == <PyObject *>doc.spans
        and found.user_hooks == <PyObject *>doc.user_hooks
        and found.length == len(doc)
    )


cdef inline DocObject *_struct(doc) except NULL:
    if not isinstance(doc, _DOC):
        raise TypeError(f"Expected a Doc, not {type(doc).__name__}.")
    return <DocObject *><PyObject *>doc


cdef Py_ssize_t _count(docs) except -1:
    cdef Py_ssize_t count = 0
    for doc in docs:
        count += _struct(doc).length
    return count


cdef int _fields(list attributes, int *fields, int limit) except -1:
    if len(attributes) > FIELDS:
        raise ValueError("An attribute is named twice.")
    for index, attribute in enumerate(attributes):
        fields[index] = _FIELDS[attribute]
        if fields[index] >= limit:
            raise ValueError(f"The attribute {attribute} cannot be written.")
    return len(attributes)


cdef inline void _read(const Token *tokens, int count, int field, uint64_t *out) noexcept:
    cdef int i
    # A loop for each field, as compilers leave a choice among so many inside the loop.
    if field == MORPH:
        for i in range(count): out[i] = tokens[i].morph
    elif field == POS:
        for i in range(count): out[i] = tokens[i].pos
    elif field == TAG:
        for i in range(count): out[i] = tokens[i].tag
    elif field == LEMMA:
        for i in range(count): out[i] = tokens[i].lemma
    elif field == HEAD:
        for i in range(count): out[i] = tokens[i].head
    elif field == DEP:
        for i in range(count): out[i] = tokens[i].dep
    elif field == SENT_START:
        for i in range(count): out[i] = tokens[i].sent_start
    elif field == ENT_IOB:
        for i in range(count): out[i] = tokens[i].ent_iob
    elif field == ENT_TYPE:
        for i in range(count): out[i] = tokens[i].ent_type
    elif field == SPACY:
        for i in range(count): out[i] = tokens[i].spacy
    elif field == IDX:
        for i in range(count): out[i] = tokens[i].idx
    elif field == ORTH:
        for i in range(count): out[i] = tokens[i].lex.orth
    elif field == PREFIX:
        for i in range(count): out[i] = tokens[i].lex.prefix
    elif field == LENGTH:
        for i in range(count): out[i] = tokens[i].lex.length
    else:
        for i in range(count): out[i] = tokens[i].lex.flags >> _SPACE_BIT & 1


cdef inline void _write(Token *tokens, int count, int field, const uint64_t *values) noexcept:
    cdef int i
    if field == MORPH:
        for i in range(count): tokens[i].morph = values[i]
    elif field == POS:
        for i in range(count): tokens[i].pos = <int>values[i]
    elif field == TAG:
        for i in range(count): tokens[i].tag = values[i]
    elif field == LEMMA:
        for i in range(count): tokens[i].lemma = values[i]
    elif field == HEAD:
        for i in range(count): tokens[i].head = <int>values[i]
    elif field == DEP:
        for i in range(count): tokens[i].dep = values[i]
    elif field == SENT_START:
        for i in range(count): tokens[i].sent_start = <int>values[i]
    elif field == ENT_IOB:
        for i in range(count): tokens[i].ent_iob = <int>values[i]
    else:
        for i in range(count): tokens[i].ent_type = values[i]


cdef void _link(Token *tokens, int count) noexcept:
    """What spaCy derives from the heads: children, the edges of subtrees, and sentence starts."""
    cdef int i, node
    for i in range(count):
        tokens[i].l_kids = tokens[i].r_kids = 0
        tokens[i].l_edge = tokens[i].r_edge = i
        tokens[i].sent_start = -1
    # Each walk up the tree stops at a token that an earlier walk has reached.
    for i in range(count):
        node = i + tokens[i].head
        tokens[node].l_kids += node > i
        tokens[node].r_kids += node < i
        while tokens[node].l_edge > <uint32_t>i:
            tokens[node].l_edge = i
            node += tokens[node].head
    for i in range(count - 1, -1, -1):
        node = i + tokens[i].head
        while tokens[node].r_edge < <uint32_t>i:
            tokens[node].r_edge = i
            node += tokens[node].head
    for i in range(count):
        if tokens[i].head == 0 and tokens[i].dep:
            tokens[tokens[i].l_edge].sent_start = 1


def read(docs, list attributes):
    """See `token_columns.read_columns`."""
    cdef int fields[<int>FIELDS]
    cdef int column, columns = _fields(attributes, fields, FIELDS)
    docs = tuple(docs)
    result = np.empty((columns, _count(docs)), dtype=np.uint64)
    cdef uint64_t[:, ::1] table = result
    cdef Py_ssize_t first = 0
    cdef DocObject *found
    for doc in docs:
        found = _struct(doc)
        for column in range(columns if found.length else 0):
            _read(found.tokens, found.length, fields[column], &table[column, first])
        first += found.length
    return result


def write(docs, list attributes, const uint64_t[:, ::1] table):
    """See `token_columns.write_columns`."""
    cdef int fields[<int>FIELDS]
    cdef int i, column, columns = _fields(attributes, fields, SPACY)
    cdef bint has_heads = False, has_labels
    cdef Py_ssize_t first = 0
    cdef DocObject *found
    docs = tuple(docs)
    if table.shape[0] != columns or table.shape[1] != _count(docs):
        raise ValueError("The table does not fit the Docs. Did their tokens change?")
    for doc in docs:
        found = _struct(doc)
        for column in range(columns if found.length else 0):
            if fields[column] == HEAD:
                has_heads = True
                for i in range(found.length):
                    if not -i <= <int64_t>table[column, first + i] < found.length - i:
                        raise ValueError(f"The head of token {i} lies outside its Doc.")
            _write(found.tokens, found.length, fields[column], &table[column, first])
        has_labels = False
        for i in range(found.length if has_heads else 0):
            has_labels |= found.tokens[i].dep != 0
        if has_labels:
            _link(found.tokens, found.length)
        first += found.length
