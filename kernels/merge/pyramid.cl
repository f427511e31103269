// The levels of a Laplacian pyramid (Burt and Adelson 1983), in all four channels.

KERNEL halve(OUTPUT(float4), INPUT(float4, image)) {
    EACH_PIXEL_ALONE(x, y) {
        const int a = CLAMP_X(image, 2 * x - 1), b = CLAMP_X(image, 2 * x);
        const int c = CLAMP_X(image, 2 * x + 1), d = CLAMP_X(image, 2 * x + 2);
        float4 sum = 0.0f;
        UNROLL for (int j = 0; j < 4; j++) {
            const int row = CLAMP_Y(image, 2 * y - 1 + j);
            const float4 outer = AT(image, a, row) + AT(image, d, row), inner = AT(image, b, row) + AT(image, c, row);
            sum += (j == 0 || j == 3 ? 1.0f : 3.0f) * (outer + 3.0f * inner);
        }
        AT(out, x, y) = sum * (1.0f / 64.0f);
    }
}

// The binomial blur of five taps each way.
KERNEL smooth(OUTPUT(float4), INPUT(float4, image)) {
    EACH_PIXEL_ALONE(x, y) {
        float4 sum = 0.0f;
        UNROLL for (int j = -2; j <= 2; j++) {
            const float4 outer = CLAMPED(image, x - 2, y + j) + CLAMPED(image, x + 2, y + j);
            const float4 inner = CLAMPED(image, x - 1, y + j) + CLAMPED(image, x + 1, y + j);
            sum += (j == 0 ? 6.0f : j * j == 1 ? 4.0f : 1.0f) * (outer + 4.0f * inner + 6.0f * CLAMPED(image, x, y + j));
        }
        AT(out, x, y) = sum * (1.0f / 256.0f);
    }
}

KERNEL add_band(OUTPUT(float4), INPUT(float4, band), INPUT(float4, coarser)) {
    EACH_PIXEL_ALONE(x, y) AT(out, x, y) = AT(band, x, y) + between(coarser, coarser_box, x, y, COARSER);
}
