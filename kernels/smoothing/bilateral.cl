// The mean over a disc, weighted by alpha, by a Gaussian of distance, and by a Gaussian of |dr| + |dg| + |db|.
// Both Gaussians share one exponential: `by_distance` and `by_color` scale the squares into its argument.
// `extents` has the disc's half height for each column offset from 0 to `radius`.

#define BILATERAL_PARAMS \
    OUTPUT(float4), INPUT(float4, image), TABLE extents, int radius, float by_distance, float by_color

// Lighter weights count for nothing, and their products would be denormal, which slows a CPU.
#define MIN_EXPONENT -80.0f
INLINE float weight_of(float dr, float dg, float db, float alpha, float nearness, float by_color) {
    const float difference = fabs(dr) + fabs(dg) + fabs(db);
    const float exponent = fma(difference * by_color, difference, nearness);
    const float weight = exp_2(NVIDIA ? exponent : higher(exponent, MIN_EXPONENT));
    return OPAQUE ? weight : weight * alpha;
}

// The sums are of differences from the centre, which are at hand, and which leave a flat area exactly as it is.
INLINE float4 finished(float4 centre, float4 sum) {
    const float scale = sum.w > MIN_ALPHA ? 1.0f / sum.w : 0.0f;
    return (float4)(fma(sum.x, scale, centre.x), fma(sum.y, scale, centre.y), fma(sum.z, scale, centre.z), centre.w);
}

#if CPU

// Each input row is split into channels once, and then serves every row of the tile in loops that vectorize.
KERNEL bilateral(BILATERAL_PARAMS) {
    const int width = least(TILE_W, work.z - TILE_X), height = least(TILE_H, work.w - TILE_Y);
    if (width <= 0) return;
    float centres[TILE_H][3][TILE_W], sums[TILE_H][4][TILE_W], row[4][TILE_W + 2 * MAX_RADIUS];
    for (int j = 0; j < height; j++) {
        for (int i = 0; i < TILE_W; i++) {
            const float4 v = AT(image, TILE_X + least(i, width - 1), TILE_Y + j);
            centres[j][0][i] = v.x, centres[j][1][i] = v.y, centres[j][2][i] = v.z;
        }
        UNROLL for (int c = 0; c < 4; c++)
            for (int i = 0; i < TILE_W; i++) sums[j][c][i] = 0.0f;
    }
    for (int from = -radius; from < height + radius; from++) {
        __global const float4 *pixels = image + REFLECTED_ROW(image, TILE_Y + from) * PITCH(image);
        for (int i = 0; i < TILE_W + 2 * radius; i++) {
            const float4 v = pixels[REFLECTED_COLUMN(image, TILE_X - radius + i)];
            row[0][i] = v.x, row[1][i] = v.y, row[2][i] = v.z, row[3][i] = saturated(v.w);
        }
        for (int j = most(from - radius, 0); j < least(from + radius + 1, height); j++) {
            const int dy = from - j, extent = (int)extents[abs(dy)];
            for (int dx = -extent; dx <= extent; dx++) {
                const float nearness = (dx * dx + dy * dy) * by_distance;
                const float *r = row[0] + radius + dx, *g = row[1] + radius + dx, *b = row[2] + radius + dx,
                            *alpha = row[3] + radius + dx;
                VECTORIZE for (int i = 0; i < TILE_W; i++) {
                    const float dr = r[i] - centres[j][0][i], dg = g[i] - centres[j][1][i];
                    const float db = b[i] - centres[j][2][i];
                    const float weight = weight_of(dr, dg, db, alpha[i], nearness, by_color);
                    sums[j][0][i] = fma(weight, dr, sums[j][0][i]);
                    sums[j][1][i] = fma(weight, dg, sums[j][1][i]);
                    sums[j][2][i] = fma(weight, db, sums[j][2][i]);
                    sums[j][3][i] += weight;
                }
            }
        }
    }
    for (int j = 0; j < height; j++) {
        for (int i = 0; i < width; i++) {
            const float4 sum = (float4)(sums[j][0][i], sums[j][1][i], sums[j][2][i], sums[j][3][i]);
            AT(out, TILE_X + i, TILE_Y + j) = finished(AT(image, TILE_X + i, TILE_Y + j), sum);
        }
    }
}

#else

// A work item owns DEPTH pixels of a column, and slides their samples down each column of the disc in registers. One
// load then feeds DEPTH exponentials, so arithmetic sets the pace at any radius, with no local memory.
#define DEPTH (TILE_H / GROUP_H)
KERNEL bilateral(BILATERAL_PARAMS) {
    const int x = TILE_X + LOCAL_X, y = TILE_Y + LOCAL_Y * DEPTH;
    if (x >= work.z || y >= work.w) return;
    float4 centres[DEPTH], sums[DEPTH];
    UNROLL for (int k = 0; k < DEPTH; k++) {
        centres[k] = AT(image, x, CLAMP_Y(image, y + k));
        sums[k] = 0.0f;
    }
    for (int dx = -radius; dx <= radius; dx++) {
        __global const float4 *column = image + REFLECTED_COLUMN(image, x + dx);
        const int extent = (int)extents[abs(dx)];
        const float across = dx * dx * by_distance;
#define SAMPLE_AT(dy) column[REFLECTED_ROW(image, y + (dy)) * PITCH(image)]
        float4 window[DEPTH];
        UNROLL for (int k = 0; k < DEPTH - 1; k++) window[k] = SAMPLE_AT(k - extent);
        for (int block = -extent; block <= extent; block += DEPTH) {
            UNROLL for (int t = 0; t < DEPTH; t++) {
                const int dy = block + t;
                if (dy > extent) break;
                window[(t + DEPTH - 1) % DEPTH] = SAMPLE_AT(dy + DEPTH - 1);
                const float nearness = fma((float)(dy * dy), by_distance, across);
                UNROLL for (int k = 0; k < DEPTH; k++) {
                    const float4 v = window[(t + k) % DEPTH], d = v - centres[k];
                    const float weight = weight_of(d.x, d.y, d.z, saturated(v.w), nearness, by_color);
                    sums[k] = (float4)(fma((float3)weight, d.xyz, sums[k].xyz), sums[k].w + weight);
                }
            }
        }
    }
    UNROLL for (int k = 0; k < DEPTH; k++)
        if (y + k < work.w) AT(out, x, y + k) = finished(centres[k], sums[k]);
}

#endif
