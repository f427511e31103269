// The colour range. It compares colours in Oklab by their chroma for each unit of lightness, so that a surface is found
// in sun and in shade. Such a `shade` holds those two in x and y, and the weighted lightness in z.
#define LIGHTNESS_WEIGHT 0.15f

INLINE float4 shade_of(float4 v) {
    const float4 lab = to_oklab(v);
    const float per_lightness = quick_quotient(1.0f, fabs(lab.x) + 0.1f);
    return (float4)(lab.y * per_lightness, lab.z * per_lightness, LIGHTNESS_WEIGHT * lab.x, v.w);
}

INLINE float squared_distance(float4 shade, float4 other, float by_lightness) {
    const float a = shade.x - other.x, b = shade.y - other.y, l = by_lightness * (shade.z - other.z);
    return fma(a, a, fma(b, b, l * l));
}

INLINE float4 mask_color(float4 shade, float4 encoded_color, float range, float steepness) {
    const float distance = sqrt(squared_distance(shade, shade_of(to_linear(encoded_color)), 1.0f));
    return grey_pixel(eased((range - distance) * steepness), 1.0f);
}
