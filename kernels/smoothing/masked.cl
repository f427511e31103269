// Before and after a blur that mixes only what its mask selects. The blur weights colour by alpha, so the mask goes
// through it as alpha. That is normalized convolution (Knutsson and Westin, 1993).

// Too little to show beside a selected pixel, and enough for a colour where the blur finds none.
#define UNSELECTED_WEIGHT 1e-6f

INLINE float4 mask_as_alpha(float4 v, float4 mask) {
    return (float4)(v.x, v.y, v.z, higher(mask.x, UNSELECTED_WEIGHT));
}

INLINE float4 mask_times_alpha(float4 v, float4 mask) {
    return (float4)(v.x, v.y, v.z, saturated(v.w) * higher(mask.x, UNSELECTED_WEIGHT));
}

INLINE float4 mask_dropped(float4 blurred) { return (float4)(blurred.x, blurred.y, blurred.z, 1.0f); }

// `mask` is the mask alone, after the same blur.
INLINE float4 mask_divided_out(float4 blurred, float4 mask) {
    return (float4)(blurred.x, blurred.y, blurred.z, saturated(blurred.w / higher(mask.w, MIN_ALPHA)));
}
