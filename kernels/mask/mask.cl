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

INLINE float4 mask_empty(int x, int y) { return grey_pixel(0.0f, 1.0f); }

// A stored pixel whose samples are `full` at white. What is transparent is not selected.
INLINE float4 mask_grey(float4 v, float full) {
    const float grey = v.x == v.y && v.y == v.z ? v.x : luminance(v);
    return grey_pixel(saturated(grey / full) * saturated(v.w / full), 1.0f);
}

// Resampling leaves rounding errors, and a full weight must hide all that is under it.
INLINE float4 mask_levels(float4 v) { return grey_pixel(v.x > 0.99999f ? 1.0f : v.x, 1.0f); }

// Takes the weight's odds to a power, and multiplies them by 2 to the `bias`.
INLINE float4 mask_shift(float4 v, float exponent, float bias) {
    const float weight = lower(higher(v.x, 1e-4f), 0.9999f);
    const float odds = exp_2(bounded(fma(exponent, log_2(weight / (1.0f - weight)), bias), 60.0f));
    return grey_pixel(saturated(fma(odds / (1.0f + odds), 1.004f, -0.002f)), 1.0f);
}

// Each side is the distance from a line, over the edge's width, as a plane.
INLINE float side_of(float4 place, float4 side) { return fma(place.x, side.x, fma(place.w, side.y, side.z)); }

INLINE float4 mask_box(float4 place, float4 a, float4 b, float4 c, float4 d) {
    return grey_pixel(eased(side_of(place, a)) * eased(side_of(place, b)) * eased(side_of(place, c)) *
                          eased(side_of(place, d)), 1.0f);
}
