// Shadows and highlights move each area by its own brightness, and leave the detail within it as it is.
// `shadows` is in stops, and `highlights` in stops for each stop. Together they never reverse two tones.
#define SHADOWS_END -1.0f
#define SHADOWS_WIDTH 6.0f
#define HIGHLIGHTS_START -3.5f
#define HIGHLIGHTS_KNEE 3.0f

INLINE float4 tone_areas(float4 v, float4 detail, float shadows, float highlights) {
    const float area = stops(brightness(v)) - detail.x, over = higher(area - HIGHLIGHTS_START, 0.0f);
    const float knee = lower(over, HIGHLIGHTS_KNEE), bright = fma(knee, knee * (0.5f / HIGHLIGHTS_KNEE), over - knee);
    // What is all but black moves less, or lifted shadows would be milky.
    const float dark =
        eased((SHADOWS_END - area) * (1.0f / SHADOWS_WIDTH)) * fma(eased((area + 8.0f) * (1.0f / 3.0f)), 0.7f, 0.3f);
    return amplified(v, exp_2(lower(fma(shadows, dark, highlights * bright), 16.0f)));
}

// Each of these curves runs on straight below 0 and above 1.
INLINE float tone_bent(float v, float contrast) {
    const float t = saturated(v);
    return fma(contrast, t * (1.0f - t) * fma(t, 2.0f, -1.0f) - (v - t), v);
}

INLINE float tone_end(float v) {
    const float t = saturated(v);
    return t * t * fma(3.0f, v - t, t);
}

INLINE float tone_curve(float v, float4 amounts) {
    const float bent = tone_bent(tone_bent(v, amounts.x), amounts.x), white = fma(amounts.y, tone_end(bent), bent);
    return bounded(fma(amounts.z, tone_end(1.0f - white), white), MAX_ENCODED);
}

// Contrast, whites and blacks are one curve on encoded values, which knows no neighbours and so leaves no halo.
INLINE float4 tone_ends(float4 v, float4 amounts) {
    return spanning(v, tone_curve(lowest(v), amounts), tone_curve(highest(v), amounts));
}
