// How far each pixel stands, in stops, from the pixels around it that are like it: an unnormalized bilateral filter,
// computed in a grid (Chen, Paris and Durand, 2007; Aubry and others, 2014). A pixel across a strong edge has no weight
// at all, so nothing that is built on this can glow there.
// Pixels further apart than this many stops do not see each other.
#define LIKENESS 2.5f

#if STAGE == 0
// Each cell takes SAMPLES by SAMPLES pixels, spread evenly over its part of the reduced image.
KERNEL surroundings(OUTPUT(float), INPUT(float4, image), int2 size, int2 cells) {
    EACH_PIXEL(x, y) {
        float weights[BINS], sums[BINS];
        UNROLL for (int k = 0; k < BINS; k++) weights[k] = sums[k] = 0.0f;
        for (int i = 0; i < SAMPLES * SAMPLES; i++) {
            const float4 v = AT(image, (x * SAMPLES + i % SAMPLES) * size.x / (cells.x * SAMPLES),
                                (y * SAMPLES + i / SAMPLES) * size.y / (cells.y * SAMPLES));
            const float level = level_of(v), cover = saturated(v.w) * (1.0f / (SAMPLES * SAMPLES));
            UNROLL for (int k = 0; k < BINS; k++) {
                const float apart = (level - (DARKEST + k * SPACING)) * (1.0f / LIKENESS);
                const float near = higher(fma(-apart, apart, 1.0f), 0.0f), weight = cover * near * near * near;
                weights[k] += weight;
                sums[k] = fma(weight, level, sums[k]);
            }
        }
        UNROLL for (int k = 0; k < BINS; k++) {
            CELL(out, x, y)[2 * k] = weights[k];
            CELL(out, x, y)[2 * k + 1] = sums[k];
        }
    }
}
#elif STAGE == 1
// Smooths across cells, with the weights 1 2 3 2 1 each way.
KERNEL surroundings(OUTPUT(float), INPUT(float, grid)) {
    EACH_PIXEL(x, y) {
        float16 low = 0.0f, high = 0.0f;
        for (int j = -2; j <= 2; j++)
            for (int i = -2; i <= 2; i++) {
                __global const float16 *cell =
                    (__global const float16 *)CELL(grid, CLAMP_X(grid, x + i), CLAMP_Y(grid, y + j));
                const float weight = (3 - most(i, -i)) * (3 - most(j, -j)) * (1.0f / 81.0f);
                low += weight * cell[0];
                high += weight * cell[1];
            }
        ((__global float16 *)CELL(out, x, y))[0] = low;
        ((__global float16 *)CELL(out, x, y))[1] = high;
    }
}
#else
KERNEL surroundings(OUTPUT(float), INPUT(float, image), INPUT(float, grid), float4 scale) {
    EACH_PIXEL(x, y) { AT(out, x, y) = detail_at(LOAD4(float, image, x, y, 1.0f), x, y, grid, grid_box, scale); }
}
#endif
