# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""What punctuation says about each gap between tokens: cues for the segmenter, and certain rules.

The gaps from one word to the next, with only punctuation between, form a junction. At most one of
them starts a sentence. Saved weights depend on the cues: a change needs a new format version.
"""

cimport cython
from libc.stdint cimport int16_t, int64_t, uint8_t

import numpy as np


cpdef enum Kind:  # The low bits of a token's mark. Words come first, by how they begin.
    LOWER, TITLE, UPPER, CASELESS, NUMBER,
    STOP, QUESTION, ELLIPSIS, COMMA, COLON, DASH, SYMBOL, CITATION,
    OPENING_BRACKET, CLOSING_BRACKET, OPENING_QUOTE, CLOSING_QUOTE,
    # Quotation marks that point either way. Their place decides.
    STRAIGHT_QUOTE, LEFT_QUOTE, RIGHT_QUOTE, LOW_QUOTE


cpdef enum Trait:  # The high bits.
    DOTTED = 1 << 5  # a word that ends with a full stop
    STEM = 1 << 6  # an abbreviation without its full stop
    BRIEF = 1 << 7  # a word of one or two letters, or without a vowel
    LABEL = 1 << 8  # may number the item of a list
    CITED = 1 << 9  # holds the end of a sentence and a citation mark, as in "flood.[12"
    CLINGS = 1 << 10  # begins with a mark that no sentence begins with
    SQUARE = 1 << 11  # a square bracket
    SINGLE = 1 << 12  # a single quotation mark


cpdef enum Rule:
    LEARNED, NEVER, ALWAYS


cdef enum:
    KIND = 31
    WORD_KINDS = NUMBER + 1
    KINDS = CLOSING_QUOTE + 1
    LONGEST_CITATION = 14  # in tokens
    LONGEST_NOTE = 5  # a citation with words, such as [citation needed]
    REACH = 50  # A quotation or bracket that stays open for more tokens is forgotten.
    # The fewest tokens of a transcript, by how it begins. Headings and items of lists are shorter.
    SHORTEST_IN_LOWER_CASE = 6
    SHORTEST_CAPITALISED = 40
    SHORTEST_OTHERWISE = 16  # without case, or with a word such as "I"
    TOKENS_A_STRAY_MARK = 80

cdef enum:  # The strongest mark since the last word.
    NO_END, PAUSE_END, COLON_END, ELLIPSIS_END, DOTTED_END, STOP_END, QUESTION_END, ENDS

cdef enum:  # The first row of each cue in the segmenter's table.
    BEFORE = 0  # the token before the gap, and whether a space follows it
    ENDING = BEFORE + 2 * KINDS  # the strongest mark, what it closed, and the last word's form
    AHEAD = ENDING + 3 * ENDS  # the next word's form, what lies before it, and the ending
    LAST_WORD = AHEAD + 3 * WORD_KINDS * ENDS
    OPEN = LAST_WORD + 4 * WORD_KINDS  # whether a quotation or bracket is open
    ROWS = OPEN + 4
    CUES = 5

CUE_ROWS = ROWS
CERTAIN = 100.0
"""The log-odds of a rule."""


cdef inline bint is_word(int16_t mark) noexcept nogil:
    return mark & KIND < WORD_KINDS


cdef inline int16_t as_kind(int16_t mark, Kind kind) noexcept nogil:
    return mark & ~KIND | kind


cdef inline bint follows(int16_t mark) noexcept nogil:
    """Whether this mark belongs to what comes before it."""
    return mark & CLINGS or mark & KIND in (STOP, QUESTION, COMMA, COLON, CLOSING_BRACKET)


@cython.final
cdef class Gaps:
    """The gap before each token that the segmenter sees. See gaps.pyi."""

    cdef readonly object shown, spaces, paragraph_starts, cues, rules
    cdef Py_ssize_t tokens
    cdef int64_t[::1] _shown
    cdef int16_t[::1] _marks
    cdef int16_t[:, ::1] _cues
    cdef uint8_t[::1] _spaces, _rules

    def __init__(
        self, const int16_t[:] marks, const uint8_t[::1] spaces, const uint8_t[::1] paragraph_starts
    ):
        cdef Py_ssize_t size = marks.shape[0], start = 0, end, first, count = 0
        if not size == spaces.shape[0] == paragraph_starts.shape[0]:
            raise ValueError("The words' arrays differ in length.")
        self.tokens = size
        self._shown = shown = np.empty(size, dtype=np.int64)
        self._marks = np.empty(size, dtype=np.int16)
        self._cues = cues = np.empty((size, CUES), dtype=np.int16)
        self._spaces = own_spaces = np.empty(size, dtype=np.uint8)
        self._rules = rules = np.zeros(size, dtype=np.uint8)
        starts = np.zeros(size, dtype=np.uint8)
        cdef uint8_t[::1] own_starts = starts
        with nogil:
            while start < size:
                end = start + 1
                while end < size and not paragraph_starts[end]:
                    end += 1
                first, own_starts[count] = count, True
                count = self.show(marks, spaces, start, end, first)
                self.read_pairs(first, count)
                self.read_junctions(first, count)
                start = end
        arrays = [shown, cues, rules, own_spaces, starts]
        if count < size:
            arrays = [array[:count] for array in arrays]
        self.shown, self.cues, self.rules, self.spaces, self.paragraph_starts = arrays

    cdef Py_ssize_t show(
        self,
        const int16_t[:] marks,
        const uint8_t[::1] spaces,
        Py_ssize_t start,
        Py_ssize_t end,
        Py_ssize_t count,
    ) noexcept nogil:
        """Append a paragraph without its citation marks and its abbreviations' own full stops."""
        cdef Py_ssize_t token = start, hidden
        cdef int16_t mark
        while token < end:
            hidden = 0
            if token > start and marks[token] & KIND >= NUMBER:
                if marks[token] & KIND == STOP and marks[token - 1] & STEM and not spaces[token - 1]:
                    self._marks[count - 1] |= DOTTED
                    hidden = 1
                else:
                    hidden = citation_length(marks, spaces, start, token, end)
            if hidden:
                token += hidden
                self._spaces[count - 1] = spaces[token - 1]
            else:
                mark = marks[token]
                if mark == LOW_QUOTE + CLINGS:  # ",," opens a quotation only after a space.
                    mark = LOW_QUOTE if token == start or spaces[token - 1] else COMMA + CLINGS
                self._shown[count], self._marks[count] = token, mark
                self._spaces[count] = spaces[token]
                count += 1
                token += 1
        return count

    cdef void read_pairs(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
        """Point each quotation mark, and note what is open at each gap."""
        cdef Py_ssize_t token, bracket_until = 0
        cdef Py_ssize_t[2] quote_until = [0, 0]  # double, single
        cdef int[2] opened_by = [0, 0]
        cdef int kind, single, depth = 0
        cdef bint quoted, before, after, opens
        for token in range(start, end):
            quoted = token < quote_until[0] or token < quote_until[1]
            self._cues[token, 4] = OPEN + quoted + 2 * (token < bracket_until)
            kind = self._marks[token] & KIND
            if kind == OPENING_BRACKET:
                depth = depth + 1 if token < bracket_until else 1
                bracket_until = token + REACH
            elif kind == CLOSING_BRACKET:
                depth -= 1
                bracket_until = bracket_until if depth > 0 else 0
            elif kind >= OPENING_QUOTE:
                single = self._marks[token] & SINGLE != 0
                quoted = token < quote_until[single]
                before = token == start or self._spaces[token - 1] > 0
                after = self._spaces[token]
                if kind in (OPENING_QUOTE, CLOSING_QUOTE, LOW_QUOTE):
                    opens = kind != CLOSING_QUOTE
                elif token == end - 1 or follows(self._marks[token + 1]) and quoted:
                    opens = False
                elif before != after:
                    opens = before
                elif kind == STRAIGHT_QUOTE and opened_by[single] == LOW_QUOTE:
                    opens = False  # However long the quotation, another would open with a low mark.
                elif kind == STRAIGHT_QUOTE:
                    opens = token == start or not quoted
                    self._rules[token] = ALWAYS  # for `read_junctions`: this is only a guess
                else:
                    opens = kind == LEFT_QUOTE and not (quoted and opened_by[single] > LEFT_QUOTE)
                quote_until[single] = token + REACH if opens else 0
                opened_by[single] = kind
                kind = OPENING_QUOTE if opens else CLOSING_QUOTE
                self._marks[token] = as_kind(self._marks[token], <Kind>kind)

    cdef void read_junctions(self, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
        """Fill in the other cues, and the rules."""
        cdef Py_ssize_t first, gap, word = start - 1
        cdef int16_t last, mark, previous
        cdef int ending, closed, between, kind
        cdef bint has_words = False, guessed = False, after_guess, spaced
        while word < end - 1:
            # The gaps before the tokens from `first` to `word`.
            last = self._marks[word] if word >= start else 0
            first = word = word + 1
            while word < end - 1 and not is_word(self._marks[word]):
                word += 1
            ending = STOP_END if last & CITED else DOTTED_END if last & DOTTED else NO_END
            closed, spaced = 0, False
            for gap in range(first, word + 1):
                mark, previous = self._marks[gap], self._marks[gap - 1] if gap > start else 0
                kind = previous & KIND
                if gap > first:
                    ending = max(ending, ending_of(kind))
                    closed = 1 if kind == CLOSING_QUOTE else 2 if kind == CLOSING_BRACKET else closed
                between = 0 if gap == word else 1 if mark & KIND == OPENING_QUOTE else 2
                self._cues[gap, 0] = BEFORE + 2 * kind + (gap == start or self._spaces[gap - 1] > 0)
                self._cues[gap, 1] = ENDING + 3 * ending + closed
                self._cues[gap, 2] = AHEAD + 3 * (
                    ending * WORD_KINDS + min(self._marks[word] & KIND, <int>NUMBER)
                ) + between
                self._cues[gap, 3] = (
                    LAST_WORD + 4 * (last & KIND) + 2 * (last & BRIEF != 0) + (last & LABEL != 0)
                )
                after_guess, guessed = guessed, self._rules[gap] == ALWAYS
                self._rules[gap] = NEVER if (
                    not has_words
                    or not is_word(self._marks[word])
                    or follows(mark)
                    or mark & KIND == CLOSING_QUOTE and not guessed
                    or kind == OPENING_QUOTE and not after_guess
                    or kind == OPENING_BRACKET
                ) else LEARNED
                spaced |= self._rules[gap] == LEARNED and self._spaces[gap - 1] > 0
            if spaced:
                for gap in range(first, word + 1):
                    if not self._spaces[gap - 1]:
                        self._rules[gap] = NEVER
                    elif last & CITED and self._rules[gap] == LEARNED and ending >= STOP_END:
                        if self._marks[word] & KIND in (TITLE, UPPER) and not self.pauses(first, gap):
                            self._rules[gap] = ALWAYS
            has_words |= not self.numbers_item(word, end)

    cdef bint pauses(self, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
        cdef Py_ssize_t token
        for token in range(first, end):
            if self._marks[token] & KIND in (COMMA, COLON):
                return True
        return False

    cdef bint numbers_item(self, Py_ssize_t word, Py_ssize_t end) noexcept nogil:
        """Whether the word looks like "1." or "a)", which opens a paragraph but is no sentence."""
        cdef int16_t mark = self._marks[word]
        if not mark & LABEL or mark & DOTTED:
            return mark & LABEL != 0
        return word + 1 < end and self._marks[word + 1] & KIND in (STOP, CLOSING_BRACKET)

    def transcripts(self):
        """See gaps.pyi."""
        cdef const uint8_t[::1] starts = self.paragraph_starts
        cdef Py_ssize_t first = 0, end, size = starts.shape[0]
        found = []
        for end in range(1, size + 1):
            if end == size or starts[end]:
                if self.is_transcript(first, end):
                    found.append((first, end))
                first = end
        return found

    cdef bint is_transcript(self, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
        cdef Py_ssize_t token, size = end - first, words = 0, stops = 0
        cdef int kind = self._marks[first] & KIND, shortest = SHORTEST_OTHERWISE
        if kind == LOWER:
            shortest = SHORTEST_IN_LOWER_CASE
        elif kind in (TITLE, UPPER) and not self._marks[first] & LABEL:
            shortest = SHORTEST_CAPITALISED
        if size < shortest or self._marks[end - 1] & KIND == STOP:
            return False
        for token in range(first, end):
            words += self._marks[token] & KIND <= CASELESS
            stops += STOP <= self._marks[token] & KIND <= COLON
            if stops * TOKENS_A_STRAY_MARK > size:
                return False
        return 4 * words >= 3 * size  # Code and tables have fewer.

    def settle(self, const float[::1] scores):
        """See gaps.pyi."""
        cdef Py_ssize_t gap, chosen = -1, size = len(self.shown)
        cdef float certain = CERTAIN
        if scores.shape[0] != size:
            raise ValueError("There must be one score for each gap.")
        result = np.empty(self.tokens, dtype=np.float32)
        cdef float[::1] odds = result
        odds[:] = -certain
        cdef float score, best = 0
        for gap in range(size):
            if self._rules[gap] != NEVER:
                score = certain if self._rules[gap] == ALWAYS else scores[gap]
                if chosen < 0 or score > best:
                    chosen, best = gap, score
            if chosen >= 0 and is_word(self._marks[gap]):
                odds[self._shown[chosen]], chosen = best, -1
        return result

    def targets(self, const float[::1] boundaries):
        """See gaps.pyi."""
        cdef Py_ssize_t first = 0, last, gap, token, top, chosen, size = len(self.shown)
        if boundaries.shape[0] != self.tokens:
            raise ValueError("There must be one boundary for each token.")
        result = np.full(size, -1, dtype=np.float32)
        cdef float[::1] targets = result
        cdef const uint8_t[::1] starts = self.paragraph_starts
        cdef bint known
        for last in range(size):
            if starts[last]:
                first = last
            if not is_word(self._marks[last]):
                continue
            top, known, chosen = self._shown[last], True, -1
            for token in range(self._shown[first - 1] + 1 if first else 0, self._shown[last] + 1):
                known &= boundaries[token] >= 0
                top = token if boundaries[token] > boundaries[top] else top
            if known or boundaries[top] > 0.5:
                for gap in range(first, last + 1):
                    if self._rules[gap] != NEVER:
                        targets[gap] = 0
                        chosen = gap if chosen < 0 or self._shown[gap] <= top else chosen
                if chosen >= 0:
                    targets[chosen] = boundaries[top]
            first = last + 1
        return result


cdef inline int ending_of(int kind) noexcept nogil:
    if kind == STOP:
        return STOP_END
    if kind == QUESTION:
        return QUESTION_END
    if kind == ELLIPSIS:
        return ELLIPSIS_END
    if kind == COLON:
        return COLON_END
    return PAUSE_END if kind in (COMMA, DASH) else NO_END


cdef Py_ssize_t citation_length(
    const int16_t[:] marks,
    const uint8_t[::1] spaces,
    Py_ssize_t start,
    Py_ssize_t token,
    Py_ssize_t end,
) noexcept nogil:
    """The tokens in the citation mark that begins at `token`, inside a paragraph. 0 for none."""
    cdef int kind = marks[token] & KIND
    cdef bint attached = not spaces[token - 1] and not is_word(marks[token - 1])
    cdef bint numeric = True
    cdef Py_ssize_t place
    if kind == CITATION:
        return 1
    if kind == NUMBER:  # a footnote that was once raised, as in "blood pressure.14 Side effects"
        place = token - 1
        if not (attached and marks[token] & LABEL and spaces[token]):
            return 0
        if place > start and marks[place] & KIND >= CLOSING_BRACKET and not spaces[place - 1]:
            place -= 1
        return (
            place > start
            and marks[place] & KIND == STOP
            and not spaces[place - 1]
            and marks[place - 1] & KIND != NUMBER
            and not marks[place - 1] & (BRIEF | STEM)
            and (token == end - 1 or marks[token + 1] & KIND not in (LOWER, NUMBER))
        )
    if kind == OPENING_BRACKET and marks[token] & SQUARE:
        for place in range(token + 1, min(token + LONGEST_CITATION, end)):
            kind = marks[place] & KIND
            if kind == CLOSING_BRACKET and place > token + 1:
                attached &= place - token < LONGEST_NOTE
                if place + 1 < end and not spaces[place] and is_word(marks[place + 1]):
                    attached = False  # an editor's change, as in "[T]he"
                return place + 1 - token if numeric or attached else 0
            numeric &= kind in (NUMBER, COMMA, DASH)
    return 0
