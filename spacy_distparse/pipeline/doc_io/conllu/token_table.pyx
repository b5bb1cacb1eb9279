# cython: language_level=3, boundscheck=False, wraparound=False
"""The per-token loop of export: Docs' attribute tables in, words and sentences out."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from ..structs.spellings cimport Spelling, Spellings

from unicodedata import is_normalized, normalize

import numpy as np

from ....treebank.sentence import Multiword, Sentence

ATTRIBUTES = (
    "ORTH", "LEMMA", "POS", "TAG", "MORPH", "HEAD", "DEP", "SPACY", "SENT_START", "IDX", "LENGTH",
    "ENT_IOB", "ENT_TYPE",
)
WORD_FIELDS = (
    "token", "number", "head", "start", "end", "form", "lemma", "upos", "xpos", "feats", "deprel",
    "entity", "space_after", "starts_paragraph", "in_multiword",
)

cdef enum:
    ORTH, LEMMA, POS, TAG, MORPH, HEAD, DEP, SPACY, SENT_START, IDX, LENGTH, ENT_IOB, ENT_TYPE

cdef enum:
    NO_ENTITY, INSIDE, OUTSIDE, BEGIN

cpdef enum FormFlag:
    BLANK = 1  # only whitespace
    SPACE_BEFORE = 2
    SPACE_AFTER = 4
    BLANK_LINE = 8
    MARK = 16  # starts with a character that NFC may join to the one before
    INVISIBLE = 32  # only zero-width characters

cdef enum:
    ROOT = -1
    UNKNOWN = -2
    STEPS = 10000  # confidences are written to four decimals


cdef struct Word:  # in the order of WORD_FIELDS
    int32_t token, number, head, start, end, form, lemma, upos, xpos, feats, deprel
    int32_t entity, space_after, starts_paragraph, in_multiword


@cython.final
cdef class Layout:
    """See token_table.pyi."""

    cdef readonly list bounds, texts, multiwords
    cdef object array
    cdef Word* rows
    cdef Py_ssize_t count
    cdef Spellings forms, lemmas, upos, xpos, feats, labels
    cdef int32_t root_label, any_label, no_label, outside, no_entity
    # The Doc that is being added, and for each token its place in `rows`, or -1 for whitespace.
    cdef const uint64_t[:, ::1] table
    cdef int32_t[::1] word_of

    def __cinit__(self, spellings, Py_ssize_t tokens):
        self.forms, self.lemmas, self.upos, self.xpos, self.feats, self.labels = spellings
        self.root_label, self.any_label = self.labels.code_of("root"), self.labels.code_of("dep")
        self.no_label = self.labels.code_of("")
        self.outside, self.no_entity = self.xpos.code_of("O"), self.xpos.code_of("")
        self.array = np.empty((tokens + 1, len(WORD_FIELDS)), dtype=np.int32)
        cdef int32_t[:, ::1] view = self.array
        self.rows = <Word*>&view[0, 0]
        self.word_of = np.empty(tokens + 1, dtype=np.int32)
        self.bounds, self.texts, self.multiwords = [0], [], []

    @property
    def words(self):
        return self.array[: self.count]

    def add(self, const uint64_t[:, ::1] table not None, dict marks, bint one_sentence):
        if table.shape[1] != len(ATTRIBUTES):
            raise ValueError("The table needs one column for each of ATTRIBUTES.")
        if self.count + table.shape[0] >= self.word_of.shape[0]:
            raise ValueError("The Docs have more tokens than the layout was made for.")
        self.table = table
        cdef Py_ssize_t end, first = self.count, start = self.count
        cdef bint invisible = self.find_words(one_sentence)
        for end in range(first + 1, self.count + 1):
            if end == self.count or self.rows[end].number == 1:
                self.find_tree(start, end)
                if invisible and start == first and end == self.count and self.rows[start].head < 0:
                    self.make_flat(start, end)
                self.texts.append(self.spell_sentence(start, end, marks))
                self.bounds.append(end)
                start = end
        return len(self.texts)

    cdef int find_words(self, bint one_sentence) except -1:
        """Returns whether all of them are invisible."""
        cdef Py_ssize_t token, first = self.count
        cdef int32_t number = 0
        cdef bint new_paragraph = False, new_entity = False, invisible = True
        cdef const uint64_t* values
        cdef Spelling form
        cdef Word* word = NULL
        for token in range(self.table.shape[0]):
            values = &self.table[token, 0]
            form = self.forms.find(values[ORTH])
            if values[SENT_START] == 1 and not one_sentence:
                number = 0
            # Whitespace is not exported, so the first word opens an entity.
            new_entity |= values[ENT_IOB] == BEGIN
            if word != NULL and not word.space_after:
                # A mark that would fuse with the word before is set apart, to keep the text NFC.
                word.space_after = form.flags & (BLANK | SPACE_BEFORE) != 0 or (
                    form.flags & MARK != 0 and self.would_fuse(word.form, form.code)
                )
            if form.flags & BLANK:
                self.word_of[token] = -1
                new_paragraph |= (form.flags & BLANK_LINE) != 0
                continue
            invisible &= (form.flags & INVISIBLE) != 0
            self.word_of[token] = self.count
            number += 1
            word = &self.rows[self.count]
            word.token, word.number, word.form = token, number, form.code
            word.start, word.end = values[IDX], values[IDX] + values[LENGTH]
            word.lemma = self.lemmas.find(values[LEMMA]).code
            word.upos = self.upos.find(values[POS]).code
            word.xpos = self.xpos.find(values[TAG]).code
            word.feats = self.feats.find(values[MORPH]).code
            word.entity = self.entity_tag(values, new_entity)
            word.space_after = values[SPACY] or (form.flags & SPACE_AFTER) != 0
            word.starts_paragraph = new_paragraph and number == 1 and self.count > first
            word.in_multiword = False
            self.count += 1
            new_paragraph = new_entity = False
        if word != NULL:
            word.space_after = True
        return invisible

    cdef int would_fuse(self, int32_t left, int32_t right) except -1:
        return not is_normalized("NFC", self.forms.strings[left] + self.forms.strings[right])

    cdef int32_t entity_tag(self, const uint64_t* values, bint opens) except -1:
        if values[ENT_IOB] == NO_ENTITY:
            return self.no_entity
        if values[ENT_IOB] == OUTSIDE or values[ENT_TYPE] == 0:
            return self.outside
        label = self.xpos.strings[self.xpos.find(values[ENT_TYPE]).code]
        return self.xpos.code_of(("B-" if opens else "I-") + label)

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

    cdef int find_tree(self, Py_ssize_t start, Py_ssize_t end) except -1:
        """Words that whitespace or a boundary left headless go under the root."""
        cdef Py_ssize_t i, head, root = -1
        cdef Word* word
        for i in range(start, end):
            head = self.head_word(self.rows[i].token)
            if head != UNKNOWN and self.table[self.rows[i].token, HEAD] == 0:
                root = i
                break
            if root < 0 and head != UNKNOWN and not start <= head < end:
                root = i
        for i in range(start, end):
            word = &self.rows[i]
            head = self.head_word(word.token)
            if head == UNKNOWN:
                word.head, word.deprel = -1, self.no_label
            elif i == root:
                word.head, word.deprel = 0, self.root_label
            elif start <= head < end:
                word.head = head - start + 1
                word.deprel = self.labels.find(self.table[word.token, DEP]).code
            else:
                word.head, word.deprel = root - start + 1, self.any_label
        return 0

    cdef void make_flat(self, Py_ssize_t start, Py_ssize_t end) noexcept:
        """Parsers take zero-width characters for whitespace, but UD needs a tree over them."""
        cdef Py_ssize_t i
        self.rows[start].head, self.rows[start].deprel = 0, self.root_label
        for i in range(start + 1, end):
            self.rows[i].head, self.rows[i].deprel = 1, self.any_label

    cdef str spell_sentence(self, Py_ssize_t start, Py_ssize_t end, dict marks):
        """Its text. On the way, multiword tokens are noted and get their words."""
        cdef list text = []
        cdef Py_ssize_t stop, i = start
        while i < end:
            stop = i + 1
            # A multiword token has no space inside, which spares most words the look-up.
            mark = None
            if marks and stop < end and self.rows[i].end >= self.rows[stop].start:
                mark = marks.get(self.rows[i].start)
            if mark is not None and self.fits(i, i + len(mark[2]), end, mark[0]):
                stop = i + len(mark[2])
                text.append(self.add_multiword(i, stop, mark[1], mark[2]))
            else:
                text.append(self.forms.strings[self.rows[i].form])
            if self.rows[stop - 1].space_after and stop < end:
                text.append(" ")
            i = stop
        return "".join(text)

    cdef bint fits(
        self, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t sentence_end, int64_t end_char
    ) noexcept:
        """Whether these words are adjacent tokens of one sentence, and end at `end_char`.

        The mark of a multiword token outlives retokenising, so it may no longer fit.
        """
        return (
            first + 1 < stop <= sentence_end
            and self.rows[stop - 1].token - self.rows[first].token == stop - 1 - first
            and self.rows[stop - 1].end == end_char
        )

    cdef str add_multiword(self, Py_ssize_t first, Py_ssize_t stop, surface, words):
        cdef Py_ssize_t i
        if not surface:
            surface = "".join([self.forms.strings[self.rows[i].form] for i in range(first, stop)])
        surface = normalize("NFC", surface)
        for i in range(first, stop):
            self.rows[i].form = self.forms.code_of(normalize("NFC", words[i - first]))
            self.rows[i].in_multiword = True
        self.multiwords.append((first, stop - 1, surface))
        return surface

    cdef str token_misc(self, Py_ssize_t first, Py_ssize_t last, int64_t offset):
        """What MISC says about the written token that is made of these words."""
        if offset < 0:
            return "_" if self.rows[last].space_after else "SpaceAfter=No"
        span = f"TokenRange={offset + self.rows[first].start}:{offset + self.rows[last].end}"
        return span if self.rows[last].space_after else f"SpaceAfter=No|{span}"

    cdef str word_misc(self, Py_ssize_t i, int64_t offset, float head, float arc):
        cdef str misc = "_" if self.rows[i].in_multiword else self.token_misc(i, i, offset)
        if 0 <= head <= 1.00004 and 0 <= arc <= 1.00004:  # NaN marks a word without any
            misc = put_before(f"ArcConf={decimals(arc)}|HeadConf={decimals(head)}", misc)
        if self.rows[i].entity != self.no_entity:
            misc = put_before("NE=" + self.xpos.strings[self.rows[i].entity], misc)
        return misc

    cdef tuple sentence(
        self, Py_ssize_t index, int64_t offset, const float[::1] head, const float[::1] arc
    ):
        """One of `build_sentences`, as yet without its multiword tokens."""
        cdef list forms = [], lemmas = [], upos = [], xpos = [], feats = [], heads = []
        cdef list labels = [], misc = [], tokens = [], comments = ["# text = " + self.texts[index]]
        cdef Py_ssize_t i, start = self.bounds[index], end = self.bounds[index + 1]
        cdef Word* word
        for i in range(start, end):
            word = &self.rows[i]
            tokens.append(word.token)
            forms.append(self.forms.strings[word.form])
            lemmas.append(self.lemmas.strings[word.lemma] or "_")
            upos.append(self.upos.strings[word.upos] or "_")
            xpos.append(self.xpos.strings[word.xpos] or "_")
            feats.append(self.feats.strings[word.feats] or "_")
            heads.append(word.head)
            labels.append(self.labels.strings[word.deprel] or "_")
            if head is None:
                misc.append(self.word_misc(i, offset, -1, -1))
            else:
                misc.append(self.word_misc(i, offset, head[word.token], arc[word.token]))
        if self.rows[start].starts_paragraph:
            comments.insert(0, "# newpar")
        deps = ["_"] * (end - start)
        columns = forms, lemmas, upos, xpos, feats, heads, labels, deps, misc
        return Sentence(*columns, comments, [], []), tokens


cdef str decimals(float share):
    cdef int steps = <int>(share * STEPS + 0.5)
    return f"{steps // STEPS}.{steps % STEPS:04d}"


cdef str put_before(str entries, str misc):
    return entries if misc == "_" else f"{entries}|{misc}"


def build_sentences(table, strings, multiwords, confidence, offset, one_sentence):
    """See token_table.pyi."""
    cdef const float[::1] head = None, arc = None
    if confidence is not None:
        head, arc = confidence
        if not len(table) == head.shape[0] == arc.shape[0]:
            raise ValueError("Confidences need one entry for each token.")
    spellings = [s if isinstance(s, Spellings) else Spellings(s.__getitem__) for s in strings]
    cdef Layout layout = Layout(spellings, len(table))
    cdef int64_t shift = -1 if offset is None else offset
    cdef Py_ssize_t first, last, index, count = layout.add(table, multiwords, one_sentence)
    cdef list sentences = [layout.sentence(index, shift, head, arc) for index in range(count)]
    index = 0
    for first, last, surface in layout.multiwords:
        while layout.bounds[index + 1] <= first:
            index += 1
        numbers = layout.rows[first].number, layout.rows[last].number
        token = Multiword(*numbers, surface, layout.token_misc(first, last, shift))
        sentences[index][0].multiwords.append(token)
    return sentences
