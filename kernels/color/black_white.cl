// Every method is a weighted sum: of red, green and blue, and (`others`) of the highest and the lowest channel, the
// mean of the squares and its root.
INLINE float4 black_white(float4 v, float4 weights, float4 others) {
    const float r = bounded(v.x, 1e6f), g = bounded(v.y, 1e6f), b = bounded(v.z, 1e6f);
    const float4 color = (float4)(r, g, b, v.w);
    // What is under black has no light, and must get none by being squared.
    const float red = higher(r, 0.0f), green = higher(g, 0.0f), blue = higher(b, 0.0f);
    const float squares = fma(red, red, fma(green, green, blue * blue)) * (1.0f / 3.0f);
    const float mixed = fma(r, weights.x, fma(g, weights.y, b * weights.z));
    const float rest =
        fma(highest(color), others.x, fma(lowest(color), others.y, fma(squares, others.z, sqrt(squares) * others.w)));
    return grey_pixel(mixed + rest, v.w);
}
