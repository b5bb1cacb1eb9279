from spacy_distparse.trees._weights cimport Arcs

cdef Py_ssize_t scratch_bytes(Py_ssize_t longest, bint penalised) noexcept nogil
cdef bint decode_one(const Arcs* arcs, int* heads, int* doubtful, char* scratch) noexcept nogil
