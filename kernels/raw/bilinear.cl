// Reads a coarse grid smoothly at the pixel (x, y) of a finer image. `scale` is the grid's cells for one pixel.
INLINE float4 bilinear(INPUT(float4, grid), int x, int y, float scale) {
    // Counted from the centre of the cell before the first, so that truncating rounds down.
    const float u = fma(x + 0.5f, scale, 0.5f), v = fma(y + 0.5f, scale, 0.5f);
    const int i = (int)u, j = (int)v;
    const float4 a = CLAMPED(grid, i - 1, j - 1), b = CLAMPED(grid, i, j - 1), c = CLAMPED(grid, i - 1, j);
    const float4 above = a + (u - i) * (b - a), below = c + (u - i) * (CLAMPED(grid, i, j) - c);
    return above + (v - j) * (below - above);
}
