// Finds the noise in an image by sliding DCT shrinkage (Yu and Sapiro, 2011). Every 8 × 8 block that starts on an even
// pixel is transformed, in three opponent channels. Its small coefficients are noise and its large ones are edges and
// texture. A pixel's noise is the mean of what its 16 blocks found.
//
// The transform is separable, so for each of the four horizontal offsets the rows are transformed once. Each column of
// coefficients is then an independent line, down which the blocks slide in registers. A GPU work item has one column,
// and a CPU has eight in a vector. Tiles are aligned to the blocks, and both add in the same order.
#define HALO 6
#define ROWS (TILE_H + 2 * HALO)

// The orthonormal DCT-II: BASIS[8 * frequency + position].
__constant float BASIS[64] = {
    0.353553391f, 0.353553391f, 0.353553391f, 0.353553391f, 0.353553391f, 0.353553391f, 0.353553391f, 0.353553391f,
    0.490392640f, 0.415734806f, 0.277785117f, 0.097545161f, -0.097545161f, -0.277785117f, -0.415734806f, -0.490392640f,
    0.461939766f, 0.191341716f, -0.191341716f, -0.461939766f, -0.461939766f, -0.191341716f, 0.191341716f, 0.461939766f,
    0.415734806f, -0.097545161f, -0.490392640f, -0.277785117f, 0.277785117f, 0.490392640f, 0.097545161f, -0.415734806f,
    0.353553391f, -0.353553391f, -0.353553391f, 0.353553391f, 0.353553391f, -0.353553391f, -0.353553391f, 0.353553391f,
    0.277785117f, -0.490392640f, 0.097545161f, 0.415734806f, -0.415734806f, -0.097545161f, 0.490392640f, -0.277785117f,
    0.191341716f, -0.461939766f, 0.461939766f, -0.191341716f, -0.191341716f, 0.461939766f, -0.461939766f, 0.191341716f,
    0.097545161f, -0.277785117f, 0.415734806f, -0.490392640f, 0.490392640f, -0.415734806f, 0.277785117f, -0.097545161f};

#if CPU_SHAPE
typedef float8 lane;
INLINE lane noise_part(lane c, lane top, float slope) {
    const lane none = 0.0f, all_of_it = 1.0f, share = fma(c * c, (lane)-slope, top), some = share > none ? share : none;
    return c * (some < all_of_it ? some : all_of_it);
}
#else
typedef float lane;
INLINE lane noise_part(lane c, lane top, float slope) { return c * saturated(fma(c * c, -slope, top)); }
#endif

// Each coefficient is computed over the first entry of its row of the basis, which saves a multiplication.
#define LEAD(k) BASIS[8 * (k)]
#define RELATIVE(k, i) (lane)(BASIS[8 * (k) + (i)] / LEAD(k))
#define BACK(k, i) (lane)(BASIS[8 * (k) + (i)] * LEAD(k))
#define NOISE_PART(k, c, top) noise_part(c, top, slope * (LEAD(k) * LEAD(k)))

// Of the coefficients of the 8 values at `v`, adds the noise's back to `noise`. A coefficient c is noise by the share
// top - slope c². The block's mean never is: `mean_top` is 0 in the column that holds it.
INLINE void shrink(const lane *v, lane *noise, lane mean_top, float top, float slope) {
    // Odd frequencies see only the differences of mirrored values.
    lane sums[4], differences[4], odd[4];
    UNROLL for (int i = 0; i < 4; i++) {
        sums[i] = v[i] + v[7 - i];
        differences[i] = v[i] - v[7 - i];
    }
    UNROLL for (int k = 1; k < 8; k += 2) {
        lane c = differences[0];
        UNROLL for (int i = 1; i < 4; i++) c = fma(RELATIVE(k, i), differences[i], c);
        c = NOISE_PART(k, c, (lane)top);
        UNROLL for (int i = 0; i < 4; i++) odd[i] = k == 1 ? BACK(k, i) * c : fma(BACK(k, i), c, odd[i]);
    }
    // Even ones see only their sums, which split in the same way once more.
    const lane outer = sums[0] + sums[3], inner = sums[1] + sums[2], wide = sums[0] - sums[3], narrow = sums[1] - sums[2];
    const lane c0 = NOISE_PART(0, outer + inner, mean_top), c4 = NOISE_PART(4, outer - inner, (lane)top);
    const lane c2 = NOISE_PART(2, fma(RELATIVE(2, 1), narrow, wide), (lane)top);
    const lane c6 = NOISE_PART(6, fma(RELATIVE(6, 1), narrow, wide), (lane)top);
    UNROLL for (int i = 0; i < 2; i++) {
        const lane level = i ? c0 - c4 : c0 + c4, tilt = fma(BACK(2, i), c2, BACK(6, i) * c6);
        const lane near = fma(BACK(0, 0), level, tilt), far = fma(BACK(0, 0), level, -tilt);
        noise[i] += near + odd[i];
        noise[7 - i] += near - odd[i];
        noise[3 - i] += far + odd[3 - i];
        noise[4 + i] += far - odd[3 - i];
    }
}

