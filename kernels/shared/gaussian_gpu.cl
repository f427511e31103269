// The convolution's shapes for GPUs. The host defines one of COLUMNS, ROWS and BOTH.

#ifdef COLUMNS
// A work item owns RUN pixels of one column. Neighbouring items read neighbouring pixels, so the cache serves as tile.
#define RUN (TILE_H / GROUP_H)
KERNEL blur_columns(BLUR_PARAMS) {
    const int x = TILE_X + LOCAL_X, y = TILE_Y + LOCAL_Y * RUN;
    if (x >= work.z || y >= work.w) return;
    __global const pixel *column = image + (x - image_box.x);
    const int top = y - radius - image_box.y, last = image_box.w - 1 - image_box.y;
    pixel sums[RUN];
    UNROLL for (int k = 0; k < RUN; k++) sums[k] = 0.0f;
#define LOAD(i) entering(column[least(most(top + (i), 0), last) * PITCH(image)])
    SLIDE(RUN, sums, 0, 2 * radius + 1, LOAD)
    UNROLL for (int k = 0; k < RUN; k++)
        if (y + k < work.w) AT(out, x, y + k) = between_passes(sums[k]);
}
#endif

#ifdef ROWS
// A work item owns RUN neighbouring pixels of a row held in local memory. RUN is odd, so items read different banks.
// The taps go through in chunks of ROWS (a multiple of RUN), so any radius fits.
#define RUN (TILE_W / GROUP_W)
KERNEL blur_rows(BLUR_PARAMS) {
    __local pixel tile[TILE_W + ROWS];
    const int y = TILE_Y, taps = (2 * radius + RUN) / RUN * RUN;
    __local pixel *mine = tile + LOCAL_X * RUN;
    pixel sums[RUN];
    UNROLL for (int k = 0; k < RUN; k++) sums[k] = 0.0f;
    for (int first = 0; first < taps; first += ROWS) {
        const int count = least(ROWS, taps - first), left = TILE_X - radius + first;
        UNROLL for (int k = 0; k < RUN; k++)
            tile[LOCAL_X + k * GROUP_W] = AT(image, CLAMP_X(image, left + LOCAL_X + k * GROUP_W), y);
        for (int i = TILE_W + LOCAL_X; i < TILE_W + count; i += GROUP_W) tile[i] = AT(image, CLAMP_X(image, left + i), y);
        barrier(CLK_LOCAL_MEM_FENCE);
#define LOAD(i) mine[i]
        if (TILE_X + LOCAL_X * RUN < work.z) SLIDE(RUN, sums, first, count, LOAD)
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    // Back through the tile, so that neighbouring items write neighbouring pixels.
    UNROLL for (int k = 0; k < RUN; k++) mine[k] = leaving(sums[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < RUN; k++) {
        const int i = LOCAL_X + k * GROUP_W;
        if (TILE_X + i < work.z) AT(out, TILE_X + i, y) = tile[i];
    }
}
#endif

#ifdef BOTH
// Both directions in one trip through memory, for a radius up to BOTH. Each work item filters one column of the tile
// and its halo into local memory, then RUN pixels of one row from there. All loops unroll.
#define TAPS (2 * BOTH + 1)
#define RUN (TILE_W * TILE_H / GROUP_W)
#define CONVOLVE(N, sums, LOAD)                                                     \
    UNROLL for (int k = 0; k < N; k++) sums[k] = 0.0f;                              \
    UNROLL for (int i = 0; i < N + TAPS - 1; i++) {                                 \
        const pixel sample = LOAD(i);                                               \
        UNROLL for (int k = 0; k < N; k++)                                          \
            if (i >= k && i - k < TAPS) sums[k] = fma((pixel)taps[i - k], sample, sums[k]); \
    }

KERNEL blur_both(BLUR_PARAMS) {
    // The odd pitch puts the rows in different banks.
    __local pixel tile[TILE_H][GROUP_W + 1];
    float taps[TAPS];
    UNROLL for (int t = 0; t <= BOTH; t++) taps[t] = taps[TAPS - 1 - t] = weights[MARGIN + radius - BOTH + t];

    if (LOCAL_X < TILE_W + 2 * BOTH) {
        __global const pixel *column = image + (CLAMP_X(image, TILE_X - BOTH + LOCAL_X) - image_box.x);
        const int top = TILE_Y - BOTH - image_box.y, last = image_box.w - 1 - image_box.y;
        pixel sums[TILE_H];
#define FROM_COLUMN(i) entering(column[least(most(top + (i), 0), last) * PITCH(image)])
        CONVOLVE(TILE_H, sums, FROM_COLUMN)
        UNROLL for (int k = 0; k < TILE_H; k++) tile[k][LOCAL_X] = between_passes(sums[k]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    __local pixel *mine = &tile[LOCAL_X % TILE_H][LOCAL_X / TILE_H * RUN];
    pixel sums[RUN];
#define FROM_ROW(i) mine[i]
    CONVOLVE(RUN, sums, FROM_ROW)
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < RUN; k++) mine[k] = leaving(sums[k]);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (LOCAL_X < TILE_W && TILE_X + LOCAL_X < work.z) {
        UNROLL for (int k = 0; k < TILE_H; k++)
            if (TILE_Y + k < work.w) AT(out, TILE_X + LOCAL_X, TILE_Y + k) = tile[k][LOCAL_X];
    }
}
#endif
