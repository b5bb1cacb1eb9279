# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-trapping-math -g0
"""Linear layers whose every row is computed alone, on the instructions that the CPU has."""

import numpy as np

from .quantise import PackedWeights, aligned, pack, pad, round_up

cdef enum:
    ROWS_AT_ONCE = 48
    BYTES_AT_ONCE = 1 << 14

cdef const Kernels *_found[3]
cdef int _found_count = supported_kernels(_found)


def supported_instructions():
    """The kernels that this CPU says it can run, slowest first."""
    return [_found[i].name.decode() for i in range(_found_count)]


cdef const Kernels *kernels_named(str instructions) except NULL:
    return _found[<int>supported_instructions().index(instructions)]


cdef void *_address(array):
    return <void *><size_t>array.ctypes.data


cdef _check_inputs(Py_ssize_t expected, Py_ssize_t found):
    if found != expected:
        raise ValueError(f"Expected {expected} inputs, not {found}.")


cdef class QuantisedLayer:
    """An 8-bit linear layer over LSTM states. `weights` is [outputs, inputs], or packed already.

    Both sizes are padded with zeros to a multiple of 16.
    """

    def __init__(self, weights, bias, str instructions):
        packed = weights if isinstance(weights, PackedWeights) else pack(weights)
        self.matrix.width, self.matrix.depth = packed.shape
        bias = aligned(pad(bias, self.matrix.width))
        columns = packed.columns() if instructions == "portable" else packed.panels
        self._arrays = packed, bias, columns
        self.kernels = kernels_named(instructions)
        self.bias = <float *>_address(bias)
        self.matrix.columns = <int8_t *>_address(columns)
        self.matrix.weights = <int8_t *>_address(packed.panels)
        self.matrix.offsets = <int16_t *>_address(packed.offsets)
        self.matrix.totals = <int32_t *>_address(packed.totals)
        self.matrix.scales = <float *>_address(packed.scales)

    def __call__(self, const uint8_t[:, ::1] states):
        """Apply the layer to `states` [n, padded inputs], stored as 128 + 127 * value."""
        _check_inputs(self.matrix.depth, states.shape[1])
        result = np.empty((states.shape[0], self.matrix.width), dtype=np.float32)
        cdef float[:, ::1] out = result
        cdef const uint8_t *rows[ROWS_AT_ONCE]
        cdef Py_ssize_t first = 0, count, row
        with nogil:
            while first < states.shape[0]:
                count = min(states.shape[0] - first, <Py_ssize_t>ROWS_AT_ONCE)
                for row in range(count):
                    rows[row] = &states[first + row, 0]
                self.kernels.product(&self.matrix, rows, count, self.bias, 0, &out[first, 0])
                first += count
        return result


cdef class FloatLayer:
    """A float32 linear layer. `weights` is [outputs, inputs].

    A BLAS library rounds a row differently as the batch around it changes; this never does.
    The outputs that pad the layer to a multiple of 16 hold `padding`.
    """

    def __init__(self, weights, bias, str instructions, float padding=0.0):
        self.outputs, self.inputs = weights.shape
        width = round_up(self.outputs)
        panels = pad(weights, width, self.inputs).reshape(-1, PANEL, self.inputs)
        panels = aligned(panels.transpose(0, 2, 1))
        bias = aligned(pad(bias, width, value=padding))
        self._arrays = panels, bias
        self.kernels = kernels_named(instructions)
        self.matrix.width = width
        self.matrix.depth = self.inputs
        self.matrix.weights = <float *>_address(panels)
        self.matrix.bias = <float *>_address(bias)

    cdef void apply(self, const float *rows, Py_ssize_t stride, Py_ssize_t count, float *out) noexcept nogil:
        self.kernels.multiply(&self.matrix, rows, stride, count, out)

    def __call__(self, const float[:, ::1] rows):
        """Apply the layer to `rows` [n, inputs], giving [n, padded outputs]."""
        _check_inputs(self.inputs, rows.shape[1])
        result = np.empty((rows.shape[0], self.matrix.width), dtype=np.float32)
        cdef float[:, ::1] out = result
        with nogil:
            self.apply(&rows[0, 0], rows.shape[1], rows.shape[0], &out[0, 0])
        return result

    def best(self, const float[:, ::1] rows):
        """The highest output for each of `rows` [n, inputs], as int32 [n]. Pad with -inf."""
        _check_inputs(self.inputs, rows.shape[1])
        result = np.empty(rows.shape[0], dtype=np.int32)
        cdef int32_t[::1] best = result
        cdef float[:, ::1] scores = np.empty((ROWS_AT_ONCE, self.matrix.width), dtype=np.float32)
        cdef Py_ssize_t first = 0, count, row
        with nogil:
            while first < rows.shape[0]:
                count = min(rows.shape[0] - first, <Py_ssize_t>ROWS_AT_ONCE)
                self.apply(&rows[first, 0], rows.shape[1], count, &scores[0, 0])
                for row in range(count):
                    best[first + row] = self.kernels.best_place(&scores[row, 0], self.matrix.width)
                first += count
        return result


cdef class RoundingLayer(FloatLayer):
    """The same through an 8-bit product. It rounds each row over the row's own range."""

    def __init__(self, weights, bias, str instructions, float padding=0.0):
        super().__init__(weights, bias, instructions, padding)
        if self.inputs > BYTES_AT_ONCE:
            raise ValueError(f"A layer can have at most {BYTES_AT_ONCE:,} inputs.")
        self.rounded = QuantisedLayer(weights, np.zeros(len(weights)), instructions)
        self.sums = self.rounded(np.full((1, self.rounded.matrix.depth), 255, dtype=np.uint8))[0]

    cdef void apply(self, const float *rows, Py_ssize_t stride, Py_ssize_t count, float *out) noexcept nogil:
        cdef Py_ssize_t depth = self.rounded.matrix.depth, width = self.matrix.width, size, row
        cdef uint8_t rounded[BYTES_AT_ONCE]  # A row's padding meets weights of 0.
        cdef const uint8_t *starts[ROWS_AT_ONCE]
        cdef Range ranges[ROWS_AT_ONCE]
        while count:
            size = min(count, BYTES_AT_ONCE // depth, <Py_ssize_t>ROWS_AT_ONCE // 2)
            for row in range(size):
                starts[row] = rounded + row * depth
                ranges[row] = self.kernels.round_row(rows + row * stride, self.inputs, rounded + row * depth)
            self.kernels.product(&self.rounded.matrix, starts, size, self.rounded.bias, 0, out)
            for row in range(size):
                self.kernels.restore_row(ranges[row], &self.sums[0], self.matrix.bias, width, out + row * width)
            rows, out, count = rows + size * stride, out + size * width, count - size
