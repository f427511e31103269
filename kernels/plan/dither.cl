// Rounds to 8 bits at a threshold that changes from pixel to pixel, so that an area's mean keeps the finer value and a
// gradient shows no bands. A whole level never moves, so black and white stay clean. The three colours share their
// threshold, so greys stay grey.

// The thresholds are Roberts's R2 sequence, in 32-bit fixed point. Any few neighbours cover the range evenly.
#define DITHER_ACROSS 3242174889u
#define DITHER_DOWN 2447445414u
// What is this near a whole level is taken to be it, with the rounding error of a conversion.
#define DITHER_MARGIN 0.02f

INLINE float4 quantize_dithered(float4 v, int x, int y) {
    const int bits = (int)(((uint)x * DITHER_ACROSS + (uint)y * DITHER_DOWN) >> 8);
    const float added = fma((float)bits, (1.0f - 2.0f * DITHER_MARGIN) / 16777216.0f, DITHER_MARGIN);
    // The store truncates.
    return (float4)(fma(saturated(v.x), 255.0f, added), fma(saturated(v.y), 255.0f, added),
                    fma(saturated(v.z), 255.0f, added), fma(saturated(v.w), 255.0f, 0.5f));
}
