// Bilinear sampling, weighted by alpha: output position p, measured to pixel centres, reads p * map.xy + map.zw.
KERNEL bilinear_sample(OUTPUT(float4), INPUT(float4, image), float4 map) {
    EACH_PIXEL(x, y) {
        const float u = fma(x + 0.5f, map.x, map.z) - 0.5f, v = fma(y + 0.5f, map.y, map.w) - 0.5f;
        const int i = (int)floor(u), j = (int)floor(v);
        const float4 above = mix(premultiplied(CLAMPED(image, i, j)), premultiplied(CLAMPED(image, i + 1, j)), u - i);
        const float4 below =
            mix(premultiplied(CLAMPED(image, i, j + 1)), premultiplied(CLAMPED(image, i + 1, j + 1)), u - i);
        AT(out, x, y) = straightened(mix(above, below, v - j));
    }
}