// Row c turns RGB into luma, red less blue, or green against both. It is orthonormal, so noise keeps its strength.
__constant float OPPONENT[9] = {0.57735027f, 0.57735027f, 0.57735027f, 0.70710678f, 0.0f, -0.70710678f,
                                0.40824829f, -0.81649658f, 0.40824829f};

// Beyond the edge the image is mirrored: repeating a pixel would make its noise look like a line.
INLINE int mirrored(int i, int length) { return i < 0 ? -1 - i : i >= length ? 2 * length - 1 - i : i; }
#define PIXEL(px, py) AT(image, CLAMP_X(image, mirrored(px, size.x)), CLAMP_Y(image, mirrored(py, size.y)))

INLINE float opponent(float4 v, int c) {
    return saturated(v.w) * fma(v.x, OPPONENT[3 * c], fma(v.y, OPPONENT[3 * c + 1], v.z * OPPONENT[3 * c + 2]));
}

// Dropping small coefficients makes a strong colour edge ring, which shows as a fringe. So the noise that was found in
// a pixel's colour is held to what its neighbours bear out. `apart` is the pixel less each of the eight that are two
// away, in order round it, and `per_deviation` is the reciprocal of the noise's deviation.
#define RING_X(i) ((i) % 4 == 2 ? 0 : (i) > 2 && (i) < 6 ? -2 : 2)
#define RING_Y(i) RING_X(((i) + 6) % 8)
// In deviations: a neighbour this far off is not the pixel's own surface, and from this far it is across an edge.
#define UNLIKE 3.0f
#define EDGE (SUBTRACT ? 8.0f : 6.0f)

INLINE float plausible_noise(float found, const float *apart, float per_deviation) {
    // Beside a clean edge, the neighbours on one side equal the pixel. In noise none do.
    float evidence = MAX_LINEAR, farthest = 0.0f, sum = 0.0f, weights = 1.0f;
    UNROLL for (int i = 0; i < 8; i += 2) evidence = lower(evidence, fabs(apart[i]) + fabs(apart[i + 1]));
    UNROLL for (int i = 0; i < 8; i++) {
        const float distance = apart[i] * (per_deviation / UNLIKE), weight = saturated(fma(-distance, distance, 1.0f));
        farthest = higher(farthest, fabs(apart[i]));
        sum = fma(weight, apart[i], sum);
        weights += weight;
    }
    const float away_from_edge = saturated(fma(farthest, per_deviation * (-2.0f / EDGE), 2.0f));
    const float held = bounded(found, 3.0f * evidence);
    // A reduced pixel on an edge is a mix of two surfaces, and what is found there belongs to neither.
    if (!SUBTRACT) return held * away_from_edge;
    // At an edge, a pixel moves no further than to the mean of its like neighbours (Lee's sigma filter, 1983).
    const float to_mean = sum / weights, slack = evidence * away_from_edge;
    return lower(higher(held, lower(to_mean, 0.0f) - slack), higher(to_mean, 0.0f) + slack);
}

