// Every method is a weighted sum: of red, green and blue, and (`others`) of the highest and the lowest channel, the
// mean of the squares and its root.
INLINE float4 black_white(float4 v, float4 weights, float4 others) {
    const float r = bounded(v.x, 1e6f), g = bounded(v.y, 1e6f), b = bounded(v.z, 1e6f);
    const float4 color = (float4)(r, g, b, v.w);
    const float squares = fma(r, r, fma(g, g, b * b)) * (1.0f / 3.0f),
                mixed = fma(r, weights.x, fma(g, weights.y, b * weights.z));
    const float rest =
        fma(highest(color), others.x, fma(lowest(color), others.y, fma(squares, others.z, sqrt(squares) * others.w)));
    return grey_pixel(mixed + rest, v.w);
}
