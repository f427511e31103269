// The parts of a mask. Each gives its weight in x. `place` is where the pixel lies in the photo, in x and w.

// `slope` is the weight before easing, as a plane.
INLINE float4 mask_linear(float4 place, float4 slope) {
    return grey_pixel(eased(fma(place.x, slope.x, fma(place.w, slope.y, slope.z))), 1.0f);
}

// `axes` takes the ellipse to a circle of radius 1.
INLINE float4 mask_radial(float4 place, float4 centre, float4 axes, float steepness) {
    const float x = place.x - centre.x, y = place.w - centre.y;
    const float u = fma(x, axes.x, y * axes.y), v = fma(x, axes.z, y * axes.w);
    return grey_pixel(eased((1.0f - sqrt(fma(u, u, v * v))) * steepness), 1.0f);
}

// Full from `low` to `high` of encoded luminance. What is past black or white counts as that.
INLINE float4 mask_luminance(float4 v, float low, float high, float steepness) {
    const float tone = linear_to_srgb(saturated(luminance(v)));
    return grey_pixel(eased(fma(lower(tone - low, high - tone), steepness, 1.0f)), 1.0f);
}

// Adding, subtracting, intersecting and inverting are all bilinear. `corners` holds the result for (so far, part) at
// (0, 0), (0, 1), (1, 0) and (1, 1).
INLINE float4 mask_combine(float4 so_far, float4 part, float4 corners) {
    const float without = fma(part.x, corners.y - corners.x, corners.x),
                with = fma(part.x, corners.w - corners.z, corners.z);
    return grey_pixel(saturated(fma(so_far.x, with - without, without)), 1.0f);
}
