/* The float loops around the 8-bit products, in plain C that compilers vectorise.
 *
 * kernels.h compiles each once for every instruction set. Widths are multiples of PANEL. Every
 * row takes the same instructions wherever it stands, so rounding never depends on the batch.
 */
#ifndef DISTPARSE_LAYERS_H
#define DISTPARSE_LAYERS_H

#include <math.h>
#include <string.h>

#include "products.h"

#define GATE_STEPS 1024.0f /* the cache of word types is 16-bit, in steps of 1 / GATE_STEPS */

typedef struct {
    int depth, width;
    const float *weights; /* [width / 16][depth][16] */
    const float *bias;    /* [width] */
} FloatMatrix;

INLINE float at_least(float x, float floor) { return x > floor ? x : floor; }

INLINE uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, 4);
    return bits;
}

INLINE float from_bits(uint32_t bits) {
    float x;
    memcpy(&x, &bits, 4);
    return x;
}

/* x within [-limit, limit], as two integer minimums: compilers make slow blends of the float
 * comparisons. Positive floats sort as signed integers do, negative ones as unsigned. */
INLINE float clamp(float x, float limit) {
    const int32_t high = (int32_t)bits_of(limit), value = (int32_t)bits_of(x);
    const uint32_t low = bits_of(-limit), capped = (uint32_t)(value < high ? value : high);
    return from_bits(capped < low ? capped : low);
}

/* A rational fit to tanh, within 1e-4. */
INLINE float quick_tanh(float x) {
    x = clamp(x, 5.0f);
    const float square = x * x;
    return x * (0.99984336f + square * (0.10225329f + square * 0.00067016262f)) /
           (1.0f + square * (0.43511833f + square * 0.012795477f));
}

/* exp(x) for x <= 0, within 1e-5 of its size. Below 2^-80 it is 0, as for a forbidden arc. */
INLINE float quick_exp(float x) {
    const float power = clamp(x * 1.44269504f, 127.0f);
    const int32_t whole = (int32_t)(power - 0.5f);
    const float y = (power - (float)whole) * 0.69314718f;
    const float rest = 1 + y * (1 + y * (0.5f + y * (1 / 6.f + y * (1 / 24.f + y * (1 / 120.f)))));
    /* Stopping at 2^-80 keeps later products clear of slow denormal numbers. */
    return from_bits(whole < -80 ? 0 : (uint32_t)(whole + 127) << 23) * rest;
}

/* out[r] = x[r * stride ...] @ matrix + bias. Rows of x may overlap, as windows do. */
#define MULTIPLY_ARGUMENTS \
    const FloatMatrix *m, const float *x, ptrdiff_t stride, ptrdiff_t count, float *out

static void multiply_portable(MULTIPLY_ARGUMENTS) {
    for (int column = 0; column < m->width; column += PANEL) {
        const float *panel = m->weights + (ptrdiff_t)column * m->depth;
        for (ptrdiff_t r = 0; r < count; r += 4) {
            /* A short last tile repeats its first row. */
            const float *x0 = x + r * stride, *x1 = r + 1 < count ? x0 + stride : x0;
            const float *x2 = r + 2 < count ? x1 + stride : x0;
            const float *x3 = r + 3 < count ? x2 + stride : x0;
            float sums[4][PANEL];
            for (int c = 0; c < PANEL; c++)
                sums[0][c] = sums[1][c] = sums[2][c] = sums[3][c] = m->bias[column + c];
            for (ptrdiff_t k = 0; k < m->depth; k++) {
                const float *w = panel + k * PANEL;
                const float a0 = x0[k], a1 = x1[k], a2 = x2[k], a3 = x3[k];
                VECTOR_LOOP for (int c = 0; c < PANEL; c++) {
                    sums[0][c] += a0 * w[c];
                    sums[1][c] += a1 * w[c];
                    sums[2][c] += a2 * w[c];
                    sums[3][c] += a3 * w[c];
                }
            }
            for (int i = 0; i < 4 && r + i < count; i++)
                memcpy(out + (r + i) * m->width + column, sums[i], sizeof sums[i]);
        }
    }
}

