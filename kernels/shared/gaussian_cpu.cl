// The convolution's shapes for CPUs: one work item a tile, and eight sums of eight floats each, which is what it takes
// to keep two multiply-add units busy. What does not fill a vector goes a pixel at a time.

#define PER_VECTOR (8 / CHANNELS)

#if CHANNELS == 4
INLINE float8 entering8(float8 v) {
    if (OPAQUE) return v;
    const float8 alpha = clamp(v.s33337777, 0.0f, 1.0f);
    return (float8)(v.s012, 1.0f, v.s456, 1.0f) * alpha;
}
INLINE float8 leaving8(float8 v) { return (float8)(leaving(v.lo), leaving(v.hi)); }
#else
INLINE float8 entering8(float8 v) { return v; }
INLINE float8 leaving8(float8 v) { return v; }
#endif

#define VECTOR(from, i) vload8(i, (__global const float *)(from))

#ifdef COLUMNS
// Four output rows share each load.
#define DEPTH 4
KERNEL blur_columns(BLUR_PARAMS) {
    const int x_end = least(TILE_X + TILE_W, work.z), y_end = least(TILE_Y + TILE_H, work.w), taps = 2 * radius + 1;
    for (int y = TILE_Y; y < y_end; y += DEPTH) {
        int x = TILE_X;
        for (; x + 2 * PER_VECTOR <= x_end; x += 2 * PER_VECTOR) {
            float8 left[DEPTH], right[DEPTH];
            UNROLL for (int k = 0; k < DEPTH; k++) left[k] = right[k] = 0.0f;
            for (int i = 0; i < taps + DEPTH - 1; i++) {
                __global const pixel *from = &AT(image, x, CLAMP_Y(image, y - radius + i));
                const float8 a = entering8(VECTOR(from, 0)), b = entering8(VECTOR(from, 1));
                UNROLL for (int k = 0; k < DEPTH; k++) {
                    const float8 weight = weights[MARGIN + i - k];
                    left[k] = fma(weight, a, left[k]);
                    right[k] = fma(weight, b, right[k]);
                }
            }
            UNROLL for (int k = 0; k < DEPTH; k++) {
                if (y + k >= y_end) break;
                vstore8(left[k], 0, (__global float *)&AT(out, x, y + k));
                vstore8(right[k], 1, (__global float *)&AT(out, x, y + k));
            }
        }
        for (; x < x_end; x++) {
            for (int row = y; row < least(y + DEPTH, y_end); row++) {
                pixel sum = 0.0f;
                for (int t = 0; t < taps; t++)
                    sum = fma((pixel)weights[MARGIN + t], entering(AT(image, x, CLAMP_Y(image, row - radius + t))), sum);
                AT(out, x, row) = sum;
            }
        }
    }
}
#endif

#ifdef ROWS
// The row goes through a private copy with its edges repeated, ROWS taps at a time, so the inner loop has no tests.
#define VECTORS 8
#define RUN (VECTORS * PER_VECTOR)
KERNEL blur_rows(BLUR_PARAMS) {
    const int width = least(TILE_W, work.z - TILE_X), runs = (width + RUN - 1) / RUN, taps = 2 * radius + 1;
    for (int y = TILE_Y; y < least(TILE_Y + TILE_H, work.w); y++) {
        float8 totals[TILE_W / PER_VECTOR];
        pixel row[TILE_W + ROWS];
        for (int first = 0; first < taps; first += ROWS) {
            const int count = least(ROWS, taps - first), left = TILE_X - radius + first, length = runs * RUN + count;
            const bool inside = left >= image_box.x && left + length <= image_box.z;
            if (inside) {
                for (int i = 0; i < length; i++) row[i] = AT(image, left + i, y);
            } else {
                for (int i = 0; i < length; i++) row[i] = AT(image, CLAMP_X(image, left + i), y);
            }
            for (int run = 0; run < runs; run++) {
                float8 sums[VECTORS];
                UNROLL for (int k = 0; k < VECTORS; k++) sums[k] = first ? totals[run * VECTORS + k] : 0.0f;
                for (int t = 0; t < count; t++) {
                    const float8 weight = weights[MARGIN + first + t];
                    const float *from = (const float *)(row + run * RUN + t);
                    UNROLL for (int k = 0; k < VECTORS; k++) sums[k] = fma(weight, vload8(k, from), sums[k]);
                }
                UNROLL for (int k = 0; k < VECTORS; k++) totals[run * VECTORS + k] = sums[k];
            }
        }
        int x = 0;
        for (; x + PER_VECTOR <= width; x += PER_VECTOR)
            vstore8(leaving8(totals[x / PER_VECTOR]), 0, (__global float *)&AT(out, TILE_X + x, y));
        for (; x < width; x++) AT(out, TILE_X + x, y) = leaving(((const pixel *)totals)[x]);
    }
}
#endif
