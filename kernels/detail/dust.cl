// A speck of dust darkens a smooth sky by a level or two. The difference of two blurs shows it.

INLINE float4 dust_tone(float4 v) { return grey_pixel(saturated(luminance(v)), 1.0f); }

INLINE float4 dust_shown(float4 fine, float4 coarse) {
    const float difference = 60.0f * (fine.x - coarse.x);
    return grey_pixel(fma(0.5f, difference / (1.0f + fabs(difference)), 0.5f), 1.0f);
}
