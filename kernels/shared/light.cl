// Shared by the point operations that shape light.

INLINE float luminance(float4 v) { return fma(v.x, 0.2126f, fma(v.y, 0.7152f, v.z * 0.0722f)); }
// From 0 to 1, and level at both ends.
INLINE float eased(float share) {
    const float t = saturated(share);
    return t * t * fma(t, -2.0f, 3.0f);
}

INLINE float4 amplified(float4 v, float gain) {
    return (float4)(bounded(v.x * gain, MAX_LINEAR), bounded(v.y * gain, MAX_LINEAR), bounded(v.z * gain, MAX_LINEAR),
                    v.w);
}

INLINE float4 lifted(float4 v, float by) {
    return (float4)(bounded(v.x + by, MAX_ENCODED), bounded(v.y + by, MAX_ENCODED), bounded(v.z + by, MAX_ENCODED),
                    v.w);
}

// Moves the lowest channel to `bottom` and the highest to `top`. The third keeps its place between them, so hue stays.
INLINE float4 spanning(float4 v, float bottom, float top) {
    const float low = lowest(v), slope = (top - bottom) / higher(highest(v) - low, FLT_MIN);
    return (float4)(fma(v.x - low, slope, bottom), fma(v.y - low, slope, bottom), fma(v.z - low, slope, bottom), v.w);
}
