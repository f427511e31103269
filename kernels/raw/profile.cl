// What a DNG camera profile does to linear ProPhoto RGB, as the DNG specification has it, but that nothing is clipped:
// light above white is looked up as white, and what lies below zero is passed on as it is.

// One of the three numbers that the table has for each entry: a turn of hue in degrees, or a factor of saturation or
// of value. `at` holds the entries at the lower saturation, for two hues at each of two values.
INLINE float profile_entry(TABLE table, int4 at, int part, float hue, float saturation, float value) {
#define BETWEEN(a, b, share) fma(share, (b) - (a), a)
#define ALONG_SATURATION(entry) BETWEEN(table[3 * (entry) + part], table[3 * (entry) + 3 + part], saturation)
    const float dark = BETWEEN(ALONG_SATURATION(at.x), ALONG_SATURATION(at.y), hue);
    const float light = BETWEEN(ALONG_SATURATION(at.z), ALONG_SATURATION(at.w), hue);
    return BETWEEN(dark, light, value);
#undef ALONG_SATURATION
#undef BETWEEN
}

// How much of the saturation a channel loses. Hues are in sixths of a turn, and `hue` is from 0 to 6.
INLINE float profile_fall(float hue, float own_hue) {
    const float apart = fabs(hue - own_hue);
    return saturated(lower(apart, 6.0f - apart) - 1.0f);
}

// `size` is the table's hues, saturations and values, and whether its values are encoded as sRGB's are.
INLINE float4 profile_table(float4 v, TABLE table, int4 size, float gain) {
    const float4 c = (float4)(higher(v.x, 0.0f), higher(v.y, 0.0f), higher(v.z, 0.0f), 0.0f);
    const float value = higher(highest(c), 1e-12f), gap = highest(c) - lowest(c), per_gap = 1.0f / higher(gap, 1e-12f);
    const float from_red = fma(c.y - c.z, per_gap, c.y < c.z ? 6.0f : 0.0f);
    const float from_green = fma(c.z - c.x, per_gap, 2.0f), from_blue = fma(c.x - c.y, per_gap, 4.0f);
    const float hue = c.x >= highest(c) ? from_red : c.y >= c.z ? from_green : from_blue, saturation = gap / value;
    const float shown = lower(value, 1.0f), level = size.w ? linear_to_srgb(shown) : shown;

    const float h = hue * (size.x / 6.0f), s = saturation * (size.y - 1), l = level * (size.z - 1);
    const int h0 = most(least((int)h, size.x - 1), 0), h1 = h0 + 1 < size.x ? h0 + 1 : 0;
    const int s0 = most(least((int)s, size.y - 2), 0);
    const int l0 = most(least((int)l, size.z - 2), 0), l1 = most(least(l0 + 1, size.z - 1), 0);
    const int4 at = (int4)((l0 * size.x + h0) * size.y + s0, (l0 * size.x + h1) * size.y + s0,
                           (l1 * size.x + h0) * size.y + s0, (l1 * size.x + h1) * size.y + s0);

    const float turned = fma(profile_entry(table, at, 0, h - h0, s - s0, l - l0), 1.0f / 60.0f, hue);
    const float new_hue = turned < 0.0f ? turned + 6.0f : turned > 6.0f ? turned - 6.0f : turned;
    const float new_saturation = saturated(saturation * profile_entry(table, at, 1, h - h0, s - s0, l - l0));
    const float factor = profile_entry(table, at, 2, h - h0, s - s0, l - l0);
    const float top = value * (size.w ? srgb_to_linear(level * factor) / shown : factor), span = -top * new_saturation;
    return (float4)(gain * (fma(span, profile_fall(new_hue, 0.0f), top) + (v.x - c.x)),
                    gain * (fma(span, profile_fall(new_hue, 2.0f), top) + (v.y - c.y)),
                    gain * (fma(span, profile_fall(new_hue, 4.0f), top) + (v.z - c.z)), 1.0f);
}

// `gains` has `steps` + 1 entries, evenly spaced in the root of the light. The last holds for all brighter light.
INLINE float profile_toned(float light, TABLE gains, int steps) {
    const float position = sqrt(saturated(light)) * steps;
    const int below = most(least((int)position, steps - 1), 0);
    return light * fma(position - below, gains[below + 1] - gains[below], gains[below]);
}

INLINE float4 profile_curve(float4 v, TABLE gains, int steps) {
    return spanning(v, profile_toned(lowest(v), gains, steps), profile_toned(highest(v), gains, steps));
}

// The gain of the table at a point of the grid, for a `level` that counts its entries.
INLINE float profile_gain(TABLE gains, int4 size, int column, int row, float level) {
    const int start = (most(least(row, size.y - 1), 0) * size.x + most(least(column, size.x - 1), 0)) * size.z;
    const int below = most(least((int)level, size.z - 1), 0), above = most(least(below + 1, size.z - 1), 0);
    return fma(level - below, gains[start + above] - gains[start + below], gains[start + below]);
}

// Local tone mapping. `size` is the grid's columns and rows, and the entries of each table. `across` and `down` lead
// from a pixel to the grid. `weights` are those of red, green, blue and the lowest of them.
INLINE float4 profile_gain_tables(float4 v, int x, int y, TABLE gains, int4 size, float4 across, float4 down,
                                  float4 weights, float highest_weight) {
    const float u = lower(higher(fma(x + 0.5f, across.x, fma(y + 0.5f, across.y, across.z)), 0.0f), size.x - 1);
    const float w = lower(higher(fma(x + 0.5f, down.x, fma(y + 0.5f, down.y, down.z)), 0.0f), size.y - 1);
    const int column = (int)u, row = (int)w;
    const float extremes = fma(lowest(v), weights.w, highest(v) * highest_weight);
    const float level = saturated(matrix_row(v, weights) + extremes) * size.z;

#define GAIN(i, j) profile_gain(gains, size, column + i, row + j, level)
    const float top = fma(u - column, GAIN(1, 0) - GAIN(0, 0), GAIN(0, 0));
    const float bottom = fma(u - column, GAIN(1, 1) - GAIN(0, 1), GAIN(0, 1));
#undef GAIN
    const float gain = fma(w - row, bottom - top, top);
    return (float4)(bounded(gain * v.x, MAX_LINEAR), bounded(gain * v.y, MAX_LINEAR), bounded(gain * v.z, MAX_LINEAR),
                    1.0f);
}
