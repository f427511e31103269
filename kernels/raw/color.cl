// The parts of RAW development that see one pixel: levels, clipped channels and the camera's matrix.
// Light is white-balanced as shot. Each channel clips at its own `ceiling`, and the lowest of those is 1.

// Far above any sensor's range, and low enough that no later product overflows.
#define MAX_LIGHT 1e6f
INLINE float levelled(float stored, float black, float gain) { return bounded((stored - black) * gain, MAX_LIGHT); }

// Sensors saturate a little below their stated white. Between these shares of it, a sample is trusted less and less.
#define TRUSTED 0.94f
#define SATURATED 0.98f
INLINE float doubt(float light, float ceiling) {
    return saturated((light / ceiling - TRUSTED) * (1.0f / (SATURATED - TRUSTED)));
}

// A clipped channel was at least as bright as it reads, so it is only ever raised: to the mean of the other two, or
// to either one if the other has clipped too. Grey then stays grey whichever channels clip, and so does all-clipped.
INLINE float reconstructed(float light, float own_doubt, float a, float a_doubt, float b, float b_doubt) {
    const float guess = higher(0.5f * (a + b), higher(a * b_doubt, b * a_doubt));
    return fma(own_doubt, higher(guess - light, 0.0f), light);
}

// For sensors that record every channel at every pixel.
INLINE float4 raw_levels(float4 v, float4 black, float4 gain, float4 ceiling, int reconstruct) {
    const float r = levelled(v.x, black.x, gain.x), r_doubt = doubt(r, ceiling.x);
    const float g = levelled(v.y, black.y, gain.y), g_doubt = doubt(g, ceiling.y);
    const float b = levelled(v.z, black.z, gain.z), b_doubt = doubt(b, ceiling.z);
    return (float4)(reconstruct ? reconstructed(r, r_doubt, g, g_doubt, b, b_doubt) : lower(r, 1.0f),
                    reconstruct ? reconstructed(g, g_doubt, b, b_doubt, r, r_doubt) : lower(g, 1.0f),
                    reconstruct ? reconstructed(b, b_doubt, r, r_doubt, g, g_doubt) : lower(b, 1.0f), 1.0f);
}

INLINE float4 camera_color(float4 v, float4 red, float4 green, float4 blue) {
    return (float4)(matrix_row(v, red), matrix_row(v, green), matrix_row(v, blue), 1.0f);
}
