# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# distutils: extra_compile_args = -O3 -fno-trapping-math
"""Inner loops of one direction of an LSTM. Callers guarantee that indices are in range."""

import numpy as np

from libc.stdint cimport int64_t

cdef extern from "lstm_cell.h" nogil:
    void lstm_forward(int, float*, const float*, const float*, float*, float*, float*)
    void lstm_backward(int, float*, float*, float*, float*, float*, const float*, const float*,
                       const float*)
    void cell_add(int, float*, const float*)


cdef class Cells:
    """The cells of `rows` steps. Every array is float32, and contiguous along its last axis.

    gates: [rows, 4 * width]. Activations replace the products, and gradients the activations.
    following: int64 [rows], the step that continues each one, or `rows` for none.
    """

    cdef float[:, :] gates
    cdef const int64_t[::1] following
    cdef float[:, ::1] cells
    cdef int width

    def __init__(self, gates, following):
        self.gates, self.following = gates, following
        self.width = gates.shape[1] // 4
        self.cells = np.zeros((len(gates) + 1, self.width), dtype=np.float32)

    def forward(self, Py_ssize_t start, Py_ssize_t end, const float[::1] bias,
                float[:, ::1] incoming, float[:, :] hidden):
        """Write the steps' states to `hidden`, and to the following rows of `incoming`."""
        cdef Py_ssize_t row, after
        with nogil:
            for row in range(start, end):
                after = self.following[row]
                lstm_forward(self.width, &self.gates[row, 0], &bias[0], &self.cells[row, 0],
                             &self.cells[after, 0], &incoming[after, 0], &hidden[row, 0])
            self.cells[self.gates.shape[0], :] = 0

    def backward(self, Py_ssize_t start, Py_ssize_t end, float[::1] d_bias,
                 const float[:, ::1] d_incoming, const float[:, :] d_hidden):
        """The steps that follow these must be done. The last row of `d_incoming` is zero."""
        cdef Py_ssize_t row, after
        cdef int width = self.width
        cdef float *gates
        with nogil:
            for row in range(start, end):
                after, gates = self.following[row], &self.gates[row, 0]
                lstm_backward(width, gates, gates + width, gates + 2 * width, gates + 3 * width,
                              &self.cells[row, 0], &self.cells[after, 0], &d_incoming[after, 0],
                              &d_hidden[row, 0])
                cell_add(4 * width, &d_bias[0], gates)