#ifdef DISTPARSE_X86
AVX2 INLINE void float_tile_avx2(MULTIPLY_ARGUMENTS, int column) {
    const ptrdiff_t depth = m->depth, width = m->width;
    const float *w = m->weights + column * depth;
    __m256 sums[TILE][2];
    UNROLLED for (int r = 0; r < count; r++) {
        sums[r][0] = _mm256_loadu_ps(m->bias + column);
        sums[r][1] = _mm256_loadu_ps(m->bias + column + 8);
    }
    for (ptrdiff_t k = 0; k < depth; k++, w += PANEL) {
        const __m256 left = _mm256_loadu_ps(w), right = _mm256_loadu_ps(w + 8);
        UNROLLED for (int r = 0; r < count; r++) {
            const __m256 a = _mm256_set1_ps(x[r * stride + k]);
            sums[r][0] = _mm256_fmadd_ps(a, left, sums[r][0]);
            sums[r][1] = _mm256_fmadd_ps(a, right, sums[r][1]);
        }
    }
    UNROLLED for (int r = 0; r < count; r++) {
        _mm256_storeu_ps(out + r * width + column, sums[r][0]);
        _mm256_storeu_ps(out + r * width + column + 8, sums[r][1]);
    }
}

/* Compilers keep the plain version's sums in memory, which halves its speed. */
AVX2 static void multiply_avx2(MULTIPLY_ARGUMENTS) {
    for (int column = 0; column < m->width; column += PANEL) {
        ptrdiff_t r = 0;
        for (; r + TILE <= count; r += TILE)
            float_tile_avx2(m, x + r * stride, stride, TILE, out + r * m->width, column);
        for (; r + 3 <= count; r += 3)
            float_tile_avx2(m, x + r * stride, stride, 3, out + r * m->width, column);
        if (count - r == 2) float_tile_avx2(m, x + r * stride, stride, 2, out + r * m->width, column);
        if (count - r == 1) float_tile_avx2(m, x + r * stride, stride, 1, out + r * m->width, column);
    }
}

/* The same sums in the same order, `panels` at once. */
AVX512 INLINE void float_tile_avx512(MULTIPLY_ARGUMENTS, int column, int panels) {
    const ptrdiff_t depth = m->depth, width = m->width;
    const float *w = m->weights + column * depth;
    __m512 sums[TILE][2];
    UNROLLED for (int r = 0; r < count; r++)
        UNROLLED for (int p = 0; p < panels; p++)
            sums[r][p] = _mm512_loadu_ps(m->bias + column + p * PANEL);
    for (ptrdiff_t k = 0; k < depth; k++, w += PANEL)
        UNROLLED for (int r = 0; r < count; r++)
            UNROLLED for (int p = 0; p < panels; p++)
                sums[r][p] = _mm512_fmadd_ps(_mm512_set1_ps(x[r * stride + k]),
                                             _mm512_loadu_ps(w + p * PANEL * depth), sums[r][p]);
    UNROLLED for (int r = 0; r < count; r++)
        UNROLLED for (int p = 0; p < panels; p++)
            _mm512_storeu_ps(out + r * width + column + p * PANEL, sums[r][p]);
}

AVX512 INLINE void float_column_avx512(MULTIPLY_ARGUMENTS, int column, int panels) {
    for (ptrdiff_t r = 0; r < count; r += TILE) {
        const float *in = x + r * stride;
        float *o = out + r * m->width;
        switch (count - r) {
        case 1: float_tile_avx512(m, in, stride, 1, o, column, panels); break;
        case 2: float_tile_avx512(m, in, stride, 2, o, column, panels); break;
        case 3: float_tile_avx512(m, in, stride, 3, o, column, panels); break;
        case 4: float_tile_avx512(m, in, stride, 4, o, column, panels); break;
        case 5: float_tile_avx512(m, in, stride, 5, o, column, panels); break;
        default: float_tile_avx512(m, in, stride, TILE, o, column, panels);
        }
    }
}

AVX512 static void multiply_avx512(MULTIPLY_ARGUMENTS) {
    int column = 0;
    for (; column + 2 * PANEL <= m->width; column += 2 * PANEL)
        float_column_avx512(m, x, stride, count, out, column, 2);
    if (column < m->width) float_column_avx512(m, x, stride, count, out, column, 1);
}
#endif

INLINE void prefetch(const void *start, ptrdiff_t size) {
#ifdef __GNUC__
    for (ptrdiff_t i = 0; i < size; i += 64) __builtin_prefetch((const char *)start + i, 0, 2);
#endif
}