// Holds `sum`, which is what the 16 blocks found for the pixel at `row` and `column` of `plane`.
#define HOLD_NOISE(sum, row, column)                                                                \
    {                                                                                               \
        float apart[8];                                                                             \
        UNROLL for (int n = 0; n < 8; n++)                                                          \
            apart[n] = plane[row][column] - plane[(row) + RING_Y(n)][(column) + RING_X(n)];         \
        sum = 16.0f * plausible_noise(sum * (1.0f / 16.0f), apart, per_deviation);                  \
    }

// With SUBTRACT the result is the clean image, and otherwise the noise.
INLINE float4 finished(float4 v, float r, float g, float b) {
    const float4 noise = (float4)(r, g, b, 0.0f) * (1.0f / 16.0f);
    return SUBTRACT ? v - noise : noise;
}

// `limits` is top and slope for luma, and then for chroma. A top of 0 skips the channel. `per_deviation` is chroma's.
#define DENOISE KERNEL denoise(OUTPUT(float4), INPUT(float4, image), int2 size, float4 limits, float per_deviation)
#define LEFT ((work.x / TILE_W + (int)get_group_id(0)) * TILE_W)
#define TOP ((work.y / TILE_H + (int)get_group_id(1)) * TILE_H)

#if CPU_SHAPE

DENOISE {
    const int left = LEFT, top = TOP, width = least(TILE_W, work.z - left);
    float plane[ROWS][TILE_W + 16], found[TILE_H][TILE_W + 16], rgb[3][TILE_H][TILE_W];
    lane forward[8], backward[8];
    for (int i = 0; i < 8; i++) {
        for (int k = 0; k < 8; k++) ((float *)forward)[8 * i + k] = BASIS[8 * k + i];
        backward[i] = vload8(i, BASIS);
    }
    for (int i = 0; i < 3 * TILE_H * TILE_W; i++) ((float *)rgb)[i] = 0.0f;

    for (int c = 0; c < 3; c++) {
        const float most_noise = c ? limits.z : limits.x, slope = c ? limits.w : limits.y;
        if (most_noise == 0.0f) continue;
        lane mean_top = most_noise;
        mean_top.s0 = 0.0f;
        const bool inside = left - 8 >= image_box.x && left + TILE_W + 8 <= image_box.z;
        for (int j = 0; j < ROWS; j++) {
            const int y = CLAMP_Y(image, mirrored(top - HALO + j, size.y));
            __global const float *row = (__global const float *)&AT(image, left - 8, y);
            if (inside)
                for (int i = 0; i < TILE_W + 16; i++)
                    plane[j][i] = opponent((float4)(row[4 * i], row[4 * i + 1], row[4 * i + 2], row[4 * i + 3]), c);
            else
                for (int i = 0; i < TILE_W + 16; i++) plane[j][i] = opponent(PIXEL(left - 8 + i, y), c);
        }
        for (int i = 0; i < TILE_H * (TILE_W + 16); i++) ((float *)found)[i] = 0.0f;
        for (int offset = 0; offset < 8; offset += 2)
            for (int start = 8 - offset; start < 8 + width; start += 8) {
                lane line[ROWS], noise[ROWS];
                for (int j = 0; j < ROWS; j++) {
                    lane sum = 0.0f;
                    UNROLL for (int i = 0; i < 8; i++) sum = fma(forward[i], (lane)plane[j][start + i], sum);
                    line[j] = sum;
                    noise[j] = 0.0f;
                }
                for (int j = 0; j + 8 <= ROWS; j += 2) shrink(line + j, noise + j, mean_top, most_noise, slope);
                for (int j = 0; j < TILE_H; j++) {
                    const float *coefficients = (const float *)&noise[HALO + j];
                    lane sum = vload8(0, &found[j][start]);
                    UNROLL for (int k = 0; k < 8; k++) sum = fma(backward[k], (lane)coefficients[k], sum);
                    vstore8(sum, 0, &found[j][start]);
                }
            }
        for (int j = 0; j < (c ? TILE_H : 0); j++)
            for (int i = 8; i < TILE_W + 8; i++) HOLD_NOISE(found[j][i], HALO + j, i)
        for (int k = 0; k < 3; k++)
            for (int j = 0; j < TILE_H; j++)
                for (int i = 0; i < TILE_W; i++) rgb[k][j][i] = fma(OPPONENT[3 * c + k], found[j][8 + i], rgb[k][j][i]);
    }
    for (int y = most(top, work.y); y < least(top + TILE_H, work.w); y++)
        for (int x = most(left, work.x), j = y - top; x < left + width; x++)
            AT(out, x, y) = finished(AT(image, x, y), rgb[0][j][x - left], rgb[1][j][x - left], rgb[2][j][x - left]);
}

