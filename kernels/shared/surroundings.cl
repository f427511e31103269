// How far each pixel stands, in stops, from the pixels around it that are like it: an unnormalized bilateral filter,
// computed in a grid (Chen, Paris and Durand, 2007; Aubry and others, 2014). A pixel across a strong edge has no weight
// at all, so nothing that is built on this can glow there.
// Pixels further apart than this many stops do not see each other.
#define LIKENESS 2.5f

#ifdef SAMPLES
// Each cell takes SAMPLES by SAMPLES pixels, spread evenly over its part of the reduced image.
KERNEL surroundings(OUTPUT(float), INPUT(float4, image), int2 size, int2 cells) {
    EACH_PIXEL(x, y) {
        float weights[GRID_BINS], sums[GRID_BINS];
        UNROLL for (int k = 0; k < GRID_BINS; k++) weights[k] = sums[k] = 0.0f;
        for (int i = 0; i < SAMPLES * SAMPLES; i++) {
            const float4 v = AT(image, (x * SAMPLES + i % SAMPLES) * size.x / (cells.x * SAMPLES),
                                (y * SAMPLES + i / SAMPLES) * size.y / (cells.y * SAMPLES));
            const float level = grid_level(stops(DARK_CHANNEL ? lowest(v) : brightness(v)));
            const float cover = saturated(v.w) * (1.0f / (SAMPLES * SAMPLES));
            UNROLL for (int k = 0; k < GRID_BINS; k++) {
                const float apart = (level - (GRID_DARKEST + k * GRID_SPACING)) * (1.0f / LIKENESS);
                const float near = higher(fma(-apart, apart, 1.0f), 0.0f), weight = cover * near * near * near;
                weights[k] += weight;
                sums[k] = fma(weight, level, sums[k]);
            }
        }
        UNROLL for (int k = 0; k < GRID_BINS; k++) {
            GRID_CELL(out, x, y)[2 * k] = weights[k];
            GRID_CELL(out, x, y)[2 * k + 1] = sums[k];
        }
    }
}
#else
// Smooths across cells, with the weights 1 2 3 2 1 each way.
KERNEL surroundings(OUTPUT(float), INPUT(float, grid)) {
    EACH_PIXEL(x, y) {
        float16 low = 0.0f, high = 0.0f;
        for (int j = -2; j <= 2; j++)
            for (int i = -2; i <= 2; i++) {
                __global const float16 *cell =
                    (__global const float16 *)GRID_CELL(grid, CLAMP_X(grid, x + i), CLAMP_Y(grid, y + j));
                const float weight = (3 - most(i, -i)) * (3 - most(j, -j)) * (1.0f / 81.0f);
                low += weight * cell[0];
                high += weight * cell[1];
            }
        ((__global float16 *)GRID_CELL(out, x, y))[0] = low;
        ((__global float16 *)GRID_CELL(out, x, y))[1] = high;
    }
}
#endif
