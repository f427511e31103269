// Bilinear sampling of a smaller image. Pixel (x, y) reads it at (x, y) * map.xy + map.zw, measured to pixel centres.
INLINE float4 between(INPUT(float4, image), int x, int y, float4 map) {
    // Counted from the centre of the pixel before the first, so that truncating rounds down.
    const float u = higher(fma(x + 0.5f, map.x, map.z) + 0.5f, 0.0f);
    const float v = higher(fma(y + 0.5f, map.y, map.w) + 0.5f, 0.0f);
    const int i = (int)u, j = (int)v;
    const float4 above = mix(CLAMPED(image, i - 1, j - 1), CLAMPED(image, i, j - 1), u - i);
    const float4 below = mix(CLAMPED(image, i - 1, j), CLAMPED(image, i, j), u - i);
    return mix(above, below, v - j);
}

// The next level of a pyramid.
#define COARSER ((float4)(0.5f, 0.5f, 0.0f, 0.0f))

// A weighted mean that takes in one more colour. Its fourth channel is the weight so far.
INLINE float4 joined(float4 mean, float4 color, float weight) {
    const float total = mean.w + weight, share = total > 0.0f ? weight / total : 0.0f;
    return (float4)(mean.xyz * (1.0f - share) + color.xyz * share, total);
}
