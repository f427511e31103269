// Lookups in a table of RGB rows with `size` entries along each axis. An input outside the table's domain takes the
// value at its edge.

INLINE float lut_position(float v, float low, float scale, int size) {
    return lower(higher((v - low) * scale, 0.0f), size - 1.0f);
}

INLINE float lut_curve(float position, TABLE column, int size) {
    const int below = least((int)position, size - 2);
    return fma(position - below, column[3 * below + 3] - column[3 * below], column[3 * below]);
}

INLINE float4 lut_curves(float4 v, TABLE rows, int size, float4 low, float4 scale) {
    return (float4)(lut_curve(lut_position(v.x, low.x, scale.x, size), rows, size),
                    lut_curve(lut_position(v.y, low.y, scale.y, size), rows + 1, size),
                    lut_curve(lut_position(v.z, low.z, scale.z, size), rows + 2, size), v.w);
}

// Tetrahedral: from the cell's dark corner to its light one, along the axes in the order of their fractions. A grey
// reads only the cell's diagonal, so it cannot pick up a tint.
INLINE float4 lut_lattice(float4 v, TABLE rows, int size, float4 low, float4 scale) {
    const float x = lut_position(v.x, low.x, scale.x, size), y = lut_position(v.y, low.y, scale.y, size),
                z = lut_position(v.z, low.z, scale.z, size);
    const int i = least((int)x, size - 2), j = least((int)y, size - 2), k = least((int)z, size - 2);
    const float r = x - i, g = y - j, b = z - k;
    const float top = higher(r, higher(g, b)), bottom = lower(r, lower(g, b));
    const float middle = higher(lower(r, g), lower(higher(r, g), b));
    const int red = 3, green = 3 * size, blue = 3 * size * size;
    const int dark = i * red + j * green + k * blue, light = dark + red + green + blue;
    const int first = dark + (r == top ? red : g == top ? green : blue);
    const int second = light - (b == bottom ? blue : g == bottom ? green : red);
#define LUT_MIX(c)                                                                  \
    fma(1.0f - top, rows[dark + c],                                                 \
        fma(top - middle, rows[first + c], fma(middle - bottom, rows[second + c], bottom * rows[light + c])))
    return (float4)(LUT_MIX(0), LUT_MIX(1), LUT_MIX(2), v.w);
}
