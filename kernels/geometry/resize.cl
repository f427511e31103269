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

KERNEL resize(OUTPUT(float4), INPUT(float4, image), TABLE taps, int most_taps, int weigh, int divide, int opaque,
              int limited) {
    EACH_PIXEL(x, y) {
        const uint place = ALONG_ROWS ? x : y;
        __global const float *row = taps + place / BLOCK * BLOCK * (most_taps + HEADER) + place % BLOCK;
        float4 sums[4], darkest = MAX_LINEAR, brightest = -MAX_LINEAR;
        int at = (int)FIELD(FIRST), t = 0;
        UNROLL for (int run = 0; run < 4; run++) {
            sums[run] = 0.0f;
            if (run == 2) at -= (int)FIELD(SHARED);
            for (const int end = (int)FIELD(ENDS + run); t < end; t++, at++) {
                const float4 stored = ALONG_ROWS ? AT(image, at, y) : AT(image, x, at);
                const float4 v = weigh ? premultiplied(stored) : stored;
                sums[run] = fma((float4)FIELD(HEADER + t), v, sums[run]);
                if (run == 1 || run == 2) {
                    darkest = lower4(darkest, v);
                    brightest = higher4(brightest, v);
                }
            }
        }
        float4 sum = (sums[1] + sums[2]) + (sums[0] + sums[3]);
        if (limited) {
            const float4 darker_half = lower4(sums[1] * FIELD(PER_HALF), sums[2] * FIELD(PER_HALF + 1));
            const float4 deepest = higher4(darkest, darker_half - DEEPEST_DIP * fabs(darker_half));
            sum = lower4(higher4(sum, deepest), brightest);
        }
        if (divide) sum = straightened(sum);
        // Negative weights can leave much colour over little alpha.
        AT(out, x, y) = (float4)(bounded(sum.x, MAX_LINEAR), bounded(sum.y, MAX_LINEAR), bounded(sum.z, MAX_LINEAR),
                                 opaque ? 1.0f : sum.w);
    }
}
