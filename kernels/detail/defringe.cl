// A fringe is purple or green that is thin, and lies where light meets dark. A morphological opening tells it from a
// thing of that colour: eroding leaves only the cores of things, and dilating twice as far covers their tips and rims.

// Above 0 for purple, red and blue, and below for green.
INLINE float defringe_tint(float4 v) { return 0.5f * (v.x + v.z) - v.y; }

// What is spread: the tint both ways, negated for the erosion, then lightness and darkness. Darkness goes by the highest
// channel, so that a vivid streak on a petal does not count as dark. A clear pixel counts for nothing.
INLINE float4 defringe_signs(float4 v) {
    const float tint = bounded(defringe_tint(v), 4.0f), luma = saturated(luminance(v));
    return v.w > 0.0f ? (float4)(-tint, tint, luma, -saturated(highest(v))) : (float4)(-4.0f, -4.0f, 0.0f, -1.0f);
}

// `around` is the purple and the green of the things nearby, and the most lightness and darkness there.
INLINE float4 defringe(float4 v, float4 around, float purple, float green) {
    const float tint = defringe_tint(v), size = higher(fabs(tint), 1e-6f), luma = luminance(v);
    const bool is_purple = tint > 0.0f;
    // From -1 for blue or yellow, through 0 for magenta or green, to 1 for red or cyan. Purple fringes lean to blue.
    const float lean = bounded(0.5f * (v.x - v.z) / (is_purple ? size : -size), 4.0f);
    const float hue = is_purple ? eased((lean + 1.6f) * 2.0f) * eased((0.6f - lean) * 2.5f)
                                : eased((1.2f - fabs(lean)) * 2.0f);
    const float own = higher(is_purple ? around.x : around.y, 0.0f);
    const float is_thin = 1.0f - eased((own / size - 0.15f) * 4.0f);
    const float is_at_edge = eased((around.z + around.w - 0.3f) * 5.0f) * eased((around.z - 0.6f) * 4.0f);
    const float is_seen = eased((size - 0.02f) * 25.0f);
    const float share = (is_purple ? purple : green) * hue * is_thin * is_at_edge * is_seen;
    return (float4)(fma(luma - v.x, share, v.x), fma(luma - v.y, share, v.y), fma(luma - v.z, share, v.z), v.w);
}
