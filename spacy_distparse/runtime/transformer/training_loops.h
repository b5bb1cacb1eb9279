/* The float loops of a training step. training_steps.h includes this once for each instruction
 * set, with NAMED, TARGET, LANES (floats in a register) and ROWS (of a product's tile) defined.
 */
#ifdef __GNUC__
typedef float NAMED(Vector) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
#else
typedef float NAMED(Vector);
#endif

/* `count` rows of `vectors` registers each. A short tile repeats its last row. Each step fetches
 * the start of a row of `ahead`. */
TARGET INLINE void NAMED(tile)(View a, View b, View out, int count, int depth, int vectors, int adds,
                               View ahead) {
    NAMED(Vector) sums[ROWS][2], zero = {0};
    const float *rows[ROWS];
    UNROLLED for (int r = 0; r < ROWS; r++) {
        rows[r] = from(a, r < count ? r : count - 1, 0).values;
        sums[r][0] = sums[r][1] = zero;
    }
    for (ptrdiff_t k = 0; k < depth; k++) {
        const NAMED(Vector) *right = (const NAMED(Vector) *)(b.values + k * b.down);
        prefetch(ahead.values + k * ahead.down, 1);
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

TARGET static void NAMED(tiles)(View a, View b, View out, int count, int depth, int width, int adds,
                                View ahead) {
    for (int c = 0; c < width; c += 2 * LANES) {
        const View right = from(b, 0, c), corner = from(out, 0, c), next = from(ahead, 0, c);
        if (c + LANES < width) NAMED(tile)(a, right, corner, count, depth, 2, adds, next);
        else NAMED(tile)(a, right, corner, count, depth, 1, adds, next);
    }
}

/* out = a @ b, or out += a @ b. Only `a` may be transposed.
 *
 * In an adapter's products, one of the three is large, and comes from main memory. While a few of
 * its rows are in use, the next few are fetched. */
TARGET static void NAMED(multiply)(View a, View b, View out, int height, int depth, int width, int adds) {
    if (a.across == 1 || width <= STRIP / 4) { /* Any large one is `a` or `out`. */
        const View large = depth > width ? a : out;
        const ptrdiff_t steps = (ptrdiff_t)depth * ((width + 2 * LANES - 1) / (2 * LANES));
        const ptrdiff_t pace = ROWS * large.down / steps + 1;
        for (int r = 0; r < height; r += ROWS) {
            const View ahead = {from(large, r + ROWS, 0).values, pace, pace * depth / (2 * LANES)};
            NAMED(tiles)(from(a, r, 0), b, from(out, r, 0), height - r, depth, width, adds, ahead);
        }
        return;
    }
    for (int c = 0; c < width; c += STRIP)
        for (int k = 0; k < depth; k += DEEP)
            for (int r = 0; r < height; r += ROWS)
                NAMED(tiles)(from(a, r, k), from(b, k, c), from(out, r, c), height - r,
                             at_most(depth - k, DEEP), at_most(width - c, STRIP), adds || k,
                             from(b, k + DEEP, c + r / ROWS % 2 * LANES));
}

/* Fills all the columns of `out` with the `height` rows of `m`, and then with its last row. */
TARGET static void NAMED(transpose)(View m, View out, int height, int width) {
    for (int r = 0; r < out.down; r += 4)
        for (int c = 0; c < width; c += PANEL) {
            const float *rows[4];
            float fours[PANEL][4];
            for (int i = 0; i < 4; i++) rows[i] = from(m, at_most(r + i, height - 1), c).values;
            VECTOR_LOOP for (int k = 0; k < PANEL; k++)
                for (int i = 0; i < 4; i++) fours[k][i] = rows[i][k];
            for (int k = 0; k < PANEL; k++) memcpy(from(out, c + k, r).values, fours[k], sizeof *fours);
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

/* The softmax of each column of x [height][width], in place. */
TARGET static void NAMED(softmax)(float *x, int height, int width, float sharpness) {
    for (float *end = x + width; x < end; x += PANEL) {
        float tops[PANEL], sums[PANEL] = {0};
        memcpy(tops, x, sizeof tops);
        EACH_CELL tops[c] = at_least(x[at + c], tops[c]);
        EACH_CELL sums[c] += x[at + c] = quick_exp((x[at + c] - tops[c]) * sharpness);
        for (int c = 0; c < PANEL; c++) sums[c] = 1 / sums[c];
        EACH_CELL x[at + c] *= sums[c];
    }
}

/* Turns the gradient `d` of such `shares` into that of their scores. */
TARGET static void NAMED(softmax_gradient)(const float *__restrict shares, float *__restrict d,
                                           int height, int width, float sharpness) {
    for (float *end = d + width; d < end; d += PANEL, shares += PANEL) {
        float means[PANEL] = {0};
        EACH_CELL means[c] += shares[at + c] * d[at + c];
        EACH_CELL d[at + c] = (d[at + c] - means[c]) * shares[at + c] * sharpness;
    }
}

static const TrainingSteps NAMED(steps) = {
    NAMED(multiply), NAMED(transpose), NAMED(activate), NAMED(norm), NAMED(norm_gradient),
    NAMED(softmax), NAMED(softmax_gradient),
};

#undef NAMED
#undef TARGET
#undef LANES
#undef ROWS
