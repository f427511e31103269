// The median of a wide window, of alpha and of each colour times alpha. It is exact for floats.
//
// A group sorts one channel of a SIDE x SIDE patch: its tile and the halo. A set of the patch's pixels is then a bit
// for each rank. A window is the set within reach of its column ANDed with the set within reach of its row, and its
// median is the middle bit of that. So the work for a pixel does not grow with the window's area.

#define PATCH (SIDE * SIDE)
#define WORD_BITS 32
#define PIXELS_EACH ((TILE_W * TILE_H + GROUP_W - 1) / GROUP_W)
// The sets take the place of the sorted keys, which has room for this many of their words at a time.
#define CHUNK (SIDE / 2)
// Odd, so that the items which build the sets write to different banks.
#define SETS (TILE_W + 1)

INLINE float channel_of(__global const float4 *pixel, int channel) {
    __global const float *parts = (__global const float *)pixel;
    return OPAQUE ? parts[channel] : saturated(parts[3]) * (channel == 3 ? 1.0f : parts[channel]);
}

// An integer that sorts as the float does.
INLINE uint key_of(float v) { return as_uint(v) ^ ((uint)(as_int(v) >> 31) | 0x80000000u); }

#if CPU

#define SLOT(i) (i)
#define DIGITS 256
#define DIGIT(key, place) ((key) >> 8 * (place) & DIGITS - 1)
// A radix sort of `places` by their keys, a byte at a time.
INLINE void sort_patch(__local uint *keys, __local ushort *places) {
    ushort starts[4][DIGITS] = {{0}}, halfway[PATCH];
    for (int i = 0; i < PATCH; i++)
        UNROLL for (int place = 0; place < 4; place++) starts[place][DIGIT(keys[i], place)]++;
    int totals[4] = {0};
    for (int digit = 0; digit < DIGITS; digit++) {
        UNROLL for (int place = 0; place < 4; place++) {
            const int count = starts[place][digit];
            starts[place][digit] = totals[place];
            totals[place] += count;
        }
    }
    UNROLL for (int place = 0; place < 4; place += 2) {
        for (int i = 0; i < PATCH; i++) halfway[starts[place][DIGIT(keys[places[i]], place)]++] = places[i];
        for (int i = 0; i < PATCH; i++) places[starts[place + 1][DIGIT(keys[halfway[i]], place + 1)]++] = halfway[i];
    }
}

#else

