// Lookups in a table of RGB rows with `size` entries along each axis.
//
// Wide-gamut and HDR colours lie outside the table's domain. There the table goes on in a straight line, with the slope
// that it has over the last part of the way out. So the identity changes nothing, and a grey table stays grey.

// That part, as a share of an axis. A single cell's slope would be mostly the table's rounding.
#define LUT_LAST_PART 0.25f

// In entries from the table's start.
INLINE float lut_position(float v, float low, float scale) { return bounded((v - low) * scale, MAX_ENCODED); }
INLINE float lut_inside(float position, int size) { return lower(higher(position, 0.0f), size - 1.0f); }

// `edge` is the value where the table ends, `inner` that at the start of its last part, and `parts` how far to go on.
INLINE float lut_extended(float edge, float inner, float parts) {
    return bounded(fma(edge - inner, parts, edge), MAX_ENCODED);
}

INLINE float lut_linear(float position, TABLE column, int size) {
    const int below = least((int)position, size - 2);
    return fma(position - below, column[3 * below + 3] - column[3 * below], column[3 * below]);
}

INLINE float lut_curve(float position, TABLE column, int size) {
    const float inside = lut_inside(position, size), value = lut_linear(inside, column, size);
    if (position == inside) return value;
    const float part = (position < 0.0f ? -LUT_LAST_PART : LUT_LAST_PART) * (size - 1);
    return lut_extended(value, lut_linear(inside - part, column, size), (position - inside) / part);
}

INLINE float4 lut_curves(float4 v, TABLE rows, int size, float4 low, float4 scale) {
    return (float4)(lut_curve(lut_position(v.x, low.x, scale.x), rows, size),
                    lut_curve(lut_position(v.y, low.y, scale.y), rows + 1, size),
                    lut_curve(lut_position(v.z, low.z, scale.z), rows + 2, size), v.w);
}

// Tetrahedral: from the cell's dark corner to its light one, along the axes in the order of their fractions. A grey
// reads only the cell's diagonal, so it cannot pick up a tint.
INLINE float4 lut_tetrahedral(float x, float y, float z, TABLE rows, int size) {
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
    return (float4)(LUT_MIX(0), LUT_MIX(1), LUT_MIX(2), 0.0f);
}

INLINE float4 lut_lattice(float4 v, TABLE rows, int size, float4 low, float4 scale) {
    const float r = lut_position(v.x, low.x, scale.x), g = lut_position(v.y, low.y, scale.y),
                b = lut_position(v.z, low.z, scale.z);
    const float x = lut_inside(r, size), y = lut_inside(g, size), z = lut_inside(b, size);
    const float4 edge = lut_tetrahedral(x, y, z, rows, size);
    const float beyond = higher(fabs(r - x), higher(fabs(g - y), fabs(b - z)));
    if (beyond < 1e-6f) return (float4)(edge.x, edge.y, edge.z, v.w);
    const float parts = beyond / (LUT_LAST_PART * (size - 1)), back = -1.0f / parts;
    const float4 inner = lut_tetrahedral(fma(r - x, back, x), fma(g - y, back, y), fma(b - z, back, z), rows, size);
    return (float4)(lut_extended(edge.x, inner.x, parts), lut_extended(edge.y, inner.y, parts),
                    lut_extended(edge.z, inner.z, parts), v.w);
}
