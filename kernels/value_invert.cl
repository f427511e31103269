// Inverts HSV's value and keeps hue and saturation: each colour v becomes (1 - V)(v / V), with V the largest.
INLINE float value_inverted(float v, float value) {
    // The largest channel is set, not divided, so that greys stay exactly grey.
    return v == value || value == 0.0f ? 1.0f - value : (1.0f - value) * bounded(v / value, MAX_ENCODED);
}

INLINE float4 value_invert(float4 v) {
    const float value = higher(v.x, higher(v.y, v.z));
    return (float4)(value_inverted(v.x, value), value_inverted(v.y, value), value_inverted(v.z, value), v.w);
}
