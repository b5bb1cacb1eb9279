/* The table of a training step's float loops, for each instruction set. Widths are multiples of PANEL. */
#ifndef DISTPARSE_TRAINING_STEPS_H
#define DISTPARSE_TRAINING_STEPS_H

#include "steps.h"

#define STRIP 768 /* These columns of a large right factor, */
#define DEEP 32   /* and these rows, stay in the cache together. */

INLINE int at_most(int x, int limit) { return x < limit ? x : limit; }

typedef struct {
    float *values;
    ptrdiff_t down, across; /* from a row to the next, and from a column to the next */
} View;

INLINE View from(View m, ptrdiff_t row, ptrdiff_t column) {
    m.values += row * m.down + column * m.across;
    return m;
}

/* A layer norm of one row, with the dropout before it. */
typedef struct {
    const float *gain, *bias;
    int width;
    float epsilon, rate;
    uint32_t seed;
} Norm;

/* A hash of the place decides what is dropped, so the backward pass needs no stored mask. */
INLINE float dropout_factor(Norm norm, int place) {
    uint32_t bits = (norm.seed + (uint32_t)place) * 0x9e3779b1u;
    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return (int32_t)(bits >> 8) < (int32_t)(norm.rate * (1 << 24)) ? 0 : 1 / (1 - norm.rate);
}

typedef struct {
    void (*multiply)(View, View, View, int, int, int, int);
    void (*transpose)(View, View, int, int);
    void (*activate)(float *, float *, ptrdiff_t);
    float (*norm)(Norm, const float *, float *, float *);
    void (*norm_gradient)(Norm, const float *, float, float *, float *);
    void (*softmax)(float *, int, int, float);
    void (*softmax_gradient)(const float *, float *, int, int, float);
} TrainingSteps;

/* The first PANEL columns `c` of a matrix [height][width], whose rows start `at`. */
#define EACH_CELL \
    for (ptrdiff_t at = 0; at < (ptrdiff_t)height * width; at += width) \
        VECTOR_LOOP for (ptrdiff_t c = 0; c < PANEL; c++)

#define NAMED(name) training_##name##_portable
#define TARGET
#define ROWS 4
#ifdef __GNUC__
#define LANES 4
#else
#define LANES 1
#define UNROLLED
#endif
#include "training_loops.h"

#ifdef DISTPARSE_X86
#define NAMED(name) training_##name##_avx2
#define TARGET AVX2
#define ROWS 4
#define LANES 8
#include "training_loops.h"

#define NAMED(name) training_##name##_avx512
#define TARGET AVX512
#define ROWS 8
#define LANES 16
#include "training_loops.h"
#endif

/* For the kernels of this name, which the CPU is known to run. */
static inline const TrainingSteps *training_steps_named(const char *name) {
#ifdef DISTPARSE_X86
    if (!strcmp(name, "avx2")) return &training_steps_avx2;
    if (!strcmp(name, "avx512")) return &training_steps_avx512;
#endif
    return &training_steps_portable;
}

#endif
