// Stretches a small, smooth image over a larger one, by bilinear interpolation. `scale` is input pixels for each output
// pixel.
KERNEL stretch(OUTPUT(float4), INPUT(float4, image), float4 scale) {
    EACH_PIXEL(x, y) {
        // Counted from the centre of the pixel before the first, so that truncating rounds down.
        const float u = fma(x + 0.5f, scale.x, 0.5f), v = fma(y + 0.5f, scale.y, 0.5f);
        const int i = (int)u, j = (int)v;
        const float4 above = mix(CLAMPED(image, i - 1, j - 1), CLAMPED(image, i, j - 1), u - i);
        const float4 below = mix(CLAMPED(image, i - 1, j), CLAMPED(image, i, j), u - i);
        AT(out, x, y) = mix(above, below, v - j);
    }
}
