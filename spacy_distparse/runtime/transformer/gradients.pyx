# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-trapping-math -g0
"""The float steps of a transformer layer in training, with their gradients. See gradients.pyi."""

from libc.math cimport sqrtf
from libc.stdint cimport int64_t, uint32_t

from ..kernels.matrices cimport PANEL, in_panels, kernels_named

import numpy as np

from ..kernels.quantise import aligned_empty

cdef extern from "training_steps.h" nogil:
    ctypedef struct View:
        float *values
        Py_ssize_t down, across

    ctypedef struct Norm:
        const float *gain
        const float *bias
        int width
        float epsilon, rate
        uint32_t seed

    ctypedef struct TrainingSteps:
        void multiply(View, View, View, int, int, int, int) noexcept nogil
        void transpose(View, View, int, int) noexcept nogil
        void activate(float *, float *, Py_ssize_t) noexcept nogil
        float norm(Norm, const float *, float *, float *) noexcept nogil
        void norm_gradient(Norm, const float *, float, float *, float *) noexcept nogil
        void softmax(float *, int, int, float) noexcept nogil
        void softmax_gradient(const float *, float *, int, int, float) noexcept nogil

    const TrainingSteps *training_steps_named(const char *name)


cdef const TrainingSteps *_steps(str instructions) except NULL:
    return training_steps_named(kernels_named(instructions).name)