#else

// The group is 8 items wider than its tile, because the blocks of an offset start up to 6 pixels to the left.
DENOISE {
    __local float plane[ROWS][GROUP_W + 8] __attribute__((aligned(16))),
        lines[TILE_H][GROUP_W + 8] __attribute__((aligned(16)));
    const int left = LEFT, top = TOP, item = LOCAL_X, frequency = item % 8;
    float rgb[3][TILE_H], forward[8];
    UNROLL for (int j = 0; j < TILE_H; j++) rgb[0][j] = rgb[1][j] = rgb[2][j] = 0.0f;
    UNROLL for (int i = 0; i < 8; i++) forward[i] = BASIS[8 * frequency + i];

    // Skipped channels are left out by the loop's bounds, which keeps the barriers out of any branch.
    for (int c = limits.x == 0.0f; c < (limits.z == 0.0f ? 1 : 3); c++) {
        const float most_noise = c ? limits.z : limits.x, slope = c ? limits.w : limits.y;
        // Few groups fit on a GPU at once, so each must keep several loads under way.
#pragma unroll 14
        for (int j = 0; j < ROWS; j++) plane[j][item] = opponent(PIXEL(left - HALO + item, top - HALO + j), c);
        for (int i = item; i < ROWS * 8; i += GROUP_W)
            plane[i / 8][GROUP_W + i % 8] = opponent(PIXEL(left - HALO + GROUP_W + i % 8, top - HALO + i / 8), c);
        float found[TILE_H];
        UNROLL for (int j = 0; j < TILE_H; j++) found[j] = 0.0f;

        for (int offset = 0; offset < 8; offset += 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            lane line[ROWS], noise[ROWS];
            UNROLL for (int j = 0; j < ROWS; j++) {
                __local const float2 *pairs = (__local const float2 *)&plane[j][HALO - offset + item - frequency];
                line[j] = noise[j] = 0.0f;
                UNROLL for (int i = 0; i < 4; i++) {
                    const float2 pair = pairs[i];
                    line[j] = fma(forward[2 * i + 1], pair.y, fma(forward[2 * i], pair.x, line[j]));
                }
            }
            UNROLL for (int j = 0; j + 8 <= ROWS; j += 2)
                shrink(line + j, noise + j, frequency ? most_noise : 0.0f, most_noise, slope);
            UNROLL for (int j = 0; j < TILE_H; j++) lines[j][item] = noise[HALO + j];
            barrier(CLK_LOCAL_MEM_FENCE);

            const int column = least(item + offset, GROUP_W - 1), position = column % 8;
            float backward[8];
            UNROLL for (int k = 0; k < 8; k++) backward[k] = BASIS[8 * k + position];
            UNROLL for (int j = 0; j < TILE_H; j++)
                UNROLL for (int k = 0; k < 8; k += 4) {
                    const float4 four = *(__local const float4 *)&lines[j][column - position + k];
                    found[j] = fma(backward[k + 1], four.y, fma(backward[k], four.x, found[j]));
                    found[j] = fma(backward[k + 3], four.w, fma(backward[k + 2], four.z, found[j]));
                }
        }
        if (c) UNROLL for (int j = 0; j < TILE_H; j++) HOLD_NOISE(found[j], HALO + j, HALO + item)
        // The next channel takes the plane's place.
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int j = 0; j < TILE_H; j++)
            UNROLL for (int k = 0; k < 3; k++) rgb[k][j] = fma(OPPONENT[3 * c + k], found[j], rgb[k][j]);
    }
    const int x = left + item;
    UNROLL for (int j = 0; j < TILE_H; j++)
        if (item < TILE_W && x >= work.x && x < work.z && top + j >= work.y && top + j < work.w)
            AT(out, x, top + j) = finished(AT(image, x, top + j), rgb[0][j], rgb[1][j], rgb[2][j]);
}

#endif
