// Linear light times a gain.
INLINE float4 exposure(float4 v, float gain) {
    return (float4)(bounded(v.x * gain, MAX_LINEAR), bounded(v.y * gain, MAX_LINEAR), bounded(v.z * gain, MAX_LINEAR),
                    v.w);
}
