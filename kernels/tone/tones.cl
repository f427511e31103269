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
