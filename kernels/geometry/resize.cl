// Resamples along one axis. The host works out each output pixel's weights in f64, from its place in the whole image,
// so there are no blocks to show. The first of the two passes weights colour by alpha, and the second divides it out.
//
// A sharp filter's negative weights draw a dark outline round a lamp, which in linear light is a hundred times brighter
// than its ground. So with `limited` a result stays within the pixels under the filter's main lobe. Edges keep their
// slope and texture its contrast, as neither passes those pixels.

// A row of `taps` has a header and then the weights, in four runs: before the main lobe, its two halves, and after it.
// The header has the first input pixel, the end of each run, whether the halves share a pixel, and the reciprocal of
// each half's weight.
#define FIRST 0
#define ENDS 1
#define SHARED 5
#define PER_HALF 6
#define HEADER 8
// The rows of BLOCK neighbouring pixels are interleaved, so that a GPU reads a field of all of them at once.
#define FIELD(index) row[(index) * BLOCK]

// On a noisy ground, the darkest pixel is far under the mean. A result may fall this much under the darker half's mean.
#define DEEPEST_DIP 0.25f

#if CPU
INLINE float4 lower4(float4 a, float4 b) { return a < b ? a : b; }
INLINE float4 higher4(float4 a, float4 b) { return a > b ? a : b; }
#else
INLINE float4 lower4(float4 a, float4 b) { return fmin(a, b); }
INLINE float4 higher4(float4 a, float4 b) { return fmax(a, b); }
#endif

// The weighted sums of the main lobe's halves and of the rest, and the main lobe's extremes.
typedef struct {
    float4 before, after, outside, darkest, brightest;
} Sums;

INLINE void add_tap(Sums *sums, bool is_in_lobe, bool is_before, float4 weight, float4 v) {
    if (!is_in_lobe) {
        sums->outside = fma(weight, v, sums->outside);
        return;
    }
    if (is_before) sums->before = fma(weight, v, sums->before);
    else sums->after = fma(weight, v, sums->after);
    sums->darkest = lower4(sums->darkest, v);
    sums->brightest = higher4(sums->brightest, v);
}

#define STORED(at) (ALONG_ROWS ? AT(image, at, y) : AT(image, x, at))
#define TAP(at) (weigh ? premultiplied(STORED(at)) : STORED(at))

KERNEL resize(OUTPUT(float4), INPUT(float4, image), TABLE taps, int most_taps, int weigh, int divide, int opaque,
              int limited) {
    EACH_PIXEL(x, y) {
        const uint place = ALONG_ROWS ? x : y;
        __global const float *row = taps + place / BLOCK * BLOCK * (most_taps + HEADER) + place % BLOCK;
        const int first = (int)FIELD(FIRST), shared = (int)FIELD(SHARED);
        Sums sums = {(float4)0.0f, (float4)0.0f, (float4)0.0f, (float4)MAX_LINEAR, (float4)-MAX_LINEAR};
#if CPU
        int t = 0;
        UNROLL for (int run = 0; run < 4; run++) {
            const int start = run < 2 ? first : first - shared;
            for (const int end = (int)FIELD(ENDS + run); t < end; t++)
                add_tap(&sums, run == 1 || run == 2, run == 1, (float4)FIELD(HEADER + t), TAP(start + t));
        }
#else
        // One loop for all runs keeps several loads under way.
        const int lobe = (int)FIELD(ENDS), middle = (int)FIELD(ENDS + 1), past_lobe = (int)FIELD(ENDS + 2);
        const int count = (int)FIELD(ENDS + 3);
#pragma unroll 4
        for (int t = 0; t < count; t++) {
            const int at = first + t - (t < middle ? 0 : shared);
            add_tap(&sums, t >= lobe && t < past_lobe, t < middle, (float4)FIELD(HEADER + t), TAP(at));
        }
#endif
        float4 sum = (sums.before + sums.after) + sums.outside;
        if (limited) {
            const float4 darker_half = lower4(sums.before * FIELD(PER_HALF), sums.after * FIELD(PER_HALF + 1));
            const float4 deepest = higher4(sums.darkest, darker_half - DEEPEST_DIP * fabs(darker_half));
            sum = lower4(higher4(sum, deepest), sums.brightest);
        }
        if (divide) sum = straightened(sum);
        // Negative weights can leave much colour over little alpha.
        AT(out, x, y) = (float4)(bounded(sum.x, MAX_LINEAR), bounded(sum.y, MAX_LINEAR), bounded(sum.z, MAX_LINEAR),
                                 opaque ? 1.0f : sum.w);
    }
}