cdef View _view(const float[:, :] matrix) noexcept:
    return View(<float *>&matrix[0, 0], matrix.strides[0] // 4, matrix.strides[1] // 4)


cdef inline View _transposed(View m) noexcept nogil:
    return View(m.values, m.across, m.down)


cdef _check_shapes(shape, arrays):
    if shape[1] % PANEL or any(array.shape != shape for array in arrays):
        raise ValueError("The arrays must have one shape, whose width is a multiple of 16.")


def multiply(left, right, out, str instructions, bint adds=False):
    cdef const TrainingSteps *steps = _steps(instructions)
    cdef View a = _view(left), b = _view(right), c = _view(out)
    cdef int height = len(left), depth = len(right), width = right.shape[1]
    _check_shapes((height, width), [out])
    if left.shape[1] != depth or b.across != 1 or c.across != 1:
        raise ValueError("The factors do not fit each other.")
    with nogil:
        steps.multiply(a, b, c, height, depth, width, adds)
    return out


def activate(values, out, str instructions):
    cdef const TrainingSteps *steps = _steps(instructions)
    cdef float[:, ::1] x = values, y = out
    _check_shapes(values.shape, [out])
    with nogil:
        steps.activate(&x[0, 0], &y[0, 0], x.shape[0] * x.shape[1])
    return out


cdef class AddNorm:
    cdef const TrainingSteps *steps
    cdef Norm norm
    cdef const float[::1] gain, bias
    cdef float[:, ::1] standardised
    cdef float[::1] scales

    def __init__(self, gain, bias, float epsilon, float rate, uint32_t seed, str instructions):
        _check_shapes(gain[None].shape, [bias[None]])
        self.steps, self.gain, self.bias = _steps(instructions), gain, bias
        self.norm = Norm(&self.gain[0], &self.bias[0], len(gain), epsilon, rate, seed)

    def forward(self, states, changes, out):
        _check_shapes((len(states), self.norm.width), [states, changes, out])
        self.standardised, self.scales = changes, np.empty(len(states), dtype=np.float32)
        cdef float[:, ::1] x = states, result = out
        cdef Norm norm = self.norm
        cdef Py_ssize_t row
        with nogil:
            for row in range(x.shape[0]):
                norm.seed += norm.width
                self.scales[row] = self.steps.norm(
                    norm, &x[row, 0], &self.standardised[row, 0], &result[row, 0]
                )
        return out

    def backward(self, d_states, d_changes):
        _check_shapes((self.standardised.shape[0], self.norm.width), [d_states, d_changes])
        cdef float[:, ::1] d_x = d_states, d_y = d_changes
        cdef Norm norm = self.norm
        cdef Py_ssize_t row
        with nogil:
            for row in range(d_x.shape[0]):
                norm.seed += norm.width
                self.steps.norm_gradient(
                    norm, &self.standardised[row, 0], self.scales[row], &d_x[row, 0], &d_y[row, 0]
                )


cdef class Attention:
    cdef const TrainingSteps *steps
    cdef const int64_t[::1] lengths
    cdef float[:, ::1] inputs, scratch
    cdef int heads, width, size
    cdef float sharpness

    def __init__(self, inputs, lengths, int heads, str instructions):
        if heads < 1 or inputs.shape[1] % (3 * heads * PANEL):
            raise ValueError("A head's width is not a multiple of 16.")
        if lengths.min() < 1 or lengths.sum() != len(inputs):
            raise ValueError("The lengths do not fit the rows.")
        self.steps, self.inputs, self.lengths = _steps(instructions), inputs, lengths
        self.heads, self.width = heads, inputs.shape[1] // 3
        self.size = self.width // heads
        self.sharpness = 1 / sqrtf(self.size)
        padded = in_panels(lengths.max())
        self.scratch = aligned_empty((3, padded * max(padded, self.size)), np.float32)

    def forward(self, out):
        _check_shapes((self.inputs.shape[0], self.width), [out])
        self._each_head(out, None)
        return out

    def backward(self, d_out, d_inputs):
        _check_shapes((self.inputs.shape[0], self.width), [d_out])
        _check_shapes((self.inputs.shape[0], 3 * self.width), [d_inputs])
        self._each_head(d_out, d_inputs)
        return d_inputs

    cdef _each_head(self, float[:, ::1] outputs, float[:, ::1] d_inputs):
        cdef Py_ssize_t first = 0, sequence, head, column
        cdef bint is_forward = d_inputs is None
        with nogil:
            for sequence in range(self.lengths.shape[0]):
                for head in range(self.heads):
                    column = head * self.size
                    self._head(
                        self.lengths[sequence],
                        &self.inputs[first, column],
                        View(&outputs[first, column], self.width, 1),
                        NULL if is_forward else &d_inputs[first, column],
                    )
                first += self.lengths[sequence]

    cdef inline View _part(self, float *inputs, int number) noexcept nogil:
        """The queries (0), keys (1) or values (2) of a head."""
        return View(inputs + number * self.width, 3 * self.width, 1)

    cdef void _head(self, int length, float *inputs, View out, float *d_inputs) noexcept nogil:
        """Write `out`; or, with `d_inputs`, read it as a gradient. The shares are not kept.

        They have a column for each query, so that the softmax treats many queries at once.
        """
        cdef int padded = in_panels(length), size = self.size
        cdef View queries = self._part(inputs, 0), keys = self._part(inputs, 1)
        cdef View values = self._part(inputs, 2)
        cdef View shares = View(&self.scratch[1, 0], padded, 1)
        cdef View d = View(&self.scratch[2, 0], padded, 1)
        self._compare(keys, queries, length, shares)
        self.steps.softmax(shares.values, length, padded, self.sharpness)
        if d_inputs == NULL:
            self.steps.multiply(_transposed(shares), values, out, length, length, size, 0)
            return
        self._compare(values, out, length, d)
        self.steps.softmax_gradient(shares.values, d.values, length, padded, self.sharpness)
        self.steps.multiply(_transposed(d), keys, self._part(d_inputs, 0), length, length, size, 0)
        self.steps.multiply(d, queries, self._part(d_inputs, 1), length, length, size, 0)
        self.steps.multiply(shares, out, self._part(d_inputs, 2), length, length, size, 0)

    cdef void _compare(self, View left, View right, int length, View out) noexcept nogil:
        """out = left @ right.T. The columns that pad it repeat the last."""
        cdef View turned = View(&self.scratch[0, 0], out.down, 1)
        self.steps.transpose(right, turned, length, self.size)
        self.steps.multiply(left, turned, out, length, self.size, out.down, 0)
