// Sharpens luma alone, so that no colour fringes. The same change goes to all three channels.
INLINE float4 sharpen_luma(float4 v) { return grey_pixel(luminance(v), v.w); }
INLINE float4 sharpen_add(float4 v, float4 change) { return lifted(v, change.x); }
