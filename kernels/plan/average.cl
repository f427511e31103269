// Scales down: each output pixel is the mean of the input area that it covers, weighted by alpha.
// Positions are integers, in units of 1/to of an input pixel, so the weights are exact and the same in every tile.

// Where input pixel `i` starts, seen from the start of output pixel `o`. The products may wrap; the difference is small.
INLINE int start_of(int i, int o, int from, int to) { return as_int((uint)i * (uint)to - (uint)o * (uint)from); }

// The first input pixel under output pixel `o`.
INLINE int first_under(int o, int from, int to) {
    const int guess = (int)((float)o * ((float)from / (float)to)), start = start_of(guess, o, from, to);
    return guess - (start > 0) + (start + to <= 0);
}

INLINE float share(int start, int from, int to) {
    return (float)(least(start + to, from) - most(start, 0)) * (1.0f / (float)from);
}

#if CPU

// Rows are summed first, a chunk of columns at a time, in a loop that vectorizes.
#define CHUNK 1024
KERNEL average(OUTPUT(float4) FUSED_PARAMS, int2 from, int2 to) {
    const int x0 = TILE_X, x1 = least(x0 + TILE_W, work.z);
    if (x0 >= x1) return;
    int first[TILE_W + 1];
    for (int x = x0; x <= x1; x++) first[x - x0] = first_under(x, from.x, to.x);
    const int end = first[x1 - x0] + (start_of(first[x1 - x0], x1, from.x, to.x) < 0);

    for (int y = TILE_Y; y < least(TILE_Y + TILE_H, work.w); y++) {
        float4 sums[TILE_W];
        for (int x = x0; x < x1; x++) sums[x - x0] = 0.0f;
        for (int chunk = first[0]; chunk < end; chunk += CHUNK) {
            const int count = least(CHUNK, end - chunk);
            float r[CHUNK], g[CHUNK], b[CHUNK], a[CHUNK];
            for (int i = 0; i < count; i++) r[i] = g[i] = b[i] = a[i] = 0.0f;
            int row = first_under(y, from.y, to.y);
            for (int start = start_of(row, y, from.y, to.y); start < from.y; start += to.y, row++) {
                const float weight = share(start, from.y, to.y);
                VECTORIZE for (int i = 0; i < count; i++) {
                    const float4 v = weighted(FUSED_AT(chunk + i, row));
                    r[i] = fma(weight, v.x, r[i]);
                    g[i] = fma(weight, v.y, g[i]);
                    b[i] = fma(weight, v.z, b[i]);
                    if (!OPAQUE) a[i] = fma(weight, v.w, a[i]);
                }
            }
            for (int x = x0; x < x1; x++) {
                float4 sum = sums[x - x0];
                int i = most(first[x - x0] - chunk, 0);
                for (int start = start_of(chunk + i, x, from.x, to.x); start < from.x && i < count; start += to.x, i++)
                    sum = fma((float4)share(start, from.x, to.x), (float4)(r[i], g[i], b[i], a[i]), sum);
                sums[x - x0] = sum;
            }
        }
        for (int x = x0; x < x1; x++) AT(out, x, y) = unweighted(sums[x - x0]);
    }
}

#else

// The same order. Each work item sums one column, so that neighbours read neighbouring pixels however strong the
// reduction is.
KERNEL average(OUTPUT(float4) FUSED_PARAMS, int2 from, int2 to) {
    __local float4 columns[GROUP_W];
    const int x0 = TILE_X, x1 = least(x0 + TILE_W, work.z), x = x0 + LOCAL_X, y = TILE_Y;
    const int after = first_under(x1, from.x, to.x), first = first_under(x, from.x, to.x);
    const int begin = first_under(x0, from.x, to.x), end = x0 < x1 ? after + (start_of(after, x1, from.x, to.x) < 0) : begin;
    const int first_row = first_under(y, from.y, to.y), top = start_of(first_row, y, from.y, to.y);
    const int rows = (from.y - top + to.y - 1) / most(to.y, 1);
    float4 sum = 0.0f;
    for (int chunk = begin; chunk < end; chunk += GROUP_W) {
        const int count = least(GROUP_W, end - chunk);
        float4 column = 0.0f;
#pragma unroll 4
        for (int j = 0; j < (LOCAL_X < count ? rows : 0); j++) {
            const float4 v = weighted(FUSED_AT(chunk + LOCAL_X, first_row + j));
            column = fma((float4)share(top + j * to.y, from.y, to.y), v, column);
        }
        columns[LOCAL_X] = column;
        barrier(CLK_LOCAL_MEM_FENCE);
        int i = x < x1 ? most(first - chunk, 0) : count;
        for (int start = start_of(chunk + i, x, from.x, to.x); start < from.x && i < count; start += to.x, i++)
            sum = fma((float4)share(start, from.x, to.x), columns[i], sum);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (x < x1) AT(out, x, y) = unweighted(sum);
}

#endif
