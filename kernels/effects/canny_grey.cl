// The 8-bit grey image that Canny works on, in OpenCV's fixed-point arithmetic.
INLINE int level_of(float v) { return (int)fma(saturated(v), 255.0f, 0.5f); }

INLINE float4 canny_grey(float4 v) {
    const int grey = (9798 * level_of(v.x) + 19235 * level_of(v.y) + 3735 * level_of(v.z) + 16384) >> 15;
    return grey_pixel((float)grey, 1.0f);
}

// After smoothing. The store truncates.
INLINE float4 canny_round(float4 v) { return grey_pixel(lower(v.x + 0.5f, 255.0f), 1.0f); }
