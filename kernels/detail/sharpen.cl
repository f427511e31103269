// Sharpens luma alone, so that no colour fringes. The same change goes to all three channels.
#define SHARPEN_OVERSHOOT 0.25f

INLINE float4 sharpen_luma(float4 v) { return grey_pixel(luminance(v), v.w); }

// The change is luma's difference from its blur, faded in over a soft threshold. What would carry a pixel past its
// neighbours at distance `reach` is what makes a halo, so most of that is cut. Clear neighbours do not count.
INLINE float4 sharpen_with(float4 v, INPUT(float, luma), int channels, float blurred, int x, int y, float gain,
                           float threshold, int reach) {
    const float here = PART(luma, x, y, channels, 0), detail = here - blurred, squared = detail * detail;
    float low = 0.0f, high = 0.0f;
    UNROLL for (int i = 0; i < 9; i++) {
        const int column = i % 3 == 1 ? x : CLAMP_X(luma, x + (i % 3 - 1) * reach);
        const int row = i / 3 == 1 ? y : CLAMP_Y(luma, y + (i / 3 - 1) * reach);
        const float cover = channels == 1 ? 1.0f : saturated(PART(luma, column, row, channels, 3));
        const float apart = (PART(luma, column, row, channels, 0) - here) * cover;
        low = lower(low, apart);
        high = higher(high, apart);
    }
    const float wanted = gain * detail * (squared / (fma(threshold, threshold, squared) + 1e-20f));
    const float safe = lower(higher(wanted, low), high);
    return lifted(v, fma(SHARPEN_OVERSHOOT, wanted - safe, safe));
}

INLINE float4 sharpen_opaque(float4 v, INPUT(float, luma), float4 blurred, int x, int y, float gain, float threshold,
                             int reach) {
    return sharpen_with(v, luma, luma_box, 1, blurred.x, x, y, gain, threshold, reach);
}

INLINE float4 sharpen_with_alpha(float4 v, INPUT(float, luma), float4 blurred, int x, int y, float gain,
                                 float threshold, int reach) {
    return sharpen_with(v, luma, luma_box, 4, blurred.x, x, y, gain, threshold, reach);
}
