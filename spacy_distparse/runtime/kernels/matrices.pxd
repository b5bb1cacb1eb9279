from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t


cdef extern from "kernels.h" nogil:
    enum: PANEL

    ctypedef struct Matrix:
        int depth
        int width
        const int8_t *columns
        const int8_t *weights
        const int16_t *offsets
        const int32_t *totals
        const float *scales

    ctypedef struct FloatMatrix:
        int depth
        int width
        const float *weights
        const float *bias

    ctypedef struct Range:
        pass

    ctypedef struct Kernels:
        const char *name
        void product(const Matrix *, const uint8_t **, int, const float *, Py_ssize_t, float *) noexcept nogil
        void multiply(const FloatMatrix *, const float *, Py_ssize_t, Py_ssize_t, float *) noexcept nogil
        void expand_gates(const int16_t *, int, float *) noexcept nogil
        void store_gates(const float *, int, int16_t *) noexcept nogil
        void add_stored(const int16_t *, int, float *) noexcept nogil
        void update_cell(float *, float *, int, uint8_t *) noexcept nogil
        void rectify(float *, Py_ssize_t) noexcept nogil
        int best_place(const float *, int) noexcept nogil
        float exponentiate(float *, int, float) noexcept nogil
        Range round_row(const float *, int, uint8_t *) noexcept nogil
        void restore_row(Range, const float *, const float *, int, float *) noexcept nogil

    int supported_kernels(const Kernels **found)


cdef const Kernels *kernels_named(str instructions) except NULL


cdef class QuantisedLayer:
    cdef const Kernels *kernels
    cdef Matrix matrix
    cdef const float *bias
    cdef object _arrays


cdef class FloatLayer:
    cdef const Kernels *kernels
    cdef FloatMatrix matrix
    cdef readonly int inputs, outputs
    cdef object _arrays

    cdef void apply(self, const float *rows, Py_ssize_t stride, Py_ssize_t count, float *out) noexcept nogil


cdef class RoundingLayer(FloatLayer):
    cdef QuantisedLayer rounded
    cdef const float[::1] sums


cdef inline Py_ssize_t in_panels(Py_ssize_t size) noexcept nogil:
    return (size + PANEL - 1) & ~(PANEL - 1)


cdef inline char *on_line(char *memory) noexcept nogil:
    """The next start of a cache line."""
    return <char *>((<size_t>memory + 63) & ~<size_t>63)
