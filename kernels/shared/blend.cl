// A step's opacity and channel mask: `amount` is the opacity for each channel that the step may change, else 0.

// Exact at both ends, so a masked channel keeps its bits.
INLINE float between(float from, float to, float amount) { return fma(amount, to, (1.0f - amount) * from); }

INLINE float4 blend(float4 before, float4 after, float4 amount) {
    const float alpha = between(before.w, after.w, amount.w);
    // Where alpha is blended too, each side's colour counts by its alpha: an invisible colour must not bleed in.
    const float cover = between(saturated(before.w), saturated(after.w), amount.w);
    const bool by_alpha = amount.w > 0.0f && amount.w < 1.0f && before.w != after.w && cover > MIN_ALPHA;
    const float weight = by_alpha ? saturated(after.w) / cover : 1.0f;
    return (float4)(between(before.x, after.x, amount.x * weight), between(before.y, after.y, amount.y * weight),
                    between(before.z, after.z, amount.z * weight), before.w == after.w ? after.w : alpha);
}

INLINE float4 blend_masked(float4 before, float4 after, float4 mask, float4 amount) {
    return blend(before, after, (float4)(amount.x * mask.x, amount.y * mask.x, amount.z * mask.x, amount.w * mask.x));
}
