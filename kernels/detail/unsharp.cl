// Adds the difference from the blurred image, where twice that difference reaches the threshold.
INLINE float sharpened(float v, float blurred, float gain, float threshold) {
    const float detail = v - blurred;
    return fabs(2.0f * detail) < threshold ? v : bounded(fma(gain, detail, v), MAX_ENCODED);
}

INLINE float4 unsharp(float4 v, float4 blurred, float gain, float threshold) {
    return (float4)(sharpened(v.x, blurred.x, gain, threshold), sharpened(v.y, blurred.y, gain, threshold),
                    sharpened(v.z, blurred.z, gain, threshold), saturated(sharpened(v.w, blurred.w, gain, threshold)));
}