INLINE void expand_gates(const int16_t *__restrict stored, int count, float *__restrict gates) {
    for (int i = 0; i < (count & ~15); i++) gates[i] = stored[i] * (1 / GATE_STEPS);
}

INLINE void add_stored(const int16_t *__restrict stored, int count, float *__restrict sums) {
    for (int i = 0; i < (count & ~15); i++) sums[i] += stored[i] * (1 / GATE_STEPS);
}

INLINE void store_gates(const float *__restrict gates, int count, int16_t *__restrict stored) {
    for (int i = 0; i < (count & ~15); i++) {
        const float steps = clamp(gates[i] * GATE_STEPS, 32767.0f);
        stored[i] = (int16_t)((int32_t)(steps + 32768.5f) - 32768);
    }
}

/* One LSTM step for one sentence. `gates` is [input, forget, candidate, output][width], with the
 * sigmoids' inputs already halved: sigmoid(x) = (1 + tanh(x / 2)) / 2. It is used as scratch.
 * The state, always within (-1, 1), leaves as 128 + 127 h. */
INLINE void update_cell(float *__restrict gates, float *__restrict cell, int width,
                        uint8_t *__restrict state) {
    width &= ~15;
    /* Short loops, so that the CPU overlaps the long divisions of many iterations. */
    for (int i = 0; i < 4 * width; i++) gates[i] = quick_tanh(gates[i]);
    const float *input = gates, *forget = gates + width, *candidate = gates + 2 * width;
    for (int i = 0; i < width; i++)
        cell[i] = 0.5f * ((cell[i] * forget[i] + cell[i]) + (candidate[i] * input[i] + candidate[i]));
    for (int i = 0; i < width; i++)
        state[i] = (uint8_t)(int32_t)(quick_tanh(cell[i]) * (gates[3 * width + i] * 63.5f + 63.5f) +
                                      128.5f);
}

#ifdef DISTPARSE_X86
/* As `quick_tanh`. The reciprocal, good to 14 bits, takes a fifth of a division's time. */
AVX512 INLINE __m512 tanh_avx512(__m512 x) {
    x = _mm512_range_ps(x, _mm512_set1_ps(5.0f), 2); /* the smaller size, with the sign of x */
    const __m512 square = x * x;
    return x * (0.99984336f + square * (0.10225329f + square * 0.00067016262f)) *
           _mm512_rcp14_ps(1.0f + square * (0.43511833f + square * 0.012795477f));
}

AVX512 INLINE void update_cell_avx512(float *gates, float *cell, int width, uint8_t *state) {
    for (int i = 0; i < width; i += PANEL) {
        const __m512 input = tanh_avx512(_mm512_loadu_ps(gates + i));
        const __m512 forget = tanh_avx512(_mm512_loadu_ps(gates + width + i));
        const __m512 candidate = tanh_avx512(_mm512_loadu_ps(gates + 2 * width + i));
        const __m512 old = _mm512_loadu_ps(cell + i);
        _mm512_storeu_ps(cell + i, 0.5f * ((old * forget + old) + (candidate * input + candidate)));
    }
    for (int i = 0; i < width; i += PANEL) {
        const __m512 output = tanh_avx512(_mm512_loadu_ps(gates + 3 * width + i));
        const __m512 h = tanh_avx512(_mm512_loadu_ps(cell + i)) * (output * 63.5f + 63.5f) + 128.5f;
        _mm_storeu_si128((__m128i *)(state + i), _mm512_cvtepi32_epi8(_mm512_cvttps_epi32(h)));
    }
}
#endif

INLINE void rectify(float *x, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < (count & ~15); i++) x[i] = at_least(x[i], 0.0f);
}

/* An integer that sorts as the float does, and the other way round. */
INLINE int32_t ordered(uint32_t bits) { return (int32_t)(bits ^ (uint32_t)((int32_t)bits >> 31) >> 1); }

/* Compilers vectorise a maximum of integers, but of floats only by ignoring infinities. */
INLINE float largest(const float *x, int count) {
    int32_t top = INT32_MIN;
    for (int i = 0; i < (count & ~15); i++) {
        const int32_t value = ordered(bits_of(x[i]));
        top = value > top ? value : top;
    }
    return from_bits((uint32_t)ordered((uint32_t)top));
}

