// The bilateral grid that surroundings.cl fills, and the way to read it. Each cell holds, for BINS levels, a weight and
// a weighted sum.
#define DARKEST -8.0f
#define SPACING 0.8f
#define CELL(name, x, y) (name + INDEX(name, x, y) * (2 * BINS))

INLINE float level_of(float4 v) {
    return lower(stops(DARK_CHANNEL ? lowest(v) : brightness(v)), DARKEST + (BINS - 1) * SPACING);
}

// The weighted distance of `level` from one cell's pixels, between two of its bins.
INLINE float distance_in(__global const float *bin, float level, float part) {
    const float below = fma(level, bin[0], -bin[1]), above = fma(level, bin[2], -bin[3]);
    return fma(part, above - below, below);
}

// How many stops the pixel stands above its surroundings. `scale` is the number of cells for each pixel.
INLINE float detail_at(float4 pixel, int x, int y, INPUT(float, grid), float4 scale) {
    const float level = level_of(pixel), height = (level - DARKEST) * (1.0f / SPACING);
    // Counted from the centre of the cell before the first, so that truncating rounds down.
    const float u = fma(x + 0.5f, scale.x, 0.5f), v = fma(y + 0.5f, scale.y, 0.5f);
    const int i = (int)u, j = (int)v, k = least((int)height, BINS - 2);
#define DISTANCE(ci, cj) distance_in(CELL(grid, CLAMP_X(grid, ci), CLAMP_Y(grid, cj)) + 2 * k, level, height - k)
    const float a = DISTANCE(i - 1, j - 1), b = DISTANCE(i, j - 1), c = DISTANCE(i - 1, j), d = DISTANCE(i, j);
    const float above = fma(u - i, b - a, a), below = fma(u - i, d - c, c);
    return fma(v - j, below - above, above);
}
