// A draft of a mosaic: each colour's mean over a block of STEP x STEP samples and one more on every side. The rim
// brings in the colours that a small X-Trans block lacks, and its falling weights centre all colours on one point.

#define WINDOW (STEP + 2)

// The block's box, blurred by 1 2 1. Overlapping windows add up to the same weight for every sample.
INLINE float weight_at(int i) {
    const int from_rim = least(i, WINDOW - 1 - i);
    return from_rim == 0 ? 1.0f : from_rim == 1 ? 3.0f : 4.0f;
}

KERNEL mosaic_bin(OUTPUT(float4), INPUT(float, roots), TABLE pattern) {
    EACH_PIXEL_IN_TURN(x, y) {
        const int left = x * STEP + MARGIN - 1, top = y * STEP + MARGIN - 1;
        float4 sums = 0.0f, weights = 0.0f;
        UNROLL for (int j = 0; j < WINDOW; j++) {
            UNROLL for (int i = 0; i < WINDOW; i++) {
                const float4 color = pattern[site_of(left + i, top + j)], weight = weight_at(i) * weight_at(j);
                const float4 shares = color == (float4)(RED, GREEN, BLUE, -1.0f) ? weight : (float4)0.0f;
                const float root = AT(roots, left + i, top + j);
                sums += shares * (root * root);
                weights += shares;
            }
        }
        const float4 means = sums / (weights > 0.0f ? weights : (float4)1.0f) - PEDESTAL;
        AT(out, x, y) = (float4)(means.xyz, 1.0f);
    }
}
