// Marks where the difference of two small blurs is strong, which only a sharp edge or texture makes it.

INLINE float4 focus_tone(float4 v) { return grey_pixel(saturated(luminance(v)), 1.0f); }

INLINE float4 focus_detail(float4 fine, float4 coarse) {
    const float difference = fine.x - coarse.x;
    return grey_pixel(difference * difference, 1.0f);
}

INLINE float4 focus_shown(float4 v, float4 energy, float threshold) {
    const float sharp = eased(energy.x / higher(threshold, 1e-9f) - 0.5f), kept = 0.7f * (1.0f - sharp);
    return (float4)(fma(v.x, kept, 0.2f * sharp), fma(v.y, kept, sharp), fma(v.z, kept, 0.2f * sharp), v.w);
}
