// Adds a tint and a change of lightness (x is L, y and z are a and b) in three zones whose weights sum to 1.
// The tint fades out towards black, which stays black.
INLINE float4 grading(float4 v, float4 shadows, float4 midtones, float4 highlights, float middle, TABLE limits,
                      int limited) {
    const float4 lab = to_oklab(v);
    const float lightness = saturated(lab.x), lit = saturated(lightness * 3.0f);
    const float dark = eased(quick_quotient(middle - lightness, 0.75f * middle)),
                bright = eased(quick_quotient(lightness - middle, 1.0f - middle));
    const float mid = 1.0f - dark - bright;
#define GRADED(c) fma(lit, fma(dark, shadows.c, fma(mid, midtones.c, bright * highlights.c)), lab.c)
    return into_gamut(v, lab, (float4)(GRADED(x), GRADED(y), GRADED(z), v.w), 0.0f, limits, limited);
}
