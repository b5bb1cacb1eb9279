/* One table of functions for each instruction set, and the question of which the CPU can run. */
#ifndef DISTPARSE_KERNELS_H
#define DISTPARSE_KERNELS_H

#include "layers.h"

typedef struct {
    const char *name;
    void (*product)(PRODUCT_ARGUMENTS);
    void (*multiply)(MULTIPLY_ARGUMENTS);
    void (*expand_gates)(const int16_t *, int, float *);
    void (*store_gates)(const float *, int, int16_t *);
    void (*update_cell)(float *, float *, int, uint8_t *);
    void (*rectify)(float *, ptrdiff_t);
    int (*best_place)(const float *, int);
    float (*exponentiate)(float *, int, float);
    void (*add_stored)(const int16_t *, int, float *);
    Range (*round_row)(const float *, int, uint8_t *);
    void (*restore_row)(Range, const float *, const float *, int, float *);
} Kernels;

#define DEFINE_KERNELS(NAME, TARGET, MULTIPLY, UPDATE_CELL, BEST_PLACE) \
    TARGET static void expand_##NAME(const int16_t *x, int n, float *y) { expand_gates(x, n, y); } \
    TARGET static void store_##NAME(const float *x, int n, int16_t *y) { store_gates(x, n, y); } \
    TARGET static void cell_##NAME(float *gates, float *cell, int width, uint8_t *state) { \
        UPDATE_CELL(gates, cell, width, state); \
    } \
    TARGET static void rectify_##NAME(float *x, ptrdiff_t n) { rectify(x, n); } \
    TARGET static int best_##NAME(const float *x, int n) { return BEST_PLACE(x, n); } \
    TARGET static float exp_##NAME(float *x, int n, float by) { return exponentiate(x, n, by); } \
    TARGET static void add_##NAME(const int16_t *x, int n, float *y) { add_stored(x, n, y); } \
    TARGET static Range round_##NAME(const float *x, int n, uint8_t *y) { return round_row(x, n, y); } \
    TARGET static void restore_##NAME(Range range, const float *sums, const float *bias, int n, float *x) { \
        restore_row(range, sums, bias, n, x); \
    } \
    static const Kernels kernels_##NAME = { \
        #NAME,       product_##NAME, MULTIPLY,        expand_##NAME,  store_##NAME, \
        cell_##NAME, rectify_##NAME, best_##NAME,     exp_##NAME,     add_##NAME, \
        round_##NAME, restore_##NAME, \
    };

#define ANY_CPU
DEFINE_KERNELS(portable, ANY_CPU, multiply_portable, update_cell, best_place)
#ifdef DISTPARSE_X86
DEFINE_KERNELS(avx2, AVX2, multiply_avx2, update_cell, best_place_avx2)
DEFINE_KERNELS(avx512, AVX512, multiply_avx512, update_cell_avx512, best_place_avx512)
#endif
#ifdef DOTPROD
DEFINE_KERNELS(dotprod, ANY_CPU, multiply_portable, update_cell, best_place)
#endif

/* Fills `found` with up to three tables that this CPU runs, slowest first; returns how many. */
static inline int supported_kernels(const Kernels **found) {
    int count = 0;
    found[count++] = &kernels_portable;
#ifdef DISTPARSE_X86
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        found[count++] = &kernels_avx2;
        if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
            __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
            found[count++] = &kernels_avx512;
    }
#endif
#ifdef DOTPROD
    if (HAS_DOTPROD) found[count++] = &kernels_dotprod;
#endif
    return count;
}

#endif
