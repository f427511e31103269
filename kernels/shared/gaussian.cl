// Separable convolution: columns, then rows. `weights` has 2 * radius + 1 taps between MARGIN zeros on each side, so
// that loops can run on in whole blocks. Every shape adds a pixel's taps in the same order, so all give the same bits.
// Colour is weighted by alpha on the way in and divided by it on the way out; an OPAQUE image's alpha is never summed.

#if CHANNELS == 1
typedef float pixel;
INLINE pixel entering(pixel v) { return v; }
INLINE pixel between_passes(pixel v) { return v; }
INLINE pixel leaving(pixel v) { return v; }
#else
typedef float4 pixel;
INLINE pixel entering(pixel v) { return weighted(v); }
INLINE pixel between_passes(pixel v) { return OPAQUE ? (float4)(v.xyz, 1.0f) : v; }
INLINE pixel leaving(pixel v) { return unweighted(v); }
#endif

#define BLUR_PARAMS OUTPUT(pixel), INPUT(pixel, image), TABLE weights, int radius

// Adds `taps` taps (a multiple of N) to N neighbouring sums. The N samples in use stay in registers, so a tap costs
// one load for N multiply-adds.
#define SLIDE(N, sums, first_tap, taps, LOAD)                                                         \
    {                                                                                                 \
        pixel window[N];                                                                              \
        UNROLL for (int k = 0; k < N - 1; k++) window[k] = LOAD(k);                                   \
        for (int block = 0; block < (taps); block += N) {                                             \
            UNROLL for (int t = 0; t < N; t++) {                                                      \
                window[(t + N - 1) % N] = LOAD(block + t + N - 1);                                    \
                const pixel weight = weights[MARGIN + (first_tap) + block + t];                       \
                UNROLL for (int k = 0; k < N; k++) sums[k] = fma(weight, window[(t + k) % N], sums[k]); \
            }                                                                                         \
        }                                                                                             \
    }
