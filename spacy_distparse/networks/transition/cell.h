/* The element-wise half of an LSTM step, written so that compilers vectorise it.
   Gates are [input | output | candidate]. The forget gate is 1 - input. */

/* "fma" brings AVX with it. GCC before 12 has no dispatcher for "arch=x86-64-v3". */
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__clang__)
#define CELL_CLONES __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define CELL_CLONES
#endif

/* Lambert's continued fraction, cut after seven terms: within 1e-4 of tanh everywhere. */
static inline float cell_tanh(float x) {
    x = x > 4.97f ? 4.97f : x;
    x = x < -4.97f ? -4.97f : x;
    float s = x * x;
    return x * (135135.f + s * (17325.f + s * (378.f + s))) /
           (135135.f + s * (62370.f + s * (3150.f + s * 28.f)));
}

static inline float cell_sigmoid(float x) { return 0.5f + 0.5f * cell_tanh(0.5f * x); }

/* `gates` holds the input's share on entry, and the activations on return. */
CELL_CLONES static void cell_forward(int width, float *__restrict gates,
                                     const float *__restrict recurrent,
                                     const float *__restrict previous, float *__restrict cell,
                                     float *__restrict hidden) {
    for (int k = 0; k < 2 * width; k++) gates[k] = cell_sigmoid(gates[k] + recurrent[k]);
    for (int k = 2 * width; k < 3 * width; k++) gates[k] = cell_tanh(gates[k] + recurrent[k]);
    for (int k = 0; k < width; k++) {
        cell[k] = previous[k] + gates[k] * (gates[2 * width + k] - previous[k]);
        hidden[k] = gates[width + k] * cell_tanh(cell[k]);
    }
}

/* Overwrites the activations with the gates' gradients, and adds to `d_previous`. */
CELL_CLONES static void cell_backward(int width, float *__restrict gates,
                                      const float *__restrict previous,
                                      const float *__restrict cell,
                                      const float *__restrict d_hidden,
                                      const float *__restrict d_cell,
                                      float *__restrict d_previous) {
    float *__restrict outputs = gates + width, *__restrict candidates = gates + 2 * width;
    for (int k = 0; k < width; k++) {
        float in = gates[k], out = outputs[k], candidate = candidates[k];
        float squashed = cell_tanh(cell[k]);
        float total = d_cell[k] + d_hidden[k] * out * (1.f - squashed * squashed);
        gates[k] = total * (candidate - previous[k]) * in * (1.f - in);
        outputs[k] = d_hidden[k] * squashed * out * (1.f - out);
        candidates[k] = total * in * (1.f - candidate * candidate);
        d_previous[k] += total * (1.f - in);
    }
}

CELL_CLONES static void cell_add(int width, float *__restrict target,
                                 const float *__restrict source) {
    for (int k = 0; k < width; k++) target[k] += source[k];
}
