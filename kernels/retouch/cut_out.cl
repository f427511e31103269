// What comes before and after unmix.cl.

// An alpha that an 8-bit file would round to 0. No colour may stay under it.
#define NEXT_TO_CLEAR (0.6f / 255.0f)

INLINE float4 sure_of_side(float4 v, float4 mask, int is_inside) {
    const float share = saturated(is_inside ? mask.x : 1.0f - mask.x), squared = share * share;
    return (float4)(v.x, v.y, v.z, saturated(v.w) * squared * squared * squared);
}

INLINE float4 onto_color(float4 v, float4 color) {
    const float alpha = v.w < NEXT_TO_CLEAR ? 0.0f : saturated(v.w), under = color.w * (1.0f - alpha);
#define OVER(c) fma(alpha, v.c, under * color.c)
    return straightened((float4)(OVER(x), OVER(y), OVER(z), color.w == 1.0f ? 1.0f : alpha + under));
}
