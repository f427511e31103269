// A weighted sum of neighbours, for motion blur and convolution. `taps` lists only the weights that are not zero, in
// `runs` runs of neighbours: each is its x and y offset, its length, and then its weights. Runs go down, or ACROSS.
//
// Each neighbour counts by its alpha, and the sum is divided by the mean alpha under the weights' magnitudes. Where
// weights are negative, the pixel's own colour makes up what that leaves over, so that a flat colour stays flat.

#define RUN_HEADER 3
#define TAPS_PARAMS                                                                                               \
    OUTPUT(float4), INPUT(float4, image), TABLE taps, int runs, float total, float per_magnitude, int only_blurs, \
        float bias, float limit

// `cover` is the sum of alpha times the weights' magnitudes.
#define FINISHED(sum, cover, x, y) \
    finished(sum, (cover) * per_magnitude, &AT(image, x, y), total, only_blurs, bias, limit)
INLINE float4 finished(float4 sum, float mean_alpha, __global const float4 *centre, float total, int only_blurs,
                       float bias, float limit) {
    float alpha = 1.0f;
    if (!OPAQUE) {
        alpha = saturated(mean_alpha);
        if (!only_blurs) {
            sum = fma(*centre, (float4)fma(total, mean_alpha, -sum.w), sum);
            alpha = (*centre).w;
        }
        sum *= mean_alpha > MIN_ALPHA ? 1.0f / mean_alpha : 0.0f;
    }
    return (float4)(bounded(sum.x + bias, limit), bounded(sum.y + bias, limit), bounded(sum.z + bias, limit), alpha);
}

#if CPU

// A strip of neighbouring pixels shares each weight, two to a vector. Strips that would read past a side of the input
// clamp each pixel's place.
#define VECTORS (OPAQUE ? 8 : 4)
#define STRIP (2 * VECTORS)
KERNEL sum_taps(TAPS_PARAMS) {
    const int x_end = least(TILE_X + TILE_W, work.z);
    for (int y = TILE_Y; y < least(TILE_Y + TILE_H, work.w); y++) {
        for (int x = TILE_X; x < x_end; x += STRIP) {
            float8 sums[VECTORS], covers[VECTORS];
            UNROLL for (int k = 0; k < VECTORS; k++) sums[k] = covers[k] = 0.0f;
#define ADD(PAIR)                                                                        \
    for (int tap = 0; tap < length; tap++) {                                             \
        __global const float4 *row = &AT(image, image_box.x, CLAMP_Y(image, top + tap)); \
        const float8 weight = run[RUN_HEADER + tap];                                     \
        UNROLL for (int k = 0; k < VECTORS; k++) {                                       \
            float8 pair = PAIR;                                                          \
            if (!OPAQUE) {                                                               \
                const float8 alpha = clamp(pair.s33337777, 0.0f, 1.0f);                  \
                pair = (float8)(pair.s012, 1.0f, pair.s456, 1.0f) * alpha;               \
                covers[k] = fma(fabs(weight), alpha, covers[k]);                         \
            }                                                                            \
            sums[k] = fma(weight, pair, sums[k]);                                        \
        }                                                                                \
    }
#define CLAMPED_IN_ROW(i) row[least(most(left + (i), 0), PITCH(image) - 1)]
            for (int i = 0, start = 0; i < runs; i++) {
                __global const float *run = taps + start;
                const int left = x + (int)run[0] - image_box.x, top = y + (int)run[1], length = (int)run[2];
                if (left >= 0 && left + STRIP <= PITCH(image)) {
                    ADD(vload8(k, (__global const float *)(row + left)))
                } else {
                    ADD((float8)(CLAMPED_IN_ROW(2 * k), CLAMPED_IN_ROW(2 * k + 1)))
                }
                start += RUN_HEADER + length;
            }
            UNROLL for (int k = 0; k < VECTORS; k++) {
                const int first = x + 2 * k, second = first + 1;
                if (first < x_end) AT(out, first, y) = FINISHED(sums[k].lo, covers[k].s3, first, y);
                if (second < x_end) AT(out, second, y) = FINISHED(sums[k].hi, covers[k].s7, second, y);
            }
        }
    }
}

#else

