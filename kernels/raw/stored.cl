// How the kernels that read a sensor's own samples turn them into light that is white-balanced as shot. Each channel
// clips at its own `ceiling`, and the lowest of those is 1.

#if STORED_BYTES == 1
#define STORED uchar
#elif STORED_BYTES == 2
#define STORED ushort
#else
#define STORED float
#endif

// The arguments that each of these kernels takes, and hands on to its functions.
#define SENSOR_PARAMS TABLE pattern, int2 size, float4 black, float4 gain, float4 ceiling
#define SENSOR INPUT(STORED, stored), SENSOR_PARAMS
#define THE_SENSOR stored, stored_box, pattern, size, black, gain, ceiling

// Far above any sensor's range, and low enough that no later product overflows.
#define MAX_LIGHT 1e6f

INLINE float channel(float4 v, int color) { return color == RED ? v.x : color == GREEN ? v.y : v.z; }
INLINE float levelled(float stored, float black, float gain) { return bounded((stored - black) * gain, MAX_LIGHT); }

// One sample of a mosaic.
INLINE float light_at(SENSOR, int x, int y, int color) {
    return levelled(AT(stored, x, y), channel(black, color), channel(gain, color));
}

// One pixel of a sensor that needs no demosaic. A monochrome one has the same sample in all three colours.
INLINE float4 pixel_at(SENSOR, int x, int y) {
    const float4 v = STORED_CHANNELS == 1 ? LOAD1(STORED, stored, x, y, 1.0f) : LOAD3(STORED, stored, x, y, 1.0f);
    return (float4)(levelled(v.x, black.x, gain.x), levelled(v.y, black.y, gain.y), levelled(v.z, black.z, gain.z),
                    0.0f);
}

// Three pixels around `i`, moved inside the image. Any 3 x 3 pixels of a mosaic hold all three colours.
#define EACH_AROUND(k, i, length) \
    for (int k = most(least(i - 1, length - 3), 0), k##_end = least(k + 3, length); k < k##_end; k++)

// Each colour's samples among those 3 x 3.
typedef struct {
    float4 mean, brightest;
} Spot;

INLINE void read_spot_around(Spot *spot, SENSOR, int x, int y) {
    float4 sums = 0.0f, counts = 0.0f, brightest = 0.0f;
    EACH_AROUND(j, y, size.y) EACH_AROUND(i, x, size.x) {
        const int color = color_at(pattern, i, j);
        const float4 lane = (float4)(color == RED, color == GREEN, color == BLUE, 0.0f);
        const float4 light = lane * light_at(THE_SENSOR, i, j, color);
        sums += light;
        counts += lane;
        brightest = light > brightest ? light : brightest;
    }
    spot->mean = sums / (counts > 0.0f ? counts : (float4)1.0f);
    spot->brightest = brightest;
}

// Sensors saturate a little below their stated white. Between these shares of it, a sample is trusted less and less.
#define TRUSTED 0.94f
#define SATURATED 0.98f