/* The first place of the largest value. It has no branch to mispredict. */
INLINE int best_place(const float *x, int count) {
    const uint32_t top = bits_of(largest(x, count));
    uint32_t place = UINT32_MAX;
    for (int i = 0; i < (count & ~15); i++) {
        const uint32_t here = (uint32_t)i | -(uint32_t)(bits_of(x[i]) != top);
        place = here < place ? here : place;
    }
    return (int)place;
}

#ifdef DISTPARSE_X86
/* The earlier of `place` and the lowest bit of `found`, which counts from `start`. */
INLINE uint32_t earlier(uint32_t place, uint32_t start, uint32_t found) {
    const uint32_t here = (start + __builtin_ctz(found | 1u << PANEL)) | ((found - 1) & 1u << 31);
    return here < place ? here : place;
}

/* As `best_place`. A comparison's mask saves the second reduction across a register. */
AVX2 INLINE int best_place_avx2(const float *x, int count) {
    __m256 tops = _mm256_loadu_ps(x);
    for (int i = 8; i < count; i += 8) tops = _mm256_max_ps(_mm256_loadu_ps(x + i), tops);
    tops = _mm256_max_ps(tops, _mm256_permute2f128_ps(tops, tops, 1));
    tops = _mm256_max_ps(tops, _mm256_permute_ps(tops, 0x4e));
    tops = _mm256_max_ps(tops, _mm256_permute_ps(tops, 0xb1));
    uint32_t place = 1u << 31; /* which stays if the top is NaN */
    for (int i = 0; i < count; i += PANEL) {
        const int low = _mm256_movemask_ps(_mm256_cmp_ps(_mm256_loadu_ps(x + i), tops, _CMP_EQ_OQ));
        const int high = _mm256_movemask_ps(_mm256_cmp_ps(_mm256_loadu_ps(x + i + 8), tops, _CMP_EQ_OQ));
        place = earlier(place, i, low | high << 8);
    }
    return place & INT32_MAX;
}

AVX512 INLINE int best_place_avx512(const float *x, int count) {
    __m512 tops = _mm512_loadu_ps(x);
    for (int i = PANEL; i < count; i += PANEL) tops = _mm512_max_ps(_mm512_loadu_ps(x + i), tops);
    tops = _mm512_set1_ps(_mm512_reduce_max_ps(tops));
    uint32_t place = 1u << 31; /* which stays if the top is NaN */
    for (int i = 0; i < count; i += PANEL)
        place = earlier(place, i, _mm512_cmp_ps_mask(_mm512_loadu_ps(x + i), tops, _CMP_EQ_OQ));
    return place & INT32_MAX;
}
#endif

/* What the products' values 0 and 1 stand for, in a row that was rounded over its own range. */
typedef struct {
    float middle, half;
} Range;

INLINE Range round_row(const float *__restrict x, int n, uint8_t *__restrict bytes) {
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (int i = 0; i < n; i++) {
        const int32_t value = ordered(bits_of(x[i]));
        low = value < low ? value : low, high = value > high ? value : high;
    }
    const float least = from_bits((uint32_t)ordered((uint32_t)low));
    const float half = 0.5f * (from_bits((uint32_t)ordered((uint32_t)high)) - least) + 1e-20f;
    const float steps = 127 / half;
    for (int i = 0; i < n; i++) bytes[i] = (uint8_t)(int32_t)((x[i] - least) * steps + 1.5f);
    return (Range){least + half, half};
}

/* Turns the `products` of a rounded row into the layer's outputs. `sums` is of each one's weights. */
INLINE void restore_row(Range range, const float *__restrict sums, const float *__restrict bias, int n,
                        float *__restrict products) {
    for (int i = 0; i < (n & ~15); i++)
        products[i] = products[i] * range.half + (sums[i] * range.middle + bias[i]);
}

/* Replaces x with exp((x - max(x)) * sharpness), and returns their sum. Padding holds -inf. */
INLINE float exponentiate(float *x, int count, float sharpness) {
    const float top = largest(x, count);
    for (int i = 0; i < (count & ~15); i++) x[i] = quick_exp((x[i] - top) * sharpness);
    float sums[4] = {0};
    for (int i = 0; i < count; i += PANEL)
        for (int c = 0; c < 4; c++)
            sums[c] += (x[i + c] + x[i + c + 4]) + (x[i + c + 8] + x[i + c + 12]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

#endif
