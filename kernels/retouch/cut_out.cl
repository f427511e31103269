// A pixel on a soft edge is a mix of the thing and its background. With the usual colour of each side at hand, the
// background's share is taken out again (Forte and Pitié, 2021).

// An alpha that an 8-bit file would round to 0. No colour may stay under it.
#define NEXT_TO_CLEAR (0.6f / 255.0f)

INLINE float4 sure_of_side(float4 v, float4 mask, int is_inside) {
    const float share = saturated(is_inside ? mask.x : 1.0f - mask.x), squared = share * share;
    return (float4)(v.x, v.y, v.z, saturated(v.w) * squared * squared * squared);
}

INLINE float unmixed(float mixed, float inside, float outside, float cover) {
    const float own = fma(cover, mixed - fma(cover, inside - outside, outside), inside);
    return lower(higher(own, lower(mixed, 0.0f)), higher(mixed, 1.0f));
}

INLINE float4 cut_out(float4 v, float4 mask, float4 inside, float4 outside) {
    const float cover = saturated(mask.x);
#define OWN(c) (cover == 1.0f ? v.c : unmixed(v.c, inside.c, outside.c, cover))
    return (float4)(OWN(x), OWN(y), OWN(z), saturated(v.w) * cover);
}

INLINE float4 onto_color(float4 v, float4 color) {
    const float alpha = v.w < NEXT_TO_CLEAR ? 0.0f : saturated(v.w), under = color.w * (1.0f - alpha);
#define OVER(c) fma(alpha, v.c, under * color.c)
    return straightened((float4)(OVER(x), OVER(y), OVER(z), color.w == 1.0f ? 1.0f : alpha + under));
}
