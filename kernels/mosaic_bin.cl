// A draft of a mosaic: each colour's mean over 4 x 4 samples, the fewest that are square, centred on a block of 2 or
// 4, and sure to hold every X-Trans colour. Where the window overlaps its neighbours, its rim counts for less.

KERNEL mosaic_bin(OUTPUT(float4), INPUT(float, roots), TABLE pattern, int step, int offset, float rim) {
    EACH_PIXEL_IN_TURN(x, y) {
        const int left = x * step + offset, top = y * step + offset;
        float4 sums = 0.0f, weights = 0.0f;
        UNROLL for (int j = 0; j < WINDOW; j++) {
            UNROLL for (int i = 0; i < WINDOW; i++) {
                const float weight = (i % (WINDOW - 1) == 0 ? rim : 1.0f) * (j % (WINDOW - 1) == 0 ? rim : 1.0f);
                const float4 color = pattern[site_of(left + i, top + j)];
                const float4 shares = color == (float4)(RED, GREEN, BLUE, -1.0f) ? (float4)weight : (float4)0.0f;
                const float root = AT(roots, left + i, top + j);
                sums += shares * (root * root);
                weights += shares;
            }
        }
        const float4 means = sums / (weights > 0.0f ? weights : (float4)1.0f) - PEDESTAL;
        AT(out, x, y) = (float4)(means.xyz, 1.0f);
    }
}
