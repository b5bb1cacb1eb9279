# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-trapping-math -g0
"""One call from the word types of many sentences to their trees, labels, tags and confidence.

It runs the very routines that the step-by-step path runs, one sentence after another while its
states are in cache, and so gives the same results to the last bit.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from spacy_distparse.trees cimport _edmonds, _eisner
from spacy_distparse.trees._weights cimport Arcs

from .bilstm.lstm cimport GROUP, Encoder, Group
from .decoding.choices cimport top_share
from .kernels.matrices cimport QuantisedLayer, FloatLayer, Kernels, in_panels, on_line
from .readout cimport ArcScorer, Labeller, project
from .decoding.valid_trees cimport Choices, TreeRules, rule_bytes

import threading

import numpy as np

from ..trees.constraints import NoTreeError
from .decoding.valid_trees import checked_tags

cdef enum:
    CANDIDATES = 4
    KEPT_SCRATCH = 1 << 22  # bytes. What a very long sentence needs is given back.

cdef const int64_t[::1] _ALONE = np.zeros(1, dtype=np.int64)  # the order of one sentence


cdef struct Job:
    bint projective
    float head_temperature  # 0 skips the confidence
    float label_temperature
    const int64_t *given_tags
    # The results, over all words.
    int64_t *heads
    int64_t *labels
    int64_t *upos
    float *summaries
    float *head_confidence
    float *arc_confidence
    int64_t *candidates
    float *shares
    float *losses
    # Scratch memory for one sentence.
    float *scores
    float *classes
    float *tags
    float *hidden
    int32_t *tree
    char *scratch


cdef class BatchParser:
    """See whole_batch.pyi."""

    cdef Encoder encoder
    cdef ArcScorer scorer
    cdef Labeller labeller
    cdef QuantisedLayer summary
    cdef FloatLayer upos
    cdef const Kernels *kernels
    cdef object _threads

    def __init__(
        self,
        Encoder encoder not None,
        ArcScorer scorer not None,
        Labeller labeller not None,
        QuantisedLayer summary not None,
        FloatLayer upos not None,
    ):
        self.encoder, self.scorer, self.labeller = encoder, scorer, labeller
        self.summary, self.upos, self.kernels = summary, upos, summary.kernels
        self._threads = threading.local()

    cdef bint _tree(self, Job *job, const uint8_t *states, int length) noexcept nogil:
        cdef Arcs arcs = Arcs(job.scores, NULL, in_panels(length + 1), length)
        self.scorer.score(states, length, NULL, job.scores, arcs.stride, job.scratch)
        if job.projective:
            return _eisner.decode_one(&arcs, <int *>job.tree, NULL, job.scratch)
        return _edmonds.decode_one(&arcs, <int *>job.tree, NULL, job.scratch)

    cdef void _labels(self, Job *job, const uint8_t *states, int length, int64_t first) noexcept nogil:
        """Heads and labels."""
        cdef int classes = self.labeller.output.matrix.width, word, head, k
        cdef int64_t place
        cdef float *row
        self.labeller.score(states, length, job.tree, job.classes, job.scratch)
        for word in range(1, length + 1):
            place, head, row = first + word - 1, job.tree[word], job.classes + (word - 1) * classes
            job.heads[place] = first + head - 1 if head else place
            # The root's label goes with the root, and with nothing else.
            if not head:
                for k in range(classes):
                    row[k] = -INFINITY
            row[0] = -INFINITY if head else 0
            job.labels[place] = self.kernels.best_place(row, classes)

    cdef void _keep(self, Job *job, TreeRules rules, int length, int64_t first) noexcept nogil:
        cdef Choices c
        c.length, c.heads, c.losses = length, job.tree + 1, job.losses + first
        c.scores[0], c.strides[0] = job.classes, self.labeller.output.matrix.width
        c.scores[1], c.strides[1] = job.tags, self.upos.matrix.width
        c.chosen[0], c.chosen[1] = job.labels + first, job.upos + first
        c.given_tags = job.given_tags + first if job.given_tags != NULL else NULL
        rules.keep(&c, job.scratch)

    cdef void _confidence(self, Job *job, int length, int64_t first) noexcept nogil:
        cdef int size = in_panels(length + 1), classes = self.labeller.output.matrix.width
        cdef int word, rank, head
        cdef int64_t place
        cdef float *row
        cdef float *scales = job.hidden
        for word in range(1, length + 1):
            job.arc_confidence[first + word - 1] = top_share(
                self.kernels, job.classes + (word - 1) * classes, classes, job.label_temperature
            )
        for word in range(1, length + 1):
            place, row = first + word - 1, job.scores + word * size
            scales[word] = top_share(self.kernels, row, size, job.head_temperature)
            job.head_confidence[place] = row[job.tree[word]] * scales[word]
            job.arc_confidence[place] *= job.head_confidence[place]
        # As `rank_row`, but a rank at a time, so that no search waits for the one before it.
        for rank in range(CANDIDATES):
            for word in range(1, length + 1):
                place, row = first + word - 1, job.scores + word * size
                head = self.kernels.best_place(row, size)
                job.shares[place * CANDIDATES + rank], row[head] = row[head] * scales[word], 0
                job.candidates[place * CANDIDATES + rank] = first + head - 1 if head else place

    cdef void _tags(self, Job *job, const uint8_t *states, int length, int64_t first) noexcept nogil:
        """Summaries and UPOS."""
        cdef Py_ssize_t padded = self.summary.matrix.width, width = self.upos.inputs, word
        cdef int classes = self.upos.matrix.width
        project(self.summary, states + self.summary.matrix.depth, length, job.hidden)
        self.upos.apply(job.hidden, padded, length, job.tags)
        for word in range(length):
            memcpy(job.summaries + (first + word) * width, job.hidden + word * padded, 4 * width)
            job.upos[first + word] = self.kernels.best_place(job.tags + word * classes, classes)

    cdef _memory(self, Py_ssize_t size):
        memory = getattr(self._threads, "memory", None)
        if memory is None or len(memory) < size:
            memory = np.empty(size, dtype=np.uint8)
            if size <= KEPT_SCRATCH:
                self._threads.memory = memory
        return memory

    def __call__(
        self,
        const int16_t[:, ::1] table,
        const int32_t[::1] slots,
        const int64_t[::1] starts,
        const int32_t[::1] lengths,
        bint projective,
        float head_temperature,
        float label_temperature,
        TreeRules rules=None,
        given_tags=None,
    ):
        cdef Py_ssize_t words = slots.shape[0], count = lengths.shape[0], sentence, covered = 0
        cdef Py_ssize_t longest = 0, first = 0, failed = -1
        if starts.shape[0] != count or table.shape[1] != 8 * self.encoder.width:
            raise ValueError("The arrays do not fit the model, or each other.")
        for sentence in range(count):
            if starts[sentence] != covered or lengths[sentence] < 1:
                raise IndexError(f"Sentence {sentence} does not follow the one before it.")
            covered += lengths[sentence]
            longest = max(longest, lengths[sentence])
        if covered != words or not words:
            raise IndexError("The sentences do not cover the words.")
        if rules is not None:
            if (rules.classes[0], rules.classes[1]) != (self.labeller.output.outputs, self.upos.outputs):
                raise ValueError("The rules do not fit the model.")
        cdef const int64_t[::1] given = checked_tags(given_tags, words, self.upos.outputs)

        integers = np.zeros((3 + CANDIDATES) * words, dtype=np.int64)
        floats = np.zeros((3 + CANDIDATES) * words, dtype=np.float32)
        summaries = np.empty((words, self.upos.inputs), dtype=np.float32)
        cdef int64_t[::1] integer_view = integers
        cdef float[::1] float_view = floats
        cdef float[:, ::1] summary_view = summaries
        cdef Job job
        job.projective = projective
        job.head_temperature, job.label_temperature = head_temperature, label_temperature
        job.heads, job.labels = &integer_view[0], &integer_view[words]
        job.upos, job.candidates = &integer_view[2 * words], &integer_view[3 * words]
        job.head_confidence, job.arc_confidence = &float_view[0], &float_view[words]
        job.losses, job.shares = &float_view[2 * words], &float_view[3 * words]
        job.summaries = &summary_view[0, 0]
        job.given_tags = &given[0] if given is not None else NULL

        cdef Py_ssize_t size = in_panels(longest + 1), state_bytes = size * 2 * self.encoder.width
        cdef Py_ssize_t classes = self.labeller.output.matrix.width + self.upos.matrix.width
        cdef Py_ssize_t numbers = size * (size + classes + self.summary.matrix.width + 1)
        cdef Py_ssize_t spare = max(
            self.encoder.scratch_bytes(longest),
            self.scorer.scratch_bytes(longest),
            self.labeller.scratch_bytes(),
            rule_bytes(longest),
            (_eisner.scratch_bytes(longest, False) if projective else 0),
            (0 if projective else _edmonds.scratch_bytes(longest, False)),
        )
        cdef uint8_t[::1] memory = self._memory(64 + 4 * numbers + GROUP * state_bytes + spare)
        job.scores = <float *>on_line(<char *>&memory[0])
        job.classes = job.scores + size * size
        job.tags = job.classes + size * self.labeller.output.matrix.width
        job.hidden = job.classes + size * classes
        job.tree = <int32_t *>(job.hidden + size * self.summary.matrix.width)
        cdef uint8_t *states = <uint8_t *>(job.tree + size)
        job.scratch = <char *>states + GROUP * state_bytes

        cdef const int64_t[::1] order = _ALONE
        if count > 1:
            order = np.argsort(lengths).astype(np.int64, copy=False)
        cdef Group group
        cdef int row
        with nogil:
            while first < count and failed < 0:
                group.count = min(count - first, <Py_ssize_t>GROUP)
                state_bytes = (lengths[order[count - 1 - first]] + 1) * 2 * self.encoder.width
                for row in range(group.count):
                    sentence = order[count - 1 - first - row]
                    group.lengths[row] = lengths[sentence]
                    group.slots[row] = &slots[starts[sentence]]
                    group.states[row] = states + row * state_bytes
                self.encoder.run(&group, &table[0, 0], job.scratch)
                for row in range(group.count):
                    sentence = order[count - 1 - first - row]
                    if not self._tree(&job, group.states[row], lengths[sentence]):
                        failed = sentence
                        break
                    self._labels(&job, group.states[row], lengths[sentence], starts[sentence])
                    self._tags(&job, group.states[row], lengths[sentence], starts[sentence])
                    if rules is not None:
                        self._keep(&job, rules, lengths[sentence], starts[sentence])
                    if head_temperature:
                        self._confidence(&job, lengths[sentence], starts[sentence])
                first += group.count
        if failed >= 0:
            raise NoTreeError(failed)
        return (
            integers[:words],
            integers[words : 2 * words],
            integers[2 * words : 3 * words],
            summaries,
            floats[:words],
            floats[words : 2 * words],
            integers[3 * words :].reshape(words, CANDIDATES),
            floats[3 * words :].reshape(words, CANDIDATES),
            floats[2 * words : 3 * words],
        )
