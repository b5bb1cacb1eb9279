/* Float matrix products through 16-bit integers, of which a CPU multiplies twice as many.
 *
 * The inner dimension is cut into blocks. In a block, each row of the left factor and each column
 * of the right one (a "line") has its own scale. Two neighbours along the depth share an int32.
 */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define BLOCK 256
#define PAIRS (BLOCK / 2)
#define LARGEST 2896.f /* BLOCK * LARGEST^2 fits in 31 bits */
#define PANEL 16       /* columns computed together */
#define TILE 6         /* rows computed together: 12 sums and 4 operands fill the registers */
#define WIDE 4         /* panels computed together with AVX-512 VNNI, in 24 sums */
#define LINES 96       /* lines rounded at once: a multiple of PANEL and TILE */
#define AHEAD 8        /* steps of depth that are fetched early, as they may lie pages apart */

/* One of the two strides is 1. */
typedef struct {
    const float *values;
    ptrdiff_t lines, depth, line_stride, depth_stride;
} Lines;

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))
#define INLINE AVX2 static inline __attribute__((always_inline))
#define VNNI __attribute__((target("avx2,fma,avx512f,avx512vnni")))
#define UNROLLED _Pragma("GCC unroll 6")

static int has_int16_products(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

static int has_vnni(void) { return __builtin_cpu_supports("avx512vnni"); }

INLINE ptrdiff_t at_most(ptrdiff_t x, ptrdiff_t limit) { return x < limit ? x : limit; }

INLINE uint32_t bits_of(float x) {
    uint32_t bits;
    memcpy(&bits, &x, 4);
    return bits;
}

/* Sizes are compared as bits, so that a NaN wins and reaches the result. */
INLINE uint32_t larger(uint32_t size, float x) {
    const uint32_t own = bits_of(x) & 0x7fffffff;
    return own > size ? own : size;
}

INLINE float scale_for(uint32_t size) {
    float largest;
    memcpy(&largest, &size, 4);
    return largest / LARGEST + 1e-30f;
}

/* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
INLINE uint32_t rounded(float x) { return bits_of(x + 12582912.f) & 0xffff; }

/* Rounds one line whose values are neighbours, and returns its scale. */
INLINE float round_line(const float *__restrict x, int depth, uint32_t *__restrict pairs) {
    uint16_t shorts[BLOCK + 1];
    uint32_t size = 0;
    for (int k = 0; k < depth; k++) size = larger(size, x[k]);
    const float scale = scale_for(size), steps = 1 / scale;
    for (int k = 0; k < depth; k++) shorts[k] = (uint16_t)rounded(x[k] * steps);
    shorts[depth] = 0;
    memcpy(pairs, shorts, (size_t)(depth + 1) / 2 * 4);
    return scale;
}

/* Rounds `count` neighbouring lines into `pairs` [PAIRS][LINES]. */
INLINE void round_across(const float *x, ptrdiff_t stride, int count, int depth,
                         uint32_t *__restrict pairs, float *__restrict scales) {
    uint32_t sizes[LINES] = {0};
    float steps[LINES];
    for (int k = 0; k < depth; k++) {
        for (int i = 0; i < count; i += 16) __builtin_prefetch(x + (k + AHEAD) * stride + i);
        for (int i = 0; i < count; i++) sizes[i] = larger(sizes[i], x[k * stride + i]);
    }
    for (int i = 0; i < count; i++) steps[i] = 1 / (scales[i] = scale_for(sizes[i]));
    for (int k = 0; k < depth; k += 2, pairs += LINES) {
        const int is_whole = k + 1 < depth;
        const float *first = x + k * stride, *second = first + is_whole * stride;
        const uint32_t kept = is_whole ? 0xffffffff : 0xffff;
        for (int i = 0; i < count; i++)
            pairs[i] = (rounded(first[i] * steps[i]) | rounded(second[i] * steps[i]) << 16) & kept;
    }
}

/* The first `count` of 16 lanes. */
INLINE __mmask16 lanes(int count) { return count < 16 ? (1 << count) - 1 : 0xffff; }

/* As `round_line`. It fills `pairs` with zeros up to a multiple of 16 values. */
VNNI static float wide_round_line(const float *x, int depth, uint32_t *pairs) {
    __m512i sizes = _mm512_setzero_si512();
    for (int k = 0; k < depth; k += 16) {
        const __m512 own = _mm512_abs_ps(_mm512_maskz_loadu_ps(lanes(depth - k), x + k));
        sizes = _mm512_max_epu32(sizes, _mm512_castps_si512(own));
    }
    const float scale = scale_for(_mm512_reduce_max_epu32(sizes));
    const __m512 steps = _mm512_set1_ps(1 / scale);
    for (int k = 0; k < depth; k += 16) {
        const __m512 own = _mm512_mul_ps(_mm512_maskz_loadu_ps(lanes(depth - k), x + k), steps);
        _mm256_storeu_si256((__m256i *)(pairs + k / 2), _mm512_cvtepi32_epi16(_mm512_cvtps_epi32(own)));
    }
    return scale;
}

VNNI static void wide_round_across(const float *x, ptrdiff_t stride, int count, int depth,
                                   uint32_t *pairs, float *scales) {
    round_across(x, stride, count, depth, pairs, scales);
}

/* Rounds `count` lines of `m` from `first` on, in the block that starts at `k`. `pairs` is
 * [LINES][PAIRS] if a line's values are neighbours, and otherwise [PAIRS][LINES]. */
AVX2 static void round_lines(Lines m, ptrdiff_t first, int count, ptrdiff_t k, uint32_t *pairs,
                             float *scales) {
    const float *x = m.values + first * m.line_stride + k * m.depth_stride;
    const int depth = (int)at_most(m.depth - k, BLOCK), is_wide = has_vnni();
    if (m.depth_stride == 1)
        for (int i = 0; i < count; i++, x += m.line_stride, pairs += PAIRS)
            scales[i] = is_wide ? wide_round_line(x, depth, pairs) : round_line(x, depth, pairs);
    else if (is_wide) wide_round_across(x, m.depth_stride, count, depth, pairs, scales);
    else round_across(x, m.depth_stride, count, depth, pairs, scales);
}

/* Lays out a right factor as `panels` [blocks][width / PANEL][PAIRS][PANEL] and `scales`
 * [blocks][width], where `width` is the columns rounded up to whole panels. */
AVX2 static void round_right(Lines b, uint32_t *panels, float *scales) {
    const ptrdiff_t width = (b.lines + PANEL - 1) / PANEL * PANEL;
    uint32_t pairs[PAIRS * LINES] = {0};
    for (ptrdiff_t k = 0; k < b.depth; k += BLOCK, panels += width * PAIRS, scales += width) {
        const int half = (int)(at_most(b.depth - k, BLOCK) + 1) / 2;
        for (ptrdiff_t first = 0; first < b.lines; first += LINES) {
            const int count = (int)at_most(b.lines - first, LINES);
            uint32_t *out = panels + first * PAIRS;
            round_lines(b, first, count, k, pairs, scales + first);
            if (b.depth_stride == 1) {
                for (int i = 0; i < count; i++) {
                    uint32_t *column = out + i / PANEL * PANEL * PAIRS + i % PANEL;
                    for (int p = 0; p < half; p++) column[p * PANEL] = pairs[i * PAIRS + p];
                }
            } else {
                for (int i = 0; i < count; i += PANEL)
                    for (int p = 0; p < half; p++)
                        memcpy(out + i * PAIRS + p * PANEL, pairs + p * LINES + i, 4 * PANEL);
            }
        }
    }
}

/* With intrinsics, GCC keeps each sum as two types, and runs out of registers. */
INLINE __m256i add_products(__m256i sum, __m256i a, __m256i b) {
    __m256i products;
    __asm__("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0" : "+x"(sum), "=&x"(products) : "x"(a), "x"(b));
    return sum;
}

/* Writes `rows` x `columns` of one tile to `out`, or adds them. */
INLINE void tile(const uint32_t *a, int row_stride, int pair_stride, const float *a_scales,
                 const uint32_t *b, const float *b_scales, int half, int rows, int columns,
                 float *out, ptrdiff_t out_stride, int adds) {
    __m256i sums[TILE][2];
    UNROLLED for (int r = 0; r < TILE; r++) {
        sums[r][0] = sums[r][1] = _mm256_setzero_si256();
        __builtin_prefetch(out + r * out_stride + PANEL - 1, 1);
    }
    for (int p = 0; p < half; p++, a += pair_stride, b += PANEL) {
        const __m256i left = _mm256_loadu_si256((const __m256i *)b);
        const __m256i right = _mm256_loadu_si256((const __m256i *)b + 1);
        UNROLLED for (int r = 0; r < TILE; r++) {
            const __m256i pair = _mm256_set1_epi32((int32_t)a[r * row_stride]);
            sums[r][0] = add_products(sums[r][0], pair, left);
            sums[r][1] = add_products(sums[r][1], pair, right);
        }
    }
    UNROLLED for (int side = 0; side < 2; side++) {
        const __m256 scales = _mm256_loadu_ps(b_scales + 8 * side);
        UNROLLED for (int r = 0; r < TILE; r++) {
            if (r >= rows) continue;
            float *o = out + r * out_stride + 8 * side, edge[8];
            __m256 products = _mm256_mul_ps(_mm256_cvtepi32_ps(sums[r][side]), scales);
            products = _mm256_mul_ps(products, _mm256_set1_ps(a_scales[r]));
            if (columns == PANEL) {
                if (adds) products = _mm256_add_ps(products, _mm256_loadu_ps(o));
                _mm256_storeu_ps(o, products);
                continue;
            }
            _mm256_storeu_ps(edge, products);
            for (int c = 0; c < 8 && c < columns - 8 * side; c++) o[c] = edge[c] + (adds ? o[c] : 0);
        }
    }
}

/* As `tile`, for the `count` panels that hold `columns`. */
VNNI static inline __attribute__((always_inline)) void
panels_tile(const int count, const uint32_t *a, int row_stride, int pair_stride,
            const float *a_scales, const uint32_t *b, const float *b_scales, int half, int rows,
            int columns, float *out, ptrdiff_t out_stride, int adds) {
    __m512i sums[TILE][WIDE], right[WIDE];
    UNROLLED for (int r = 0; r < TILE; r++) UNROLLED for (int w = 0; w < count; w++) {
        sums[r][w] = _mm512_setzero_si512();
        __builtin_prefetch(out + r * out_stride + w * PANEL, 1);
    }
    for (int p = 0; p < half; p++, a += pair_stride, b += PANEL) {
        UNROLLED for (int w = 0; w < count; w++) right[w] = _mm512_loadu_si512(b + w * PANEL * PAIRS);
        UNROLLED for (int r = 0; r < TILE; r++) {
            const __m512i pair = _mm512_set1_epi32((int32_t)a[r * row_stride]);
            UNROLLED for (int w = 0; w < count; w++)
                __asm__("vpdpwssd %2, %1, %0" : "+v"(sums[r][w]) : "v"(pair), "v"(right[w]));
        }
    }
    UNROLLED for (int w = 0; w < count; w++) {
        const __m512 scales = _mm512_loadu_ps(b_scales + w * PANEL);
        const __mmask16 kept = lanes(columns - w * PANEL);
        UNROLLED for (int r = 0; r < TILE; r++) {
            if (r >= rows) continue;
            float *o = out + r * out_stride + w * PANEL;
            __m512 products = _mm512_mul_ps(_mm512_cvtepi32_ps(sums[r][w]), scales);
            products = _mm512_mul_ps(products, _mm512_set1_ps(a_scales[r]));
            if (adds) products = _mm512_add_ps(products, _mm512_maskz_loadu_ps(kept, o));
            _mm512_mask_storeu_ps(o, kept, products);
        }
    }
}

/* As `tile`, for up to WIDE panels. The sums stay in registers only if their count is constant. */
VNNI static void wide_tile(const uint32_t *a, int row_stride, int pair_stride,
                           const float *a_scales, const uint32_t *b, const float *b_scales,
                           int half, int rows, int columns, float *out, ptrdiff_t out_stride,
                           int adds) {
#define OPERANDS \
    a, row_stride, pair_stride, a_scales, b, b_scales, half, rows, columns, out, out_stride, adds
    if (columns > 3 * PANEL) panels_tile(4, OPERANDS);
    else if (columns > 2 * PANEL) panels_tile(3, OPERANDS);
    else if (columns > PANEL) panels_tile(2, OPERANDS);
    else panels_tile(1, OPERANDS);
}

/* out = a @ b, or out += a @ b. `panels` and `scales` are from `round_right`. */
AVX2 static void multiply(Lines a, const uint32_t *panels, const float *scales, ptrdiff_t columns,
                          float *out, ptrdiff_t out_stride, int adds) {
    const ptrdiff_t width = (columns + PANEL - 1) / PANEL * PANEL;
    const int is_wide = has_vnni(), step = is_wide ? WIDE * PANEL : PANEL;
    const int by_row = a.depth_stride == 1;
    uint32_t pairs[PAIRS * LINES] __attribute__((aligned(64)));
    float a_scales[LINES];
    /* A short last tile computes on lines that were not rounded, and stores nothing of them. */
    memset(pairs, 0, 4 * PAIRS * (by_row ? at_most(a.lines + TILE, LINES) : LINES));
    for (ptrdiff_t first = 0; first < a.lines; first += LINES) {
        const int count = (int)at_most(a.lines - first, LINES);
        for (ptrdiff_t k = 0; k < a.depth; k += BLOCK) {
            const int half = (int)(at_most(a.depth - k, BLOCK) + 1) / 2;
            round_lines(a, first, count, k, pairs, a_scales);
            for (ptrdiff_t column = 0; column < columns; column += step) {
                const ptrdiff_t line = k / BLOCK * width + column;
                for (int r = 0; r < count; r += TILE) {
#define REST \
    a_scales + r, panels + line * PAIRS, scales + line, half, count - r, \
        (int)at_most(columns - column, step), out + (first + r) * out_stride + column, \
        out_stride, adds || k
                    if (is_wide && by_row) wide_tile(pairs + r * PAIRS, PAIRS, 1, REST);
                    else if (is_wide) wide_tile(pairs + r, 1, LINES, REST);
                    else if (by_row) tile(pairs + r * PAIRS, PAIRS, 1, REST);
                    else tile(pairs + r, 1, LINES, REST);
                }
            }
        }
    }
}

#else /* Other CPUs gain nothing, and nothing calls these there. */
static int has_int16_products(void) { return 0; }
static void round_right(Lines b, uint32_t *panels, float *scales) {}
static void multiply(Lines a, const uint32_t *panels, const float *scales, ptrdiff_t columns,
                     float *out, ptrdiff_t out_stride, int adds) {}
#endif
