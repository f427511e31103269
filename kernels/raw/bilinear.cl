// Reads a coarse grid of colours smoothly at a pixel of a finer image. `scale` is the grid's cells for one pixel.

INLINE float4 between(float4 a, float4 b, float share) {
    return (float4)(fma(share, b.x - a.x, a.x), fma(share, b.y - a.y, a.y), fma(share, b.z - a.z, a.z), 1.0f);
}

INLINE float4 bilinear(INPUT(float, grid), int x, int y, float scale) {
    // Counted from the centre of the cell before the first, so that truncating rounds down.
    const float u = fma(x + 0.5f, scale, 0.5f), v = fma(y + 0.5f, scale, 0.5f);
    const int i = (int)u, j = (int)v;
    const int left = CLAMP_X(grid, i - 1), right = CLAMP_X(grid, i);
    const int top = CLAMP_Y(grid, j - 1), low = CLAMP_Y(grid, j);
    const float4 above = between(LOAD4(float, grid, left, top, 1.0f), LOAD4(float, grid, right, top, 1.0f), u - i);
    const float4 below = between(LOAD4(float, grid, left, low, 1.0f), LOAD4(float, grid, right, low, 1.0f), u - i);
    return between(above, below, v - j);
}
