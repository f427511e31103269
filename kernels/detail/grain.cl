// Random values on a lattice, eased between. The lattice is turned, so that no rows show, and each pixel is divided by
// its own spread, so that the cells do not either. `lattice` is the step from one pixel to the next, each way.
INLINE float grain_at(int i, int j, int seed) {
    // The difference of two halves has a bell's shape, and a variance of 1 after scaling.
    const uint bits = hashed(i, j, seed);
    return (float)((int)(bits >> 16) - (int)(bits & 0xffffu)) * (2.4494897f / 65536.0f);
}

INLINE float4 grain(float4 v, int x, int y, float4 lattice, float strength, int seed) {
    const float across = fma((float)x, lattice.x, y * lattice.y), down = fma((float)x, lattice.z, y * lattice.w);
    const int i = (int)across - (across < (int)across), j = (int)down - (down < (int)down);
    const float s = eased(across - i), t = eased(down - j);
    const float above = fma(s, grain_at(i + 1, j, seed), (1.0f - s) * grain_at(i, j, seed));
    const float below = fma(s, grain_at(i + 1, j + 1, seed), (1.0f - s) * grain_at(i, j + 1, seed));
    const float variance = fma(2.0f * s, s - 1.0f, 1.0f) * fma(2.0f * t, t - 1.0f, 1.0f);
    // As on film, it is strongest in the midtones, and black and white are clean.
    const float tone = saturated(luminance(v)), shown = 4.0f * tone * (1.0f - tone);
    return lifted(v, strength * shown * fma(t, below - above, above) / sqrt(variance));
}
