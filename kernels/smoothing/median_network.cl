// The median of a 3 x 3 or 5 x 5 window, of alpha and of each colour times alpha, by sorting networks in registers.
// A work item walks down a column two pixels at a time. Each row of a window is sorted once, each pair of rows merged
// once, and the two pixels share all but one row. The compiler drops the comparisons that no median depends on.

#define SIDE (2 * RADIUS + 1)
#define MIDDLE (SIDE * SIDE / 2)
#define SHARED (2 * RADIUS * SIDE)

#if CPU
// Two neighbouring columns fill a vector.
#define COLUMNS 2
typedef float8 lanes;
INLINE lanes smaller(lanes a, lanes b) { return a < b ? a : b; }
INLINE lanes larger(lanes a, lanes b) { return a > b ? a : b; }
#define LOAD(i, y) (float8)(weighted(CLAMPED(image, x + (i), y)), weighted(CLAMPED(image, x + (i) + 1, y)))
#define PUT(y, v)                     \
    AT(out, x, y) = unweighted(v.lo); \
    if (x + 1 < x_end) AT(out, x + 1, y) = unweighted(v.hi)
#else
#define COLUMNS 1
typedef float4 lanes;
INLINE lanes smaller(lanes a, lanes b) { return fmin(a, b); }
INLINE lanes larger(lanes a, lanes b) { return fmax(a, b); }
#define LOAD(i, y) weighted(CLAMPED(image, x + (i), y))
#define PUT(y, v) AT(out, x, y) = unweighted(v)
#endif

// Batcher's merge of the sorted first m and next n of `v`. It is the network for two lists of HALF, without the
// comparisons that infinities before and after the real values would take part in.
#define HALF 16
#define MERGE(v, m, n)                                                                     \
    UNROLL for (int gap = HALF; gap > 0; gap /= 2) {                                       \
        UNROLL for (int i = 0; i < (m) + (n) - 1; i++) {                                   \
            if (i + gap < (m) + (n) && (((i + HALF - (m)) & gap) != 0) != (gap == HALF)) { \
                const lanes low = smaller((v)[i], (v)[i + gap]);                           \
                (v)[i + gap] = larger((v)[i], (v)[i + gap]);                               \
                (v)[i] = low;                                                              \
            }                                                                              \
        }                                                                                  \
    }

INLINE void sort_row(lanes *row) {
    MERGE(row + SIDE - 3, 1, 1)
    MERGE(row + SIDE - 3, 2, 1)
#if RADIUS == 2
    MERGE(row, 1, 1)
    MERGE(row, 2, 3)
#endif
}

// Of every way to take MIDDLE + 1 values from the fronts of two sorted lists, the one whose largest is smallest.
INLINE lanes median_of(const lanes *shared, const lanes *row) {
    lanes median = shared[MIDDLE];
    UNROLL for (int i = 0; i < SIDE; i++) median = smaller(median, larger(shared[MIDDLE - 1 - i], row[i]));
    return median;
}

#define DEPTH (TILE_H / GROUP_H)
KERNEL median_network(OUTPUT(float4), INPUT(float4, image)) {
    const int x_end = least(TILE_X + TILE_W, work.z), top = TILE_Y + LOCAL_Y * DEPTH, end = least(top + DEPTH, work.w);
    for (int x = TILE_X + LOCAL_X * COLUMNS; x < x_end; x += GROUP_W * COLUMNS) {
        lanes rows[SIDE + 1][SIDE], pair[2 * SIDE];
        UNROLL for (int i = 0; i < (SIDE + 1) * SIDE; i++) rows[i / SIDE][i % SIDE] = pair[i % (2 * SIDE)] = 0.0f;
        for (int y = top - 2 * RADIUS; y < end; y += 2) {
            UNROLL for (int i = 0; i < SIDE; i++) {
                UNROLL for (int j = 0; j < SIDE - 1; j++) rows[j][i] = rows[j + 2][i];
                rows[SIDE - 1][i] = LOAD(i - RADIUS, y + RADIUS);
                rows[SIDE][i] = LOAD(i - RADIUS, y + RADIUS + 1);
            }
            sort_row(rows[SIDE - 1]);
            sort_row(rows[SIDE]);

            lanes shared[SHARED];
            UNROLL for (int i = 0; i < 2 * SIDE; i++) {
                shared[i] = pair[i];
                pair[i] = rows[SIDE - 2 + i / SIDE][i % SIDE];
            }
            MERGE(pair, SIDE, SIDE)
            if (y < top) continue;
            UNROLL for (int i = 0; i < 2 * SIDE; i++) shared[SHARED - 2 * SIDE + i] = pair[i];
#if RADIUS == 2
            MERGE(shared, 2 * SIDE, 2 * SIDE)
#endif
            const lanes upper = median_of(shared, rows[0]), under = median_of(shared, rows[SIDE]);
            PUT(y, upper);
            if (y + 1 < end) {
                PUT(y + 1, under);
            }
        }
    }
}
