// Both change the exposure by `stops` at most. `frame` scales and shifts a pixel so that the corners are at distance 1.
INLINE float vignette_squared(int x, int y, float4 frame) {
    const float u = fma(x + 0.5f, frame.x, frame.z), v = fma(y + 0.5f, frame.y, frame.w);
    return fma(u, u, v * v);
}

INLINE float4 vignette(float4 v, int x, int y, float4 frame, float stops, float start, float steepness) {
    return amplified(v, exp_2(stops * eased((sqrt(vignette_squared(x, y, frame)) - start) * steepness)));
}

// A lens's own falloff is smooth from the centre.
INLINE float4 lens_falloff(float4 v, int x, int y, float4 frame, float stops) {
    return amplified(v, exp_2(stops * vignette_squared(x, y, frame)));
}
