// The blend modes of the W3C's Compositing and Blending, with add and subtract, on encoded values. Those whose formulas
// turn over outside 0 to 1 see their inputs clipped. `top` is the step's result, and `under` its input.

INLINE float screened(float a, float b) { return a + b - a * b; }
INLINE float hard_lit(float under, float top) {
    return top <= 0.5f ? 2.0f * under * top : screened(under, fma(top, 2.0f, -1.0f));
}

INLINE float soft_lit(float under, float top) {
    const float raised = under <= 0.25f ? fma(fma(under, 16.0f, -12.0f), under, 4.0f) * under : sqrt(under);
    return fma(fma(top, 2.0f, -1.0f), top <= 0.5f ? under * (1.0f - under) : raised - under, under);
}

// Two values under black must not make a grey. One alone is kept: it may be part of a wide-gamut colour.
INLINE float multiplied(float a, float b) { return higher(a, b) < 0.0f ? -a * b : a * b; }

INLINE float blend_channel(float top, float under, int mode) {
    const float t = saturated(top), u = saturated(under);
    const float result = mode == 1    ? lower(top, under)
                         : mode == 2  ? multiplied(top, under)
                         : mode == 3  ? 1.0f - lower((1.0f - u) / higher(t, 1e-20f), 1.0f)
                         : mode == 4  ? higher(top, under)
                         : mode == 5  ? screened(u, t)
                         : mode == 6  ? lower(u / higher(1.0f - t, 1e-20f), 1.0f)
                         : mode == 7  ? under + top
                         : mode == 8  ? hard_lit(t, u)
                         : mode == 9  ? soft_lit(u, t)
                         : mode == 10 ? hard_lit(u, t)
                         : mode == 11 ? fabs(u - t)
                         : mode == 12 ? screened(u, t) - u * t
                                      : under - higher(top, 0.0f);
    return bounded(result, MAX_ENCODED);
}

INLINE float4 blend_channels(float4 top, float4 under, int mode) {
    return (float4)(blend_channel(top.x, under.x, mode), blend_channel(top.y, under.y, mode),
                    blend_channel(top.z, under.z, mode), top.w);
}

INLINE float blend_luma(float4 v) { return fma(v.x, 0.3f, fma(v.y, 0.59f, v.z * 0.11f)); }

// Modes 0 to 3 take from the top its hue, its saturation, both, or its luminosity.
INLINE float4 blend_colors(float4 above, float4 below, int mode) {
    const float4 top = (float4)(saturated(above.x), saturated(above.y), saturated(above.z), 1.0f);
    const float4 under = (float4)(saturated(below.x), saturated(below.y), saturated(below.z), 1.0f);
    const bool own_hue = mode % 2 == 0, own_saturation = mode == 1 || mode == 2;
    const float4 hue = (float4)(own_hue ? top.x : under.x, own_hue ? top.y : under.y, own_hue ? top.z : under.z, 1.0f);
    const float4 shape =
        spanning(hue, 0.0f, own_saturation ? highest(top) - lowest(top) : highest(under) - lowest(under));
    const float luma = mode == 3 ? blend_luma(top) : blend_luma(under), middle = blend_luma(shape);
    // The colour is drawn towards its grey until it fits.
    const float room = lower(luma / higher(middle, 1e-20f), (1.0f - luma) / higher(highest(shape) - middle, 1e-20f));
    const float scale = saturated(room);
    return (float4)(fma(shape.x - middle, scale, luma), fma(shape.y - middle, scale, luma),
                    fma(shape.z - middle, scale, luma), above.w);
}
