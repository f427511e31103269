// The bilateral grid that surroundings.cl fills, and the way to read it. Each cell holds, for GRID_BINS levels, a weight
// and a weighted sum.
#define GRID_BINS 16
#define GRID_DARKEST -8.0f
#define GRID_SPACING 0.8f
#define GRID_CELL(name, x, y) (name + INDEX(name, x, y) * (2 * GRID_BINS))

INLINE float grid_level(float level) { return lower(level, GRID_DARKEST + (GRID_BINS - 1) * GRID_SPACING); }

// The weighted distance of `level` from one cell's pixels, between two of its bins.
INLINE float distance_in(__global const float *bins, int first, float level, float part) {
#if CPU && defined(__ENDIAN_LITTLE__)
    // A CPU gathers a pair as fast as one number, and would not vectorize a loop with a float2 in it.
    const ulong low = ((__global const ulong *)bins)[first], high = ((__global const ulong *)bins)[first + 1];
    const float below = fma(level, as_float((uint)low), -as_float((uint)(low >> 32)));
    const float above = fma(level, as_float((uint)high), -as_float((uint)(high >> 32)));
#else
    const float2 low = ((__global const float2 *)bins)[first], high = ((__global const float2 *)bins)[first + 1];
    const float below = fma(level, low.x, -low.y), above = fma(level, high.x, -high.y);
#endif
    return fma(part, above - below, below);
}

// How many stops a pixel whose signal is at `stops_here` stands above its surroundings. `scale` is the number of cells
// for each pixel.
INLINE float detail_at(float stops_here, INPUT(float, grid), int x, int y, float4 scale) {
    const float level = grid_level(stops_here), height = (level - GRID_DARKEST) * (1.0f / GRID_SPACING);
    // Counted from the centre of the cell before the first, so that truncating rounds down.
    const float u = fma(x + 0.5f, scale.x, 0.5f), v = fma(y + 0.5f, scale.y, 0.5f);
    const int i = (int)u, j = (int)v, k = least((int)height, GRID_BINS - 2);
#define GRID_DISTANCE(ci, cj) \
    distance_in(grid, (int)INDEX(grid, CLAMP_X(grid, ci), CLAMP_Y(grid, cj)) * GRID_BINS + k, level, height - k)
    const float a = GRID_DISTANCE(i - 1, j - 1), b = GRID_DISTANCE(i, j - 1);
    const float c = GRID_DISTANCE(i - 1, j), d = GRID_DISTANCE(i, j);
    const float above = fma(u - i, b - a, a), below = fma(u - i, d - c, c);
    return fma(v - j, below - above, above);
}
