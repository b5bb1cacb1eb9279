# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-trapping-math -g0
"""The BiLSTM on 8-bit states, a few sentences at a time so that its work stays in cache."""

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t
from libc.string cimport memset

from .matrices cimport ByteLayer, Kernels

import numpy as np

cdef extern from "layers.h" nogil:
    void prefetch(const void *start, Py_ssize_t size)

cdef enum:
    GROUP = 12  # sentences that advance together: two of the product's tiles


cdef struct Pass:
    # One direction of one layer, over one group of sentences in order of falling length.
    int count
    int width
    int backwards
    int lengths[GROUP]
    const int32_t *slots[GROUP]  # the first layer's input: each word's row of `table`
    const int16_t *table
    const uint8_t *inputs[GROUP]  # a later layer's input: [length + 1, 2 * width]
    uint8_t *outputs[GROUP]  # [length + 1, 2 * width]
    float *gates
    float *cells


cdef inline Py_ssize_t _place(Pass *run, int row, int step) noexcept nogil:
    return run.lengths[row] - step if run.backwards else step


cdef inline const int16_t *_cached_gates(Pass *run, int row, int step) noexcept nogil:
    cdef Py_ssize_t place = _place(run, row, step)
    cdef Py_ssize_t slot = run.slots[row][place - 1] if place else 0
    return run.table + (2 * slot + run.backwards) * 4 * run.width


cdef void _run(Pass *run, ByteLayer entry, ByteLayer recurrent) noexcept nogil:
    cdef const Kernels *kernels = recurrent.kernels
    cdef int width = run.width, size = 4 * run.width, active = run.count, step, row
    cdef const uint8_t *inputs[GROUP]
    cdef uint8_t *states[GROUP]
    memset(run.cells, 0, run.count * width * sizeof(float))
    for step in range(run.lengths[0] + 1):
        while run.lengths[active - 1] < step:
            active -= 1
        if entry is None:
            for row in range(active):
                kernels.expand_gates(_cached_gates(run, row, step), size, run.gates + row * size)
        else:
            for row in range(active):
                inputs[row] = run.inputs[row] + _place(run, row, step) * 2 * width
            kernels.product(&entry.matrix, inputs, active, entry.bias, 0, run.gates)
        if step:
            kernels.product(
                &recurrent.matrix, <const uint8_t **>states, active, run.gates, size, run.gates
            )
        for row in range(active):
            if entry is None and step < run.lengths[row]:
                # A rare word's row is in main memory. Fetch it while the gates are computed.
                prefetch(_cached_gates(run, row, step + 1), size * sizeof(int16_t))
            states[row] = run.outputs[row] + (2 * _place(run, row, step) + run.backwards) * width
            kernels.update_cell(run.gates + row * size, run.cells + row * width, width, states[row])


def encode(
    list layers,
    const int16_t[:, ::1] table,
    const int32_t[::1] slots,
    const int64_t[::1] starts,
    const int32_t[::1] lengths,
):
    """Return the top layer's states, uint8 [B, N + 1, 2 * width]. Padding is left unwritten.

    `layers` holds (input layer or None, recurrent layer) for each layer and direction. `table`
    is [types, 8 * width]: the first layer's gate inputs, with the root in row 0. `slots` [n]
    gives each word's row, and sentence b is the `lengths[b]` words from `starts[b]`.
    """
    cdef int width = table.shape[1] // 8, depth = len(layers) // 2, layer, direction, row
    cdef Py_ssize_t first, sentence, longest = 0
    for sentence in range(lengths.shape[0]):
        if not 0 <= starts[sentence] <= starts[sentence] + lengths[sentence] <= slots.shape[0]:
            raise IndexError(f"Sentence {sentence} lies outside the words.")
        longest = max(longest, lengths[sentence])
    cdef const int64_t[::1] order = np.argsort(lengths, kind="stable")[::-1].astype(np.int64)
    result = np.empty((lengths.shape[0], longest + 1, 2 * width), dtype=np.uint8)
    cdef uint8_t[:, :, ::1] states = result
    cdef uint8_t[:, :, :, ::1] between = np.empty((2, GROUP, longest + 1, 2 * width), np.uint8)
    cdef float[::1] scratch = np.empty(GROUP * 5 * width + 16, dtype=np.float32)
    cdef ByteLayer entry, recurrent
    cdef Pass run
    run.width = width
    run.table = &table[0, 0]
    run.gates = <float *>((<size_t>&scratch[0] + 63) & ~<size_t>63)
    run.cells = run.gates + GROUP * 4 * width
    for first in range(0, lengths.shape[0], GROUP):
        run.count = min(lengths.shape[0] - first, <Py_ssize_t>GROUP)
        for layer in range(depth):
            for row in range(run.count):
                sentence = order[first + row]
                run.lengths[row] = lengths[sentence]
                run.slots[row] = &slots[starts[sentence]]
                run.inputs[row] = &between[(layer + 1) % 2, row, 0, 0]
                if layer == depth - 1:
                    run.outputs[row] = &states[sentence, 0, 0]
                else:
                    run.outputs[row] = &between[layer % 2, row, 0, 0]
            for direction in range(2):
                entry, recurrent = layers[2 * layer + direction]
                run.backwards = direction
                with nogil:
                    _run(&run, entry, recurrent)
    return result
