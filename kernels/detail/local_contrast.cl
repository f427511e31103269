// Local contrast's point operations. The window between them is in triangle.cl.

INLINE float luma_of(float4 v) { return fma(0.212656f, v.x, fma(0.715158f, v.y, 0.072186f * v.z)); }

// Luma times alpha, and alpha. An opaque image stores only the first.
INLINE float4 weighted_luma(float4 v) {
    const float alpha = saturated(v.w);
    return (float4)(luma_of(v) * alpha, alpha, 0.0f, 0.0f);
}

// `window` is the filtered luma, with the filtered alpha in w (1 for an opaque image). Its weights sum to 1, and
// `weight_sum` is what the reference's sum to.
INLINE float4 local_contrast(float4 v, float4 window, float strength, float weight_sum) {
    const float luma = luma_of(v);
    const float mean = window.w > 0.0f ? weight_sum * (window.x / window.w) : luma;
    // The floor matters only where a negative channel has cancelled the others.
    const float divisor = higher(luma, 0.07f * higher(fabs(v.x), higher(fabs(v.y), fabs(v.z))));
    const float change = luma > 0.0f ? bounded(strength * (luma - mean) / divisor, MAX_ENCODED) : 0.0f;
    return (float4)(bounded(fma(change, v.x, v.x), MAX_ENCODED), bounded(fma(change, v.y, v.y), MAX_ENCODED),
                    bounded(fma(change, v.z, v.z), MAX_ENCODED), v.w);
}
