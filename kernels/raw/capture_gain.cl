// Applies capture sharpening's factor. It is a ratio of roots that stand on a pedestal, so it scales that too.
INLINE float4 capture_gain(float4 v, float4 factor) {
    const float lift = (factor.x - 1.0f) * PEDESTAL;
    return (float4)(fma(v.x, factor.x, lift), fma(v.y, factor.x, lift), fma(v.z, factor.x, lift), v.w);
}
