// Takes the image to a smaller one for finding broad blotches, and takes what was found there off the image.

// The mean of each block of `factor` by `factor` pixels, weighted by alpha.
KERNEL denoise_reduce(OUTPUT(float4), INPUT(float4, image), int factor) {
    EACH_PIXEL(x, y) {
        float4 sum = 0.0f;
        for (int j = 0; j < factor; j++)
            for (int i = 0; i < factor; i++) sum += premultiplied(CLAMPED(image, x * factor + i, y * factor + j));
        AT(out, x, y) = straightened(sum * (1.0f / (factor * factor)));
    }
}

KERNEL denoise_subtract(OUTPUT(float4), INPUT(float4, image), INPUT(float4, noise), float scale) {
    EACH_PIXEL(x, y) {
        // Counted from the centre of the pixel before the first, so that truncating rounds down.
        const float u = fma(x + 0.5f, scale, 0.5f), v = fma(y + 0.5f, scale, 0.5f);
        const int i = (int)u, j = (int)v;
        const float4 a = CLAMPED(noise, i - 1, j - 1), b = CLAMPED(noise, i, j - 1), c = CLAMPED(noise, i - 1, j);
        const float4 above = a + (u - i) * (b - a), below = c + (u - i) * (CLAMPED(noise, i, j) - c);
        AT(out, x, y) = AT(image, x, y) - (above + (v - j) * (below - above));
    }
}
