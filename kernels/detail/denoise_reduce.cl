// A smaller image, for finding broad blotches: the mean of each block of `factor` by `factor` pixels, weighted by alpha.
KERNEL denoise_reduce(OUTPUT(float4), INPUT(float4, image), int factor) {
    EACH_PIXEL_ALONE(x, y) {
        float4 sum = 0.0f;
        for (int j = 0; j < factor; j++)
            for (int i = 0; i < factor; i++) {
                const float4 v = CLAMPED(image, x * factor + i, y * factor + j);
                sum += (float4)(v.xyz, 1.0f) * saturated(v.w);
            }
        AT(out, x, y) = straightened(sum * (1.0f / (factor * factor)));
    }
}
