// What goes into a lens blur's disc, and what is made of the result.

// A pixel on the mask's edge holds some of the subject, which would glow. A high power leaves such pixels out.
INLINE float4 bokeh_lights(float4 v, float4 mask, int has_mask, float boost) {
    const float squared = has_mask ? mask.x * mask.x : 1.0f, weight = squared * squared * squared;
    // A light that is over white has its strength already.
    const float peak = highest(v), clipped = eased((luminance(v) - 0.7f) * (1.0f / 0.3f));
    const float4 light = amplified(v, fma(boost, clipped / higher(peak, 1.0f), 1.0f));
    return (float4)(light.x, light.y, light.z, saturated(v.w) * weight);
}

INLINE float4 bokeh_shown(float4 v, float4 blurred) {
    const bool has_light = blurred.w > 0.0f;
    return (float4)(has_light ? blurred.x : v.x, has_light ? blurred.y : v.y, has_light ? blurred.z : v.z, v.w);
}
