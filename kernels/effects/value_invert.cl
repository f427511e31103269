// Inverts HSV's value and keeps hue and saturation: each colour v becomes (1 - V)(v / V), with V the largest.

// Keeps the product with any encoded value finite.
#define MAX_SCALE 1e25f

INLINE float value_inverted(float v, float value, float scale) {
    const float scaled = bounded(v * scale, MAX_ENCODED);
    // The largest channel is set, not scaled, so that greys stay exactly grey.
    return (v == value) | (value == 0.0f) ? 1.0f - value : scaled;
}

INLINE float4 value_invert(float4 v) {
    const float value = highest(v), scale = bounded((1.0f - value) / value, MAX_SCALE);
    return (float4)(value_inverted(v.x, value, scale), value_inverted(v.y, value, scale),
                    value_inverted(v.z, value, scale), v.w);
}
