/* The float loops of a training step. training_steps.h includes this once for each instruction
 * set, with NAMED, TARGET, LANES (floats in a register) and ROWS (of a product's tile) defined.
 */
#ifdef __GNUC__
typedef float NAMED(Vector) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
#else
typedef float NAMED(Vector);
#endif

/* `count` rows of `vectors` registers each. A short tile repeats its last row. */
TARGET INLINE void NAMED(tile)(View a, View b, View out, int count, int depth, int vectors, int adds) {
    NAMED(Vector) sums[ROWS][2], zero = {0};
    const float *rows[ROWS];
    UNROLLED for (int r = 0; r < ROWS; r++) {
        rows[r] = from(a, r < count ? r : count - 1, 0).values;
        sums[r][0] = sums[r][1] = zero;
    }
    for (ptrdiff_t k = 0; k < depth; k++) {
        const NAMED(Vector) *right = (const NAMED(Vector) *)(b.values + k * b.down);
        UNROLLED for (int r = 0; r < ROWS; r++)
            UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] += rows[r][k * a.across] * right[v];
    }
    UNROLLED for (int r = 0; r < ROWS; r++) {
        if (r >= count) break;
        NAMED(Vector) *o = (NAMED(Vector) *)(out.values + r * out.down);
        UNROLLED for (int v = 0; v < vectors; v++) {
            if (adds) sums[r][v] += o[v];
            o[v] = sums[r][v];
        }
    }
}

/* out = a @ b, or out += a @ b. Only `a` may be transposed. */
TARGET static void NAMED(multiply)(View a, View b, View out, int height, int depth, int width, int adds) {
    /* A transposed `a` meets a tall `b`, which is read a few rows at a time. */
    const int block = a.across == 1 ? depth : 24;
    for (int k = 0; k < depth; k += block, adds = 1) {
        const int part = depth - k < block ? depth - k : block;
        for (int r = 0; r < height; r += ROWS) {
            const View left = from(a, r, k);
            int c = 0;
            for (; c + 2 * LANES <= width; c += 2 * LANES)
                NAMED(tile)(left, from(b, k, c), from(out, r, c), height - r, part, 2, adds);
            if (c < width) NAMED(tile)(left, from(b, k, c), from(out, r, c), height - r, part, 1, adds);
        }
    }
}

/* Writes GELU(x) to `out`, and replaces x with GELU's slope there. */
TARGET static void NAMED(activate)(float *__restrict x, float *__restrict out, ptrdiff_t n) {
    for (ptrdiff_t i = 0; i < n; i++) {
        const float value = x[i], square = value * value;
        const float share = 0.5f + 0.5f * quick_tanh(value * (0.79788456f + 0.035677408f * square));
        const float near = clamp(value, 5.0f); /* Beyond it, the fit's last error would grow. */
        out[i] = value * share;
        x[i] = share + 2 * share * (1 - share) * near * (0.79788456f + 0.10703222f * near * near);
    }
}

TARGET INLINE float NAMED(dot)(const float *x, const float *y, int n) {
    float sums[PANEL] = {0};
    for (ptrdiff_t i = 0; i < n; i += PANEL)
        VECTOR_LOOP for (ptrdiff_t c = 0; c < PANEL; c++) sums[c] += x[i + c] * y[i + c];
    return total_of(sums);
}

TARGET INLINE void NAMED(centre)(float *x, int n) {
    float sums[PANEL] = {0};
    for (ptrdiff_t i = 0; i < n; i += PANEL)
        VECTOR_LOOP for (ptrdiff_t c = 0; c < PANEL; c++) sums[c] += x[i + c];
    const float mean = total_of(sums) / n;
    for (int i = 0; i < n; i++) x[i] -= mean;
}

/* out = LayerNorm(x + dropout(y)). Leaves the standardised sum in y, and returns its scale. */
TARGET static float NAMED(norm)(Norm norm, const float *__restrict x, float *__restrict y,
                                float *__restrict out) {
    const int n = norm.width;
    for (int i = 0; i < n; i++) y[i] = x[i] + y[i] * dropout_factor(norm, i);
    NAMED(centre)(y, n);
    const float scale = 1 / sqrtf(NAMED(dot)(y, y, n) / n + norm.epsilon);
    for (int i = 0; i < n; i++) out[i] = (y[i] *= scale) * norm.gain[i] + norm.bias[i];
    return scale;
}

/* The gradient of `out` comes as d_x + d_y. They leave as the gradients of x and y. */
TARGET static void NAMED(norm_gradient)(Norm norm, const float *__restrict standardised, float scale,
                                        float *__restrict d_x, float *__restrict d_y) {
    const int n = norm.width;
    for (int i = 0; i < n; i++) d_x[i] = (d_x[i] + d_y[i]) * norm.gain[i];
    NAMED(centre)(d_x, n);
    const float along = NAMED(dot)(d_x, standardised, n) / n;
    for (int i = 0; i < n; i++) {
        d_x[i] = (d_x[i] - along * standardised[i]) * scale;
        d_y[i] = d_x[i] * dropout_factor(norm, i);
    }
}

/* The softmax of the first `length` of `n` scores, in place. The rest become 0. */
TARGET static void NAMED(softmax)(float *x, int length, int n, float sharpness) {
    for (int i = length; i < n; i++) x[i] = -INFINITY;
    const float scale = 1 / exponentiate(x, n, sharpness);
    for (int i = 0; i < n; i++) x[i] *= scale;
}

/* Turns the gradient `d` of such `shares` into that of their scores. */
TARGET static void NAMED(softmax_gradient)(const float *__restrict shares, float *__restrict d, int n,
                                           float sharpness) {
    const float mean = NAMED(dot)(shares, d, n);
    for (int i = 0; i < n; i++) d[i] = (d[i] - mean) * shares[i] * sharpness;
}

static const TrainingSteps NAMED(steps) = {
    NAMED(multiply), NAMED(activate), NAMED(norm), NAMED(norm_gradient), NAMED(softmax),
    NAMED(softmax_gradient),
};

#undef NAMED
#undef TARGET
#undef LANES
#undef ROWS
