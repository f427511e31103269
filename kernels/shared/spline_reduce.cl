// Reduces an image to the grid that spline.cl describes: its height first, and then its width.

#ifdef DOWN

// A work item walks down its columns, and adds each pixel to the four cells that cover it. So a tile reads three blocks
// more than it has cells, and each cell's sum has the same order in any tile.
#define COLUMNS (TILE_W / GROUP_W)
#if CPU
#define EACH_COLUMN VECTORIZE for (int i = 0; i < count; i++)
#else
#define EACH_COLUMN for (int i = 0; i < 1; i++)
#endif
#define SUMMED (CHANNELS == 1 ? 1 : OPAQUE ? 3 : 4)

KERNEL spline_reduce(OUTPUT(float) FUSED_PARAMS, TABLE weights, int shift, int height) {
    const int left = TILE_X + LOCAL_X, count = least(COLUMNS, work.z - left), end = least(TILE_Y + TILE_H, work.w);
    if (count <= 0) return;
    float sums[4][4][COLUMNS];
    UNROLL for (int n = 0; n < 16; n++) EACH_COLUMN sums[n / 4][n % 4][i] = 0.0f;
    for (int block = TILE_Y - 4; block < end - 1; block++) {
#if !CPU
#pragma unroll 4
#endif
        for (int phase = 0; phase < 1 << shift; phase++) {
            const int row = least(most(block * (1 << shift) + phase, 0), height - 1);
            EACH_COLUMN {
                const float4 v = weighted(FUSED_AT(left + i, row));
                const float parts[4] = {v.x, v.y, v.z, v.w};
                UNROLL for (int k = 0; k < 4; k++)
                    UNROLL for (int c = 0; c < SUMMED; c++) sums[k][c][i] = fma(weights[4 * phase + k], parts[c], sums[k][c][i]);
            }
        }
        if (block + 1 >= TILE_Y) {
            const float share = 1.0f / (1 << shift);
            for (int i = 0; i < count; i++) {
                const float4 sum = (float4)(sums[0][0][i % COLUMNS], sums[0][1][i % COLUMNS], sums[0][2][i % COLUMNS],
                                            sums[0][3][i % COLUMNS]);
                STORE(left + i, block + 1, unweighted(sum * share));
            }
        }
        UNROLL for (int n = 0; n < 16; n++) EACH_COLUMN sums[n / 4][n % 4][i] = n < 12 ? sums[(n / 4 + 1) % 4][n % 4][i] : 0.0f;
    }
}

#else

KERNEL spline_reduce(OUTPUT(float), INPUT(float, image), TABLE weights, int shift) {
    EACH_PIXEL_ALONE(x, y) {
        float4 sum = 0.0f;
#pragma unroll 4
        for (int i = 0; i < 4 << shift; i++) {
            const float4 v = spline_cell(image, image_box, CLAMP_X(image, (x - 4) * (1 << shift) + i), y, CHANNELS);
            sum = fma((float4)weights[4 * (i & ((1 << shift) - 1)) + 3 - (i >> shift)], weighted(v), sum);
        }
        STORE(x, y, unweighted(sum * (1.0f / (1 << shift))));
    }
}

#endif