// A work item owns DEPTH pixels in line with the runs. Their samples stay in registers as a run slides along, so a tap
// after a run's first costs one load for DEPTH pixels.
#define DEPTH (TILE_W * TILE_H / (GROUP_W * GROUP_H))
#define START_SUMS       \
    float4 sums[DEPTH];  \
    float covers[DEPTH]; \
    UNROLL for (int k = 0; k < DEPTH; k++) sums[k] = covers[k] = 0.0f
// Weights, and samples from global memory, are fetched one tap early, so that arithmetic hides the wait. With a RING
// much over 9, NVIDIA's compiler stops unrolling this, and it runs five times as slowly.
#define RING (DEPTH + !ACROSS)
#define ADD_RUN(SAMPLE_AT, ENTERING)                                                   \
    float4 window[RING];                                                               \
    float next_weight = run[RUN_HEADER];                                               \
    UNROLL for (int k = 0; k < RING - 1; k++) window[k] = SAMPLE_AT(k);                \
    UNROLL for (int k = 0; k < DEPTH - 1; k++) window[k] = ENTERING(window[k]);        \
    for (int block = 0; block < length; block += RING) {                               \
        UNROLL for (int t = 0; t < RING; t++) {                                        \
            if (block + t >= length) break;                                            \
            window[(t + RING - 1) % RING] = SAMPLE_AT(block + t + RING - 1);           \
            const float weight = next_weight;                                          \
            next_weight = run[RUN_HEADER + block + t + 1];                             \
            window[(t + DEPTH - 1) % RING] = ENTERING(window[(t + DEPTH - 1) % RING]); \
            UNROLL for (int k = 0; k < DEPTH; k++) {                                   \
                sums[k] = fma((float4)weight, window[(t + k) % RING], sums[k]);        \
                covers[k] = fma(fabs(weight), window[(t + k) % RING].w, covers[k]);    \
            }                                                                          \
        }                                                                              \
    }

#if ACROSS

// Each run's row goes through local memory, and so does the result, so that neighbouring items read and write
// neighbouring pixels. DEPTH is odd, which puts the items' own stretches in different banks.
KERNEL sum_taps(TAPS_PARAMS) {
    __local float4 row[TILE_W + MAX_RUN];
    __local float4 *mine = row + LOCAL_X * DEPTH;
    const int y = TILE_Y;
    START_SUMS;
    for (int i = 0, start = 0; i < runs; i++) {
        __global const float *run = taps + start;
        const int left = TILE_X + (int)run[0], from_y = y + (int)run[1], length = (int)run[2];
#define FETCH(at) row[at] = weighted(CLAMPED(image, left + (at), from_y))
        UNROLL for (int k = 0; k < DEPTH; k++) FETCH(LOCAL_X + k * GROUP_W);
        for (int at = TILE_W + LOCAL_X; at < TILE_W + length; at += GROUP_W) FETCH(at);
        barrier(CLK_LOCAL_MEM_FENCE);
#define FROM_ROW(at) mine[at]
        ADD_RUN(FROM_ROW, (float4))
        barrier(CLK_LOCAL_MEM_FENCE);
        start += RUN_HEADER + length;
    }
    UNROLL for (int k = 0; k < DEPTH; k++)
        mine[k] = FINISHED(sums[k], covers[k], CLAMP_X(image, TILE_X + LOCAL_X * DEPTH + k), y);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < DEPTH; k++) {
        const int at = LOCAL_X + k * GROUP_W;
        if (TILE_X + at < work.z) AT(out, TILE_X + at, y) = row[at];
    }
}

#else

KERNEL sum_taps(TAPS_PARAMS) {
    const int x = TILE_X + LOCAL_X, y = TILE_Y + LOCAL_Y * DEPTH, last = image_box.w - 1 - image_box.y;
    if (x >= work.z || y >= work.w) return;
    START_SUMS;
    for (int i = 0, start = 0; i < runs; i++) {
        __global const float *run = taps + start;
        __global const float4 *column = image + (CLAMP_X(image, x + (int)run[0]) - image_box.x);
        const int top = y + (int)run[1] - image_box.y, length = (int)run[2];
#define FROM_COLUMN(at) column[least(most(top + (at), 0), last) * PITCH(image)]
        ADD_RUN(FROM_COLUMN, weighted)
        start += RUN_HEADER + length;
    }
    UNROLL for (int k = 0; k < DEPTH; k++)
        if (y + k < work.w) AT(out, x, y + k) = FINISHED(sums[k], covers[k], x, y + k);
}

#endif
#endif
