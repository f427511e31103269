// Finds a photo's haze from some 1,500 of its pixels. Each figure needs the one before it, so one work-group
// computes them all. They are means with steep weights, where others take percentiles, so none jumps during a drag.

// The air is a little brighter than the haziest things that are seen through it.
#define AIR_OVER_HAZIEST 1.1f
// The share of the darkest pixels' light that is taken for veil, and the thickest such veil.
#define VEIL_IN_DARKEST 0.72f
#define THICKEST_OVERALL 0.5f
// From a veil this thick, the darkest pixels show the air's colour.
#define TELLING_VEIL 0.15f
// Air is never vivid: no channel has more than this times another's light.
#define STRONGEST_TINT 1.6f
// The share of the local veil that goes at full strength, where nothing is measured and where the haze is.
#define LOCAL_SHARE 0.9f
#define ADAPTED_LOCAL_SHARE 0.75f
// The gains that are tried are this many stops apart.
#define GAIN_STEP 1.25f

// The sum of each work item's `own`, for all of them.
INLINE float4 group_sum(float4 own, __local float4 *parts) {
    barrier(CLK_LOCAL_MEM_FENCE);
    parts[LOCAL_X] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 sum = 0.0f;
    for (int i = 0; i < GROUP_W; i++) sum += parts[i];
    return sum;
}

INLINE float eighth_power(float v) {
    const float squared = v * v, fourth = squared * squared;
    return fourth * fourth;
}

INLINE float darkness(float light) { return eighth_power(1.0f / (light + STOPS_OFFSET)); }
INLINE float veil_of(float darkness) {
    return higher(VEIL_IN_DARKEST * power(higher(darkness, 1e-12f), -0.125f) - STOPS_OFFSET, 0.0f);
}

// The colour at a luminance of 1.
INLINE float4 tint_of(float4 color) {
    const float4 safe = color + 1e-6f, limited = fmin(safe, STRONGEST_TINT * lowest(safe));
    return limited / luminance(limited);
}

INLINE float lightness(float4 v) { return linear_to_srgb(higher(luminance(v), 0.0f)); }

// How far from `from` to `to` a rising value passes 0.
INLINE float share_under_zero(float from, float to) { return saturated(-from / higher(to - from, 1e-9f)); }

KERNEL haze_estimate(OUTPUT(float), INPUT(float8, samples), int2 size, float amount, float adapt,
                     float keep_brightness, float dimmest_air) {
    __local float4 parts[GROUP_W];
    const int count = size.x * size.y;
#define SAMPLE_AT(i) AT(samples, (i) % size.x, (i) / size.x)

    float4 haziest = 0.0f, darkest = 0.0f;
    for (int i = LOCAL_X; i < count; i += GROUP_W) {
        const float4 v = SAMPLE_AT(i).lo;
        const float dark = lowest(v) + STOPS_OFFSET;
        haziest += v.w * eighth_power(dark / (1.0f + dark)) * (float4)(v.xyz, 1.0f);
        darkest += v.w * (float4)(darkness(v.x), darkness(v.y), darkness(v.z), 1.0f);
    }
    haziest = group_sum(haziest, parts);
    darkest = group_sum(darkest, parts);
    haziest /= higher(haziest.w, 1e-30f);
    darkest /= higher(darkest.w, 1e-6f);

    float4 veil = (float4)(veil_of(darkest.x), veil_of(darkest.y), veil_of(darkest.z), 1.0f);
    // Darkest pixels that are vivid belong to a subject that fills the frame, such as sand or a face.
    veil *= eased(STRONGEST_TINT + 1.0f - highest(veil) / higher(lowest(veil), 1e-6f));
    // Air that is brighter than white would make white darker.
    const float brightest_air = higher(luminance(haziest), 1.0f);
    const float level = lower(higher(AIR_OVER_HAZIEST * luminance(haziest), dimmest_air), brightest_air);
    // The haziest pixels may only be something pale, so half of their tint is believed.
    const float4 likely_tint = 0.5f + 0.5f * tint_of(haziest);
    const float4 tint = mix(likely_tint, tint_of(veil), eased(lowest(veil) / (TELLING_VEIL * level)));
    const float4 air = mix((float4)1.0f, level * tint, adapt);
    Haze haze = {air.x, air.y, air.z, amount * adapt * lower(lowest(veil / air), THICKEST_OVERALL),
                 amount * mix(LOCAL_SHARE, ADAPTED_LOCAL_SHARE, adapt), 1.0f};

    // How much lighter than before the photo would be with no gain, and with one, two and three steps of it.
    const float stride = exp_2(GAIN_STEP);
    float4 lighter = 0.0f;
    for (int i = LOCAL_X; i < count; i += GROUP_W) {
        const float8 sample = SAMPLE_AT(i);
        const float4 v = sample.lo, clear = unveiled(v, sample.s4, haze);
        const float4 after = (float4)(lightness(clear), lightness(relit(clear, stride)),
                                      lightness(relit(clear, stride * stride)),
                                      lightness(relit(clear, stride * stride * stride)));
        lighter += v.w * (after - lightness(v));
    }
    lighter = group_sum(lighter, parts);
    const float lost = share_under_zero(lighter.x, lighter.y) + share_under_zero(lighter.y, lighter.z) +
                       share_under_zero(lighter.z, lighter.w);
    haze.gain = exp_2(keep_brightness * GAIN_STEP * lost);

    if (LOCAL_X == 0 && work.x < work.z && work.y < work.w) *(__global Haze *)out = haze;
}
