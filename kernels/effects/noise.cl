// Noise for each colour. One uniform number goes through the inverse of the distribution, so there is no loop that
// runs longer for some pixels than for others.

// Bits, because tests for equality would be compiled to a switch, which a CPU does not vectorize.
#define NOISE_GAUSSIAN 1
#define NOISE_UNIFORM 2
#define NOISE_LAPLACIAN 4
#define NOISE_MULTIPLICATIVE 8
#define NOISE_IMPULSE 16

// From this mean on, a corrected normal distribution serves for Poisson's. Below it, this many terms hold all but 2e-5.
#define NOISE_MANY_PHOTONS 3.0f
#define NOISE_TERMS 12
// From 2^23 on, every float is a whole number.
#define NOISE_ALL_WHOLE 8388608.0f

INLINE float noise_photons(float mean, float u, float normal) {
    const float root = sqrt(higher(mean, NOISE_MANY_PHOTONS)), squared = normal * normal;
    const float skew = fma(squared, 1.0f / 6.0f, 1.0f / 3.0f) - normal * (squared + 2.0f) / (72.0f * root);
    const float few = lower(mean, NOISE_MANY_PHOTONS);
    float term = exp_2(-M_LOG2E_F * few), total = term, count = 0.0f;
    UNROLL for (int k = 1; k <= NOISE_TERMS; k++) {
        count += u > total ? 1.0f : 0.0f;
        // The floor keeps a dark pixel's terms from turning denormal, which slows a CPU.
        term = higher(term * few * (1.0f / k), 1e-12f);
        total += term;
    }
    const float many = higher(fma(root, normal, mean) + skew, 0.0f);
    return mean < NOISE_MANY_PHOTONS ? count : many < NOISE_ALL_WHOLE ? (float)(int)many : many;
}

// `scale` is the width of the distribution, the share of impulses, or the value of one photon.
INLINE float noise_added(float v, float u, int kind, float scale) {
    if (kind & NOISE_UNIFORM) return fma(u - 0.5f, scale, v);
    if (kind & NOISE_IMPULSE) return u < 0.5f * scale ? 0.0f : u > 1.0f - 0.5f * scale ? 1.0f : v;
    const float side = u < 0.5f ? -1.0f : 1.0f, rarity = -M_LN2_F * log_2(lower(u, 1.0f - u));
    if (kind & NOISE_LAPLACIAN) return fma(side * (rarity - M_LN2_F), scale, v);

    // Formula 26.2.23 of Abramowitz and Stegun, which is within 4.5e-4.
    const float t = sqrt(2.0f * rarity), above = fma(t, fma(t, 0.010328f, 0.802853f), 2.515517f);
    const float normal = side * (t - above / fma(t, fma(t, fma(t, 0.001308f, 0.189269f), 1.432788f), 1.0f));
    if (kind & NOISE_GAUSSIAN) return fma(normal, scale, v);
    if (kind & NOISE_MULTIPLICATIVE) return bounded(fma(normal * scale, v, v), MAX_ENCODED);
    return fma(noise_photons(higher(v, 0.0f) / scale, u, normal), scale, lower(v, 0.0f));
}

INLINE float4 noise_add(float4 v, int x, int y, int seed, int kind, float scale) {
    return (float4)(noise_added(v.x, uniform(hashed(3 * x, y, seed)), kind, scale),
                    noise_added(v.y, uniform(hashed(3 * x + 1, y, seed)), kind, scale),
                    noise_added(v.z, uniform(hashed(3 * x + 2, y, seed)), kind, scale), v.w);
}
