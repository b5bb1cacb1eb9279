# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
# distutils: extra_compile_args = -O3
"""Feature extraction and inference of the filter cascade.

Sentences lie end to end: `offsets` is int64 [sentences + 1]. Arcs are `starts` and `heads`, as
in `arcs.Arcs`. Weight tables have a power of two of rows, and a feature is a hash modulo that.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t

import numpy as np

# The eight per-word decisions, in the order of `linear.DECISIONS`.
cdef enum:
    LEAF, LEFT, RIGHT, LEFT_5, RIGHT_5, LEFT_1, RIGHT_1, ROOT, DECISIONS

# What a template may know about the arc itself, in the order of `features.Context`.
cdef enum:
    DIRECTION, RANGE, DISTANCE, HEAD_TAGS, DEPENDENT_TAGS, CLAUSES, PHRASES, RIVALS, CONTEXTS

cdef enum:
    WINDOW = 5  # "Within five words", for decisions and for between-tags.
    REAL_FEATURES = 4 + DECISIONS
    MAX_FEATURES = 96


cdef inline uint32_t mix(uint32_t key, uint32_t value) noexcept nogil:
    key = (key ^ value) * <uint32_t>0x9E3779B1U
    return key ^ (key >> 15)


def word_keys(
    const uint32_t[:, ::1] columns,
    const int64_t[::1] offsets,
    const int32_t[:, :, ::1] templates,
    uint32_t seed,
):
    """Hash each template at each word: uint32 [words, templates].

    columns: [columns, words]. templates: [templates, parts, 2], each part a column (-1 for
    none) and an offset from the word. Parts never see beyond the sentence.
    """
    cdef Py_ssize_t count = templates.shape[0], s, k, part, w, first, n, shift, low, high
    result = np.empty((columns.shape[1], count), dtype=np.uint32)
    cdef uint32_t[:, ::1] keys = result
    cdef uint32_t[::1] scratch = np.empty(columns.shape[1] + 1, dtype=np.uint32)
    cdef uint32_t* key = &scratch[0]
    cdef const uint32_t* column
    cdef uint32_t start
    with nogil:
        for s in range(offsets.shape[0] - 1):
            first = offsets[s]
            n = offsets[s + 1] - first
            for k in range(count):
                start = mix(mix(seed, 0x51ED27), <uint32_t>k)
                for w in range(n):
                    key[w] = start
                for part in range(templates.shape[1]):
                    if templates[k, part, 0] < 0:
                        break
                    column = &columns[templates[k, part, 0], first]
                    shift = templates[k, part, 1]
                    low = min(max(-shift, 0), n)
                    high = max(min(n - shift, n), low)
                    for w in range(low):
                        key[w] = mix(key[w], 0xED6E)
                    for w in range(low, high):
                        key[w] = mix(key[w], column[w + shift])
                    for w in range(high, n):
                        key[w] = mix(key[w], 0xED6E)
                for w in range(n):
                    keys[first + w, k] = mix(key[w], 0)
    return result


def word_scores(const uint32_t[:, ::1] keys, const float[:, ::1] weights):
    """One feature vector times eight weight vectors ([rows, 8]): float32 [words, 8]."""
    result = np.empty((keys.shape[0], DECISIONS), dtype=np.float32)
    cdef float[:, ::1] scores = result
    cdef uint32_t modulus = weights.shape[0] - 1
    cdef float total[DECISIONS]
    cdef const float* row
    cdef Py_ssize_t w, k, j
    with nogil:
        for w in range(keys.shape[0]):
            for j in range(DECISIONS):
                total[j] = 0
            for k in range(keys.shape[1]):
                row = &weights[keys[w, k] & modulus, 0]
                for j in range(DECISIONS):
                    total[j] += row[j]
            for j in range(DECISIONS):
                scores[w, j] = total[j]
    return result


def survivors(
    const int32_t[::1] tags,
    const int64_t[::1] offsets,
    const int32_t[:, :, ::1] reach,
    const uint8_t[::1] may_be_root,
    const float[:, ::1] margins,
    bint projective,
):
    """The `starts` and `heads` of the arcs that pass the tag tables and the word decisions.

    reach: [2, tags, tags], the longest arc for [head is on the right, dependent's tag, head's tag].
    margins: [words, 8]; a decision is taken where its margin is positive. Only the word with the
    highest margin can be taken for the root.
    """
    cdef Py_ssize_t words = tags.shape[0], count = 0, s, first, n, d, h, root, low, high
    starts_array = np.zeros(words + 1, dtype=np.int64)
    heads_array = np.empty(int(np.square(np.diff(offsets)).sum()) + 1, dtype=np.int32)
    cdef int64_t[::1] starts = starts_array
    cdef int32_t[::1] heads = heads_array
    cdef uint8_t[::1] may_be_head = np.empty(words + 1, dtype=np.uint8)
    cdef const float* margin
    cdef const int32_t* limits
    cdef bint left, right
    cdef float best
    with nogil:
        for s in range(offsets.shape[0] - 1):
            first = offsets[s]
            n = offsets[s + 1] - first
            root, best = -1, 0
            for d in range(n):
                may_be_head[d] = not margins[first + d, LEAF] > 0
                if margins[first + d, ROOT] > best:
                    root, best = d, margins[first + d, ROOT]
            for d in range(n):
                margin = &margins[first + d, 0]
                left = margin[LEFT] > 0 or margin[LEFT_5] > 0 or margin[LEFT_1] > 0
                right = margin[RIGHT] > 0 or margin[RIGHT_5] > 0 or margin[RIGHT_1] > 0
                low, high = 0, n - 1
                if margin[LEFT_1] > 0:
                    low = max(low, d - 1)
                if margin[LEFT_5] > 0:
                    low = max(low, d - WINDOW)
                if margin[RIGHT_1] > 0:
                    high = min(high, d + 1)
                if margin[RIGHT_5] > 0:
                    high = min(high, d + WINDOW)
                if left or d == root:
                    high = d
                if right or d == root:
                    low = d
                if projective and root >= 0:
                    if d < root:
                        high = min(high, root)
                    else:
                        low = max(low, root)
                if may_be_root[tags[first + d]] and not (left or right) and root in (-1, d):
                    heads[count] = 0
                    count += 1
                # Write always and advance on success: these tests are hard to predict.
                limits = &reach[0, tags[first + d], 0]
                for h in range(low, d):
                    heads[count] = h + 1
                    count += may_be_head[h] & (d - h <= limits[tags[first + h]])
                limits = &reach[1, tags[first + d], 0]
                for h in range(d + 1, high + 1):
                    heads[count] = h + 1
                    count += may_be_head[h] & (h - d <= limits[tags[first + h]])
                starts[first + d + 1] = count
    return starts_array, heads_array[:count]


cdef class ArcFeatures:
    """The per-arc features of some sentences. Training and inference share `extract`.

    A template's feature is the sum of the head's key, the dependent's key and one fact about
    the arc (its context). The first template must be the two tags.

    head_keys, dependent_keys: [words, templates]. contexts: [templates].
    marks: [words, 3]: whether each word is punctuation, a likely head, a likely clause head.
    word_scores: [words, 8], from the linear stage, or zeros.
    """

    cdef const int32_t[::1] tags, contexts
    cdef const int64_t[::1] offsets
    cdef const uint32_t[:, ::1] head_keys, dependent_keys
    cdef const float[:, ::1] word_scores
    cdef int32_t[:, ::1] marks_before, same_tag
    cdef const float[::1] log_distance
    cdef const int32_t[::1] bucket
    cdef uint32_t root_keys[MAX_FEATURES]

    def __init__(self, tags, offsets, head_keys, dependent_keys, contexts, marks, word_scores):
        if len(contexts) + 2 * WINDOW + REAL_FEATURES > MAX_FEATURES:
            raise ValueError("Too many arc templates.")
        self.tags, self.offsets, self.contexts = tags, offsets, contexts
        self.head_keys, self.dependent_keys = head_keys, dependent_keys
        self.word_scores = word_scores
        before = np.zeros((len(tags) + 1, 3), dtype=np.int32)
        np.cumsum(marks, axis=0, out=before[1:])
        self.marks_before = before
        distances = np.arange(int(np.diff(offsets).max(initial=0)) + 1)
        self.log_distance = (np.log1p(distances) / 3).astype(np.float32)
        self.bucket = np.searchsorted([1, 2, 3, 4, 5, 7, 10, 15, 25], distances).astype(np.int32)
        self.link_same_tags(int(tags.max(initial=0)) + 1)
        for k in range(MAX_FEATURES):
            self.root_keys[k] = 0

    cdef link_same_tags(self, Py_ssize_t tag_count):
        """Find each word's nearest word with the same tag on the left [0] and on the right [1]."""
        cdef Py_ssize_t words = self.tags.shape[0], w
        self.same_tag = np.full((words, 2), words, dtype=np.int32)
        cdef int32_t[::1] last = np.full(tag_count, -1, dtype=np.int32)
        for w in range(words):
            self.same_tag[w, 0] = last[self.tags[w]]
            if last[self.tags[w]] >= 0:
                self.same_tag[last[self.tags[w]], 1] = w
            last[self.tags[w]] = w

    cdef inline int extract(
        self, Py_ssize_t first, Py_ssize_t d, int head, uint32_t* keys, float* values
    ) noexcept nogil:
        """Write one arc's keys and count them. The first few have `values`; the rest are 1."""
        # The root stands before the first word, so "between" means "before the dependent".
        cdef Py_ssize_t h = first + head - 1, low = min(h, d), high = max(h, d), k, w
        cdef int distance = high - low, count = REAL_FEATURES
        cdef int side = 2 if head == 0 else h > d
        cdef int reach = (distance > 1) + (distance > WINDOW)
        cdef const int32_t* after = &self.marks_before[low + 1, 0]
        cdef const int32_t* upto = &self.marks_before[high, 0]
        cdef int stops = upto[0] - after[0], phrases = upto[1] - after[1]
        cdef int clauses = upto[2] - after[2]
        cdef int head_twin = head != 0 and low < self.same_tag[h, h < d] < high
        cdef int dependent_twin = low < self.same_tag[d, d < h] < high
        cdef uint32_t context[CONTEXTS]
        context[DIRECTION] = side
        context[RANGE] = 3 * reach + side
        context[DISTANCE] = 3 * self.bucket[distance] + side
        context[HEAD_TAGS] = 3 * (2 * reach + head_twin) + side
        context[DEPENDENT_TAGS] = 3 * (2 * min(stops, 2) + dependent_twin) + side
        context[CLAUSES] = 3 * (2 * min(clauses, 3) + (stops > 0)) + side
        context[PHRASES] = 3 * min(phrases, 6) + side
        context[RIVALS] = 3 * (3 * min(phrases - clauses, 2) + min(clauses, 2)) + side

        cdef const uint32_t* of_head = &self.head_keys[h, 0] if head else self.root_keys
        cdef const uint32_t* of_dependent = &self.dependent_keys[d, 0]
        for k in range(self.contexts.shape[0]):
            keys[count + k] = of_head[k] + of_dependent[k] + context[self.contexts[k]]
        count += self.contexts.shape[0]

        # Between-tags, each once, and only near either end, so that an arc costs O(1).
        cdef uint32_t pair = mix(of_head[0] + of_dependent[0], side)
        cdef uint32_t seen[8]
        cdef uint32_t tag
        for k in range(8):
            seen[k] = 0
        w = low + 1
        while w < high:
            tag = self.tags[w] & 255
            keys[count] = pair + 4 + tag
            count += 1 - ((seen[tag >> 5] >> (tag & 31)) & 1)
            seen[tag >> 5] |= <uint32_t>1 << (tag & 31)
            w = max(w + 1, high - WINDOW) if w == low + WINDOW else w + 1

        keys[0], values[0] = pair, self.log_distance[distance]
        keys[1], values[1] = pair + 1, self.log_distance[clauses]
        keys[2], values[2] = pair + 2, self.word_scores[h, LEAF] * 0.5 if head else 0
        keys[3], values[3] = pair + 3, self.word_scores[h, ROOT] * 0.5 if head else 0
        for k in range(DECISIONS):
            keys[4 + k] = DECISIONS * context[RANGE] + k
            values[4 + k] = self.word_scores[d, k] * 0.25
        return count

    def matrix(self, const int64_t[::1] starts, const int32_t[::1] heads, uint32_t size):
        """The `data`, `indices` and `indptr` of a sparse matrix [arcs, size], for training."""
        cdef Py_ssize_t width = self.contexts.shape[0] + 2 * WINDOW + REAL_FEATURES
        cdef Py_ssize_t s, d, arc, k, count, filled = 0
        data_array = np.empty(heads.shape[0] * width, dtype=np.float64)
        indices_array = np.empty(heads.shape[0] * width, dtype=np.int32)
        indptr_array = np.zeros(heads.shape[0] + 1, dtype=np.int32)
        cdef double[::1] data = data_array
        cdef int32_t[::1] indices = indices_array, indptr = indptr_array
        cdef uint32_t keys[MAX_FEATURES]
        cdef float values[REAL_FEATURES]
        with nogil:
            for s in range(self.offsets.shape[0] - 1):
                for d in range(self.offsets[s], self.offsets[s + 1]):
                    for arc in range(starts[d], starts[d + 1]):
                        count = self.extract(self.offsets[s], d, heads[arc], keys, values)
                        for k in range(count):
                            indices[filled] = keys[k] & (size - 1)
                            data[filled] = values[k] if k < REAL_FEATURES else 1
                            filled += data[filled] != 0
                        indptr[arc + 1] = filled
        return data_array[:filled], indices_array[:filled], indptr_array

    def scores(self, const int64_t[::1] starts, const int32_t[::1] heads, const float[::1] weights):
        """`matrix(...) @ weights` without the matrix: float32 [arcs]."""
        result = np.empty(heads.shape[0], dtype=np.float32)
        cdef float[::1] scores = result
        cdef uint32_t modulus = weights.shape[0] - 1
        cdef uint32_t keys[MAX_FEATURES]
        cdef float values[REAL_FEATURES]
        cdef Py_ssize_t s, d, arc, k, count
        cdef float real, binary
        with nogil:
            for s in range(self.offsets.shape[0] - 1):
                for d in range(self.offsets[s], self.offsets[s + 1]):
                    for arc in range(starts[d], starts[d + 1]):
                        count = self.extract(self.offsets[s], d, heads[arc], keys, values)
                        real = binary = 0
                        for k in range(REAL_FEATURES):
                            real += values[k] * weights[keys[k] & modulus]
                        for k in range(REAL_FEATURES, count):
                            binary += weights[keys[k] & modulus]
                        scores[arc] = real + binary
        return result


def relative_scores(
    const float[::1] scores,
    const int64_t[::1] offsets,
    const int64_t[::1] starts,
    const int32_t[::1] heads,
    float rivalry,
):
    """Each arc's score less `rivalry` times the best score of its dependent: float32 [arcs].

    Each word's best arc and each sentence's best root arc get infinity, so they always stay.
    """
    result = np.empty(scores.shape[0], dtype=np.float32)
    cdef float[::1] relative = result
    cdef Py_ssize_t s, d, arc, best, root
    with nogil:
        for s in range(offsets.shape[0] - 1):
            root = -1
            for d in range(offsets[s], offsets[s + 1]):
                best = starts[d]
                if best == starts[d + 1]:
                    continue
                if heads[best] == 0 and (root < 0 or scores[best] > scores[root]):
                    root = best
                for arc in range(starts[d], starts[d + 1]):
                    if scores[arc] > scores[best]:
                        best = arc
                for arc in range(starts[d], starts[d + 1]):
                    relative[arc] = scores[arc] - rivalry * scores[best]
                relative[best] = INFINITY
            if root >= 0:
                relative[root] = INFINITY
    return result
