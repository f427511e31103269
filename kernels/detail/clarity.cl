// Scales each pixel's distance from its surroundings. It eases off towards white and black, where it would only clip.
INLINE float4 clarity(float4 v, INPUT(float, grid), int x, int y, float amount, float4 scale) {
    const float level = stops(brightness(v));
    const float midtones = eased((level + 8.0f) * (1.0f / 3.0f)) * fma(eased(level * -0.5f), 0.7f, 0.3f);
    return amplified(v, exp_2(amount * midtones * detail_at(level, grid, grid_box, x, y, scale)));
}
