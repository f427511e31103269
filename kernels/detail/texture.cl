// Texture is a band of the lightness: what a small blur keeps and a wider one loses. Grain and pores are finer than
// the band, so softened skin does not look like plastic. Where the lightness varies much under the wider blur there is
// an edge, and the band is left alone, as in the guided filter (He, Sun and Tang, 2010).

// Stops from about mid grey, which keeps their squares small. The offset hides the noise in deep shadows.
INLINE float texture_stops(float4 v) { return log_2(lower(higher(luminance(v), 0.0f), 256.0f) + 1.0f / 32.0f) + 2.0f; }

// An opaque image stores only the first channel of these two.
INLINE float4 texture_level(float4 v) { return (float4)(texture_stops(v), 0.0f, 0.0f, v.w); }
INLINE float4 texture_squared(float4 level) { return (float4)(level.x * level.x, 0.0f, 0.0f, level.w); }

// `edge` is the variance, in stops squared, at which half of the band is spared.
INLINE float4 texture(float4 v, float4 fine, float4 mean, float4 mean_square, float amount, float edge) {
    const float unevenness = higher(fma(-mean.x, mean.x, mean_square.x), 0.0f) / edge;
    const float change = amount * (fine.x - mean.x) / fma(unevenness, unevenness, 1.0f);
    // Brightening eases off towards white, where it would only clip.
    const float room = fma(eased((1.0f - highest(v)) * 4.0f), 0.75f, 0.25f);
    return amplified(v, exp_2(change > 0.0f && amount > 0.0f ? change * room : change));
}
