// Shadows and highlights are three tables of gains, in stops: by the brightness of the pixel's area, by its own
// brightness, and by its highest channel. All channels get the same gain, so hue and saturation stay.
#define ZONE_DARKEST -8.0f
#define ZONE_STEPS_PER_STOP 16.0f
#define ZONE_STEPS 256

INLINE float zone_gain(float level, TABLE gains) {
    const float position = lower(higher((level - ZONE_DARKEST) * ZONE_STEPS_PER_STOP, 0.0f), ZONE_STEPS);
    const int below = least((int)position, ZONE_STEPS - 1);
    return fma(position - below, gains[below + 1] - gains[below], gains[below]);
}

INLINE float4 tone_areas(float4 v, float4 detail, TABLE gains) {
    const int length = ZONE_STEPS + 1;
    const float level = stops(brightness(v));
    return amplified(v, exp_2(zone_gain(level - detail.x, gains) + zone_gain(level, gains + length) +
                              zone_gain(stops(highest(v)), gains + 2 * length)));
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
