// Equalizing and stretching, from a histogram of luma with a bin for each 16-bit level.
//
// Global atomics would queue up on the few bins of a flat sky. So each group counts one band of the image into a range
// of bins that fits its local memory, and the groups of a band share its pixels through the cache. A group also counts
// the pixels below its range, and so can write running totals without waiting for another. Those of the bands add up.

#define LEVELS 65536
#define TOP_LEVEL (LEVELS - 1)
// In an image with alpha, this level marks the pixels that are not counted.
#define CLEAR_LEVEL 1

INLINE int luma_levels_bin(float v) { return (int)fma(saturated(v), (float)TOP_LEVEL, 0.5f); }

INLINE float4 luma_level(float4 v, int opaque) {
    const int level = luma_levels_bin(fma(v.x, 0.212656f, fma(v.y, 0.715158f, v.z * 0.072186f)));
    return grey_pixel(opaque ? level : v.w <= 0.0f ? CLEAR_LEVEL : level + (level == CLEAR_LEVEL), 1.0f);
}

#ifdef COUNT
#if CPU
#define COUNTER __global uint *
#define ADD_ONE(counter) (*(counter))++
#else
#define COUNTER __local uint *
#define ADD_ONE(counter) atomic_inc(counter)
#endif

// Returns whether the level is below the range.
INLINE uint tally(COUNTER counts, uint level, uint first, uint bins, uint clear) {
    if (level == clear) return 0;
    if (level - first < bins) ADD_ONE(counts + (level - first));
    return level < first;
}

KERNEL luma_count(OUTPUT(uint), INPUT(ushort, luma), int band_rows, int opaque) {
    const int first = TILE_X, bins = least(TILE_W, work.z - first), band = TILE_Y;
#if CPU
    COUNTER counts = &AT(out, first, band);
#else
    __local uint counts[TILE_W], before[GROUP_W];
#endif
    for (int i = LOCAL_X; i < bins; i += GROUP_W) counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    // A band's rows are one stretch of memory. Its middle is read in aligned vectors of eight.
    const int start = (band * band_rows - luma_box.y) * PITCH(luma);
    const int end = (least((band + 1) * band_rows, luma_box.w) - luma_box.y) * PITCH(luma);
    const int head = least((start + 7) / 8 * 8, end), tail = most(end / 8 * 8, head);
    const uint clear = opaque ? LEVELS : CLEAR_LEVEL;
    uint total = 0;
#define TALLY(level) total += tally(counts, level, first, bins, clear)
    for (int i = start + LOCAL_X; i < head; i += GROUP_W) TALLY(luma[i]);
    for (int i = tail + LOCAL_X; i < end; i += GROUP_W) TALLY(luma[i]);
#pragma unroll 4
    for (int i = head / 8 + LOCAL_X; i < tail / 8; i += GROUP_W) {
        const uint4 pairs = ((__global const uint4 *)luma)[i];
        const uint parts[4] = {pairs.x, pairs.y, pairs.z, pairs.w};
        UNROLL for (int k = 0; k < 4; k++) TALLY(parts[k] & TOP_LEVEL), TALLY(parts[k] >> 16);
    }

#if CPU
    for (int i = 0; i < bins; i++) counts[i] = total += counts[i];
#else
    // Each item sums a stretch of bins, of odd length so that the items read different banks.
    const int stretch = TILE_W / GROUP_W | 1, from = LOCAL_X * stretch, to = least(from + stretch, bins);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (bins > 0) atomic_add(counts, total);
    barrier(CLK_LOCAL_MEM_FENCE);
    total = 0;
    for (int i = from; i < to; i++) counts[i] = total += counts[i];
    before[LOCAL_X] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    total = 0;
    for (int item = 0; item < LOCAL_X; item++) total += before[item];
    for (int i = from; i < to; i++) counts[i] += total;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = LOCAL_X; i < bins; i += GROUP_W) AT(out, first + i, band) = counts[i];
#endif
}
#endif

#ifdef SUM
KERNEL luma_sum(OUTPUT(uint), INPUT(uint, bands)) {
    EACH_PIXEL(x, y) {
        uint total = 0;
        for (int band = 0; band < bands_box.w; band++) total += AT(bands, x, band);
        AT(out, x, y) = total;
    }
}
#endif

#ifdef EQUALIZE
// Each colour becomes the share of the pixels above black whose luma is no more than it.
INLINE float equalized(float v, __global const uint *totals, uint black, float scale) {
    const float share = (int)(totals[luma_levels_bin(v)] - black) * scale;
    return scale > 0.0f ? share : v;
}

KERNEL equalize(OUTPUT(float), INPUT(float, image), INPUT(uint, totals)) {
    const uint black = totals[0], others = totals[PITCH(totals) - 1] - black;
    const float scale = others ? 1.0f / others : 0.0f;
    EACH_PIXEL(x, y) {
        const float4 v = LOAD4(float, image, x, y, 1.0f);
        STORE(x, y, (float4)(equalized(v.x, totals, black, scale), equalized(v.y, totals, black, scale),
                             equalized(v.z, totals, black, scale), v.w));
    }
}
#endif

#ifdef LIMITS
// The first level whose running total is at least `count`.
INLINE int level_reaching(__global const uint *totals, int levels, uint count) {
    int level = 0;
    // Mesa's llvmpipe reads once more after the loop has ended, with a step of 0.
    for (int step = levels / 2; step > 0; step /= 2) level += totals[most(level + step - 1, 0)] < count ? step : 0;
    return level;
}

// The luma below which, and that above which, at most these shares of the pixels lie.
KERNEL stretch_limits(OUTPUT(float2), INPUT(uint, totals), int2 shares) {
    if (work.x == work.z) return;
    const uint count = totals[PITCH(totals) - 1];
    const uint dark = (ulong)count * shares.x >> SHARE_BITS, light = (ulong)count * shares.y >> SHARE_BITS;
    const int black = level_reaching(totals, PITCH(totals), dark + 1);
    out[0] = (float2)(black, level_reaching(totals, PITCH(totals), count - light)) * (1.0f / TOP_LEVEL);
}
#endif

#ifdef STRETCH
INLINE float stretched(float v, float black, float gain) { return gain > 0.0f ? saturated((v - black) * gain) : v; }

KERNEL stretch(OUTPUT(float), INPUT(float, image), INPUT(float2, limits)) {
    const float black = limits[0].x, white = limits[0].y, gain = white > black ? 1.0f / (white - black) : 0.0f;
    EACH_PIXEL(x, y) {
        const float4 v = LOAD4(float, image, x, y, 1.0f);
        STORE(x, y, (float4)(stretched(v.x, black, gain), stretched(v.y, black, gain),
                             stretched(v.z, black, gain), v.w));
    }
}
#endif
