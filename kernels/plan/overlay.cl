// Warnings and masks over linear light.

// What rounds to 255 and to 0 in an 8-bit sRGB file.
#define FULL_LIGHT 0.99554f
#define NO_LIGHT 0.000152f

// Red where any channel is lost, and blue where all are.
INLINE float4 overlay_clipping(float4 v) {
    const bool blown = highest(v) >= FULL_LIGHT, crushed = highest(v) < NO_LIGHT;
    return (float4)(blown ? 1.0f : v.x, blown ? 0.0f : crushed ? 0.1f : v.y, blown ? 0.0f : crushed ? 1.0f : v.z, v.w);
}

// The tint is brighter over a brighter picture, so that it shows as much on either.
INLINE float4 overlay_mask(float4 v, float4 mask, float4 tint) {
    const float cover = 0.8f * saturated(mask.x), light = fma(saturated(luminance(v)), 0.8f, 0.2f);
#define TINTED(c) fma(cover, light * tint.c - lower(v.c, 1.0f), lower(v.c, 1.0f))
    return (float4)(TINTED(x), TINTED(y), TINTED(z), v.w);
}
