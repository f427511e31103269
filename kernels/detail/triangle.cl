// A triangle window of half-width w along one axis, at the same cost for any w. Its second difference has three taps,
// so summing that twice gives the window. The sums are wrapping integers: exact, and the same wherever a tile starts.
//
// A work-group walks along LINES lines. At each stride, the SEGMENTS work items of a line each sum RUN pixels, and
// then take over the totals of those before them. Rows reflect at the image's edge; columns repeat it.

#if ALONG_ROWS
#define SEGMENTS GROUP_W
#define LINES GROUP_H
#define SEGMENT LOCAL_X
#define LINE LOCAL_Y
#else
#define SEGMENTS GROUP_H
#define LINES GROUP_W
#define SEGMENT LOCAL_Y
#define LINE LOCAL_X
#endif

// Values up to LIMIT, in steps of 1/ONE, leave room in 64 bits for the widest window's sum.
#define ONE 67108864.0f
#define LIMIT 1024.0f

#if CHANNELS == 1
typedef float value;
typedef ulong sum;
INLINE sum fixed(value v) { return (ulong)(long)(bounded(v, LIMIT) * ONE); }
INLINE value unfixed(sum s) { return (float)as_long(s); }
#else
typedef float2 value;
typedef ulong2 sum;
INLINE sum fixed(value v) { return (sum)((ulong)(long)(bounded(v.x, LIMIT) * ONE), (ulong)(long)(v.y * ONE)); }
INLINE value unfixed(sum s) { return (value)((float)as_long(s.x), (float)as_long(s.y)); }
#endif

INLINE int reflected(int i, int length) {
    if (i < 0) i = -i;
    if (i < length) return i;
    const int period = most(2 * length - 2, 1);
    if (i > period) i %= period;
    return least(i, period - i);
}

#if ALONG_ROWS
#define SAMPLE_AT(i) AT(image, CLAMP_X(image, reflected(i, length)), line)
#define OUT_AT(i) AT(out, i, line)
#else
#define SAMPLE_AT(i) AT(image, line, CLAMP_Y(image, i))
#define OUT_AT(i) AT(out, line, i)
#endif

// With `trimmed`, the last two taps are left out, as in the reference. `scale` makes the weights sum to 1.
KERNEL triangle(OUTPUT(value), INPUT(value, image), int w, int length, int trimmed, float scale) {
    __local sum firsts[SEGMENTS][LINES], seconds[SEGMENTS][LINES];
    const int begin = ALONG_ROWS ? work.x : work.y, end = ALONG_ROWS ? work.z : work.w;
    const int wanted = (ALONG_ROWS ? TILE_Y : TILE_X) + LINE, lines_end = ALONG_ROWS ? work.w : work.z;
    const int line = least(wanted, lines_end - 1);
    // Samples before the first window count as zero, so the sums can start from zero 2w earlier.
    const int first_sample = begin - w;

    sum first_carry = 0, second_carry = 0;
    for (int stride = begin - 2 * w; stride < end; stride += SEGMENTS * RUN) {
        const int start = stride + SEGMENT * RUN;
        value ahead[RUN + 1], middle[RUN], behind[RUN];
        // Away from the ends of the line and of the work, the loads need no tests.
        if (start - w - 2 >= most(first_sample, 0) && start + RUN + w <= least(end + w, length)) {
            const int step = ALONG_ROWS ? 1 : PITCH(image);
            __global const value *here = ALONG_ROWS ? &AT(image, start, line) : &AT(image, line, start);
            UNROLL for (int k = 0; k <= RUN; k++) ahead[k] = here[(k + w - 1) * step];
            UNROLL for (int k = 0; k < RUN; k++) {
                middle[k] = here[(k - 1) * step];
                behind[k] = here[(k - w - 2) * step];
            }
        } else {
#define FROM_FIRST(i) ((i) >= first_sample ? SAMPLE_AT(i) : (value)0.0f)
            UNROLL for (int k = 0; k <= RUN; k++) ahead[k] = FROM_FIRST(start + k + w - 1);
            UNROLL for (int k = 0; k < RUN; k++) {
                middle[k] = FROM_FIRST(start + k - 1);
                behind[k] = FROM_FIRST(start + k - w - 2);
            }
        }

        sum windows[RUN], first = 0, second = 0, previous = fixed(ahead[0]);
        UNROLL for (int k = 0; k < RUN; k++) {
            const sum newest = fixed(ahead[k + 1]);
            first += newest - 2 * fixed(middle[k]) + fixed(behind[k]);
            second += first;
            windows[k] = trimmed ? second - 2 * previous - newest : second;
            previous = newest;
        }
        firsts[SEGMENT][LINE] = first;
        seconds[SEGMENT][LINE] = second;
        barrier(CLK_LOCAL_MEM_FENCE);

        UNROLL for (int other = 0; other < SEGMENTS; other++) {
            if (other == SEGMENT) {
                first = first_carry;
                second = second_carry;
            }
            second_carry += RUN * first_carry + seconds[other][LINE];
            first_carry += firsts[other][LINE];
        }
        UNROLL for (int k = 0; k < RUN; k++) {
            second += first;
            if (start + k >= begin && start + k < end && wanted < lines_end)
                OUT_AT(start + k) = unfixed(windows[k] + second) * (scale / ONE);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