// Spreads the sort's strided accesses over the banks.
#define SLOT(i) ((i) ^ ((i) >> 3 & 31))
// A bitonic sort. An item takes eight values through three of its stages in registers, on each trip to local memory.
// Where a run is to fall, its keys are inverted on the way in and out.
INLINE void sort_patch(__local uint *keys, __local ushort *places) {
    for (int run = 1; 1 << run <= PATCH; run++) {
        for (int top = run - 1; top >= 0; top -= 3) {
            const int low = most(top - 2, 0);
            for (int task = LOCAL_X; task < PATCH / 8; task += GROUP_W) {
                const int first = (task >> low << low + 3) + (task & (1 << low) - 1);
                uint key[8], place[8];
#define FALLS(i) -(uint)((first | (i) << low) >> run & 1)
#define MINE(i) (SLOT(first) ^ SLOT((i) << low))
                UNROLL for (int i = 0; i < 8; i++) key[i] = keys[MINE(i)] ^ FALLS(i), place[i] = places[MINE(i)];
                UNROLL for (int stage = 2; stage >= 0; stage--) {
                    if (low + stage > top) continue;
                    UNROLL for (int i = 0; i < 8; i++) {
                        const int j = i ^ 1 << stage;
                        if (j < i) continue;
                        const uint a = key[i], b = key[j], from_a = place[i], from_b = place[j];
                        key[i] = min(a, b), key[j] = max(a, b);
                        place[i] = a > b ? from_b : from_a, place[j] = a > b ? from_a : from_b;
                    }
                }
                UNROLL for (int i = 0; i < 8; i++) keys[MINE(i)] = key[i] ^ FALLS(i), places[MINE(i)] = place[i];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
}

#endif

// One word of the set of each column, or row, of the tile. A rank's bit turns on where a window first holds its pixel,
// and off after the last.
INLINE void build_sets(__local uint *sets, __local const ushort *places, int first_rank, bool rows, int radius) {
    for (int i = 0; i < SETS; i++) sets[i] = 0;
    for (int bit = 0; bit < WORD_BITS; bit++) {
        const uint place = places[SLOT(first_rank + bit)];
        const int at = (int)(rows ? place / SIDE : place % SIDE) - HALO;
        sets[least(most(at - radius, 0), TILE_W)] ^= 1u << bit;
        sets[least(most(at + radius + 1, 0), TILE_W)] ^= 1u << bit;
    }
    uint set = 0;
    for (int i = 0; i < TILE_W; i++) sets[i] = set ^= sets[i];
}

// Where the set bit of `bits` is that has `skipped` others below it.
INLINE int nth_bit(uint bits, int skipped) {
    int at = 0;
    UNROLL for (int width = WORD_BITS / 2; width > 0; width /= 2)
        at += (int)popcount(bits & (1u << at + width) - 1) <= skipped ? width : 0;
    return at;
}

KERNEL median_ranks(OUTPUT(float), INPUT(float4, image), int radius) {
    __local uint keys[PATCH];
    __local ushort places[PATCH];
    const int left = TILE_X - HALO, top = TILE_Y - HALO;
#define VALUE_AT(place) channel_of(&CLAMPED(image, left + (int)(place) % SIDE, top + (int)(place) / SIDE), channel)

    // Alpha comes first, because the colours are divided by it.
    for (int channel = OPAQUE ? 2 : 3; channel >= 0; channel--) {
        for (int i = LOCAL_X; i < PATCH; i += GROUP_W) keys[SLOT(i)] = key_of(VALUE_AT(i)), places[SLOT(i)] = i;
        barrier(CLK_LOCAL_MEM_FENCE);
        sort_patch(keys, places);

        // How many more of a window's pixels come before its median. Once that is found, -1 less its rank.
        short remaining[PIXELS_EACH];
        for (int k = 0; k < PIXELS_EACH; k++) remaining[k] = 2 * radius * (radius + 1);
        for (int chunk = 0; chunk < PATCH / WORD_BITS; chunk += CHUNK) {
            for (int i = LOCAL_X; i < 2 * CHUNK; i += GROUP_W)
                build_sets(keys + i * SETS, places, (chunk + i % CHUNK) * WORD_BITS, i >= CHUNK, radius);
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < PIXELS_EACH; k++) {
                const int pixel = LOCAL_X + k * GROUP_W;
                int skipped = remaining[k], word = 0;
                if (skipped < 0 || pixel >= TILE_W * TILE_H) continue;
                __local const uint *column = keys + pixel % TILE_W, *row = keys + CHUNK * SETS + pixel / TILE_W;
#define WINDOW(word) (column[(word) * SETS] & row[(word) * SETS])
                for (; word < CHUNK; word += 4) {
                    int count = 0;
                    UNROLL for (int i = 0; i < 4; i++) count += popcount(WINDOW(word + i));
                    if (count > skipped) break;
                    skipped -= count;
                }
                if (word < CHUNK) {
                    UNROLL for (int i = 0; i < 3; i++) {
                        const int count = popcount(WINDOW(word)), passed = count <= skipped;
                        skipped -= passed * count;
                        word += passed;
                    }
                    skipped = -1 - ((chunk + word) * WORD_BITS + nth_bit(WINDOW(word), skipped));
                }
                remaining[k] = skipped;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }

        for (int k = 0; k < PIXELS_EACH; k++) {
            const int pixel = LOCAL_X + k * GROUP_W, x = TILE_X + pixel % TILE_W, y = TILE_Y + pixel / TILE_W;
            if (pixel >= TILE_W * TILE_H || x >= work.z || y >= work.w) continue;
            __global float *to = out + INDEX(out, x, y) * 4;
            const float median = VALUE_AT(places[SLOT(-1 - remaining[k])]);
            if (OPAQUE && channel == 0) to[3] = 1.0f;
            to[channel] = OPAQUE || channel == 3 ? median : straightened((float4)(median, 0.0f, 0.0f, to[3])).x;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
