// Noise as it looks once the photo is scaled down. The view clips each pixel and averages light, which shifts a noisy
// tone as well as calming it. So a draft's noise is shrunk towards the mean that a table gives for each tone.

#define QUANTILES 1024

INLINE float light_of(float v) { return srgb_to_linear(saturated(v)); }

#ifdef MEANS
// How far the noise moves the mean light of each of TONES even steps from 0 to 1.
KERNEL noise_means(OUTPUT(float), int kind, float scale) {
    const int tone = TILE_X;
    if (tone >= work.z) return;
    const float v = tone / (TONES - 1.0f);
    float sum = 0.0f;
    for (int i = 0; i < QUANTILES; i++) sum += light_of(noise_added(v, (i + 0.5f) / QUANTILES, kind, scale));
    AT(out, tone, 0) = sum / QUANTILES - light_of(v);
}
#else
INLINE float calmed(float v, float noisy, __global const float *shifts, float calm) {
    const float position = saturated(v) * (TONES - 1);
    const int below = least((int)position, TONES - 2);
    const float shift = fma(position - below, shifts[below + 1] - shifts[below], shifts[below]);
    return srgb_to_linear(v) + fma(light_of(noisy) - light_of(v) - shift, calm, shift);
}

// From encoded values to linear light.
KERNEL noise_draft(OUTPUT(float), INPUT(float, image), INPUT(float, shifts), int seed, int kind, float scale,
                   float calm) {
    EACH_PIXEL(x, y) {
        const float4 v = LOAD4(float, image, x, y, 1.0f), noisy = noise_add(v, x, y, seed, kind, scale);
        STORE(x, y, (float4)(calmed(v.x, noisy.x, shifts, calm), calmed(v.y, noisy.y, shifts, calm),
                             calmed(v.z, noisy.z, shifts, calm), v.w));
    }
}
#endif
