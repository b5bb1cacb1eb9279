# cython: language_level=3, boundscheck=False, wraparound=False
"""The per-token loop of export: a Doc's attribute table in, CoNLL-U sentences out."""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int32_t, int64_t, uint64_t

from unicodedata import is_normalized, normalize

from ...treebank.sentence import Multiword, Sentence

ATTRIBUTES = (
    "ORTH", "LEMMA", "POS", "TAG", "MORPH", "HEAD", "DEP", "SPACY", "SENT_START", "IDX", "LENGTH"
)

cdef enum:
    ORTH, LEMMA, POS, TAG, MORPH, HEAD, DEP, SPACY, SENT_START, IDX, LENGTH

cpdef enum FormFlag:
    BLANK = 1  # only whitespace
    SPACE_BEFORE = 2
    SPACE_AFTER = 4
    BLANK_LINE = 8
    MARK = 16  # starts with a character that NFC may join to the one before

cdef enum:
    ROOT = -1
    UNKNOWN = -2
    STEPS = 10000  # confidences are written to four decimals

cdef list _DECIMALS = [f"{step / 10000:.4f}" for step in range(STEPS + 1)]


cdef struct Word:
    Py_ssize_t token
    bint space_after
    bint starts_sentence
    bint starts_paragraph


@cython.final
cdef class _Export:
    cdef const uint64_t[:, ::1] table
    cdef const float[::1] head_confidence, arc_confidence
    cdef bint has_confidence
    cdef int64_t offset
    cdef object lemmas, upos, xpos, feats, labels
    cdef dict multiwords
    cdef list forms
    cdef Word* words
    cdef Py_ssize_t* word_of  # for each token, its place in `words`, or -1 for whitespace

    def __dealloc__(self):
        PyMem_Free(self.words)
        PyMem_Free(self.word_of)

    cdef find_words(self, form_of, bint one_sentence):
        cdef Py_ssize_t token, count = 0, size = self.table.shape[0]
        cdef bint new_sentence = True, new_paragraph = False
        cdef int flags
        cdef tuple entry
        self.words = <Word*>PyMem_Malloc((size + 1) * sizeof(Word))
        self.word_of = <Py_ssize_t*>PyMem_Malloc((size + 1) * sizeof(Py_ssize_t))
        if self.words == NULL or self.word_of == NULL:
            raise MemoryError
        self.forms = []
        for token in range(size):
            entry = form_of[self.table[token, ORTH]]
            flags = entry[1]
            if self.table[token, SENT_START] == 1 and not one_sentence:
                new_sentence = True
            if count and not self.words[count - 1].space_after:
                # A mark that would fuse with the word before is set apart, to keep the text NFC.
                if flags & (BLANK | SPACE_BEFORE) or (
                    flags & MARK and not is_normalized("NFC", self.forms[count - 1] + entry[0])
                ):
                    self.words[count - 1].space_after = True
            if flags & BLANK:
                self.word_of[token] = -1
                new_paragraph |= (flags & BLANK_LINE) != 0
                continue
            self.forms.append(entry[0])
            self.word_of[token] = count
            self.words[count] = Word(
                token,
                self.table[token, SPACY] or (flags & SPACE_AFTER) != 0,
                new_sentence,
                new_paragraph,
            )
            count += 1
            new_sentence = new_paragraph = False
        if count:
            self.words[count - 1].space_after = True

    cdef Py_ssize_t head_word(self, Py_ssize_t token) noexcept:
        """The nearest ancestor that is a word, ROOT or UNKNOWN."""
        cdef Py_ssize_t head, size = self.table.shape[0]
        if self.table[token, DEP] == 0:
            return UNKNOWN
        for _ in range(size):
            head = token + <int32_t>self.table[token, HEAD]
            if head == token or not 0 <= head < size:
                break
            if self.word_of[head] >= 0:
                return self.word_of[head]
            token = head
        return ROOT

    cdef tuple tree(self, Py_ssize_t start, Py_ssize_t end):
        """Heads and labels. Words that whitespace or a boundary left headless go under the root."""
        cdef Py_ssize_t i, head, token, root = -1
        cdef list heads = [], labels = []
        for i in range(start, end):
            token = self.words[i].token
            head = self.head_word(token)
            if head != UNKNOWN and self.table[token, HEAD] == 0:
                root = i
                break
            if root < 0 and head != UNKNOWN and not start <= head < end:
                root = i
        for i in range(start, end):
            token = self.words[i].token
            head = self.head_word(token)
            if head == UNKNOWN:
                heads.append(-1)
                labels.append("_")
            elif i == root:
                heads.append(0)
                labels.append("root")
            elif start <= head < end:
                heads.append(head - start + 1)
                labels.append(self.labels[self.table[token, DEP]])
            else:
                heads.append(root - start + 1)
                labels.append("dep")
        return heads, labels

    cdef str token_misc(self, Py_ssize_t first, Py_ssize_t last):
        """What MISC says about the written token that is made of these words."""
        cdef Py_ssize_t token = self.words[last].token
        if self.offset < 0:
            return "_" if self.words[last].space_after else "SpaceAfter=No"
        cdef int64_t start = self.offset + self.table[self.words[first].token, IDX]
        cdef int64_t end = self.offset + self.table[token, IDX] + self.table[token, LENGTH]
        if self.words[last].space_after:
            return f"TokenRange={start}:{end}"
        return f"SpaceAfter=No|TokenRange={start}:{end}"

    cdef str word_misc(self, Py_ssize_t token, str rest):
        if not self.has_confidence:
            return rest
        cdef float head = self.head_confidence[token], arc = self.arc_confidence[token]
        if not (0 <= head <= 1.00004 and 0 <= arc <= 1.00004):  # NaN marks a word without any
            return rest
        cdef str arc_text = _DECIMALS[<int>(arc * STEPS + 0.5)]
        cdef str head_text = _DECIMALS[<int>(head * STEPS + 0.5)]
        if rest == "_":
            return f"ArcConf={arc_text}|HeadConf={head_text}"
        return f"ArcConf={arc_text}|HeadConf={head_text}|{rest}"

    cdef tuple sentence(self, Py_ssize_t start, Py_ssize_t end):
        cdef list forms = self.forms[start:end]
        cdef list lemmas = [], upos = [], xpos = [], feats = [], misc = []
        cdef list tokens = [], text = [], ranges = []
        cdef Py_ssize_t i, token, last, range_end = start
        for i in range(start, end):
            token = self.words[i].token
            tokens.append(token)
            lemmas.append(self.lemmas[self.table[token, LEMMA]])
            upos.append(self.upos[self.table[token, POS]])
            xpos.append(self.xpos[self.table[token, TAG]])
            feats.append(self.feats[self.table[token, MORPH]])
            if i < range_end:
                misc.append(self.word_misc(token, "_"))
                continue
            last = i
            mark = self.multiwords.get(self.table[token, IDX]) if self.multiwords else None
            if mark is not None and self.fits(i, i + len(mark[2]), end, mark[0]):
                last = i + len(mark[2]) - 1
                range_end = last + 1
                surface = normalize("NFC", mark[1] or "".join(self.forms[i:range_end]))
                forms[i - start : range_end - start] = [normalize("NFC", w) for w in mark[2]]
                ranges.append(
                    Multiword(i - start + 1, last - start + 1, surface, self.token_misc(i, last))
                )
                text.append(surface)
                misc.append(self.word_misc(token, "_"))
            else:
                text.append(forms[i - start])
                misc.append(self.word_misc(token, self.token_misc(i, i)))
            if self.words[last].space_after and last + 1 < end:
                text.append(" ")
        heads, labels = self.tree(start, end)
        comments = ["# text = " + "".join(text)]
        if self.words[start].starts_paragraph and start:
            comments.insert(0, "# newpar")
        deps = ["_"] * (end - start)
        return (
            Sentence(
                forms, lemmas, upos, xpos, feats, heads, labels, deps, misc, comments, ranges, []
            ),
            tokens,
        )

    cdef bint fits(
        self, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t sentence_end, uint64_t end_char
    ) noexcept:
        """Whether these words are adjacent tokens of one sentence, and end at `end_char`.

        The mark of a multiword token outlives retokenising, so it may no longer fit.
        """
        if not first + 1 < stop <= sentence_end:
            return False
        cdef Py_ssize_t last = self.words[stop - 1].token
        return (
            last - self.words[first].token == stop - 1 - first
            and self.table[last, IDX] + self.table[last, LENGTH] == end_char
        )


def build_sentences(table, strings, multiwords, confidence, offset, one_sentence):
    """See token_table.pyi."""
    cdef _Export export = _Export()
    export.table = table
    if export.table.shape[1] != len(ATTRIBUTES):
        raise ValueError("The table needs one column for each of ATTRIBUTES.")
    form_of, export.lemmas, export.upos, export.xpos, export.feats, export.labels = strings
    export.multiwords = multiwords
    export.offset = -1 if offset is None else offset
    export.has_confidence = confidence is not None
    if export.has_confidence:
        export.head_confidence, export.arc_confidence = confidence
        if not len(table) == export.head_confidence.shape[0] == export.arc_confidence.shape[0]:
            raise ValueError("Confidences need one entry for each token.")
    export.find_words(form_of, one_sentence)
    cdef Py_ssize_t end, start = 0, count = len(export.forms)
    cdef list sentences = []
    for end in range(1, count + 1):
        if end == count or export.words[end].starts_sentence:
            sentences.append(export.sentence(start, end))
            start = end
    return sentences
