#if CPU
#define BLOTCH_AT(px, py) (float4)(PART(noise, px, py, 4, 0), PART(noise, px, py, 4, 1), PART(noise, px, py, 4, 2), 0.0f)
#else
#define BLOTCH_AT(px, py) LOAD4(float, noise, px, py, 1.0f)
#endif

// Takes the blotches that were found in a smaller image off the image. They have `scale` pixels for each of its own.
INLINE float4 remove_blotches(float4 v, INPUT(float, noise), int x, int y, float scale) {
    // Counted from the centre of the pixel before the first, so that truncating rounds down.
    const float across = fma(x + 0.5f, scale, 0.5f), down = fma(y + 0.5f, scale, 0.5f);
    const int i = (int)across, j = (int)down;
    const int left = CLAMP_X(noise, i - 1), right = CLAMP_X(noise, i), top = CLAMP_Y(noise, j - 1), low = CLAMP_Y(noise, j);
    const float4 a = BLOTCH_AT(left, top), b = BLOTCH_AT(right, top), c = BLOTCH_AT(left, low), d = BLOTCH_AT(right, low);
#define BLOTCH(part)                                                                                          \
    fma(down - j, fma(across - i, d.part - c.part, c.part) - fma(across - i, b.part - a.part, a.part), \
        fma(across - i, b.part - a.part, a.part))
    return (float4)(v.x - BLOTCH(x), v.y - BLOTCH(y), v.z - BLOTCH(z), v.w);
}
