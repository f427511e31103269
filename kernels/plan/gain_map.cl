// Carries a gain map through an edit. A `gain` is a pixel whose colours are stops, and images are in linear light.

// Added to both sides of a ratio of light, so that noise near black is not taken for gain.
#define GAIN_FLOOR 1e-3f
#define GAIN_MOST_STOPS 32.0f

INLINE float4 gain_everywhere(float stops) { return (float4)(stops, stops, stops, 1.0f); }
INLINE float4 gain_without_color(float4 gain) { return gain_everywhere(luminance(gain)); }
INLINE float4 gain_flat(float4 v, float level) { return gain_everywhere(level); }

// `table` has `last` + 1 entries for each channel.
INLINE float gain_entry(float sample, TABLE table, int last) { return table[(int)fma(saturated(sample), last, 0.5f)]; }
INLINE float4 gain_decoded(float4 v, float scale, TABLE table, int last) {
    return (float4)(gain_entry(v.x * scale, table, last), gain_entry(v.y * scale, table + (last + 1), last),
                    gain_entry(v.z * scale, table + 2 * (last + 1), last), 1.0f);
}

// The HDR picture, and the gain that leads to one. Each undoes the other, also for colours outside the gamut.
INLINE float gain_raised(float light, float stops) {
    const float factor = exp_2(bounded(stops, GAIN_MOST_STOPS));
    return bounded(fma(higher(light, 0.0f) + GAIN_FLOOR, factor - 1.0f, light), MAX_LINEAR);
}
INLINE float gain_stops(float sdr, float hdr) {
    return log_2(higher(1.0f + (hdr - sdr) / (higher(sdr, 0.0f) + GAIN_FLOOR), GAIN_FLOOR));
}

INLINE float4 gain_applied(float4 v, float4 gain) {
    return (float4)(gain_raised(v.x, gain.x), gain_raised(v.y, gain.y), gain_raised(v.z, gain.z), v.w);
}

INLINE float4 gain_between(float4 sdr, float4 hdr, int has_colors) {
    const float grey = gain_stops(luminance(sdr), luminance(hdr));
    return (float4)(has_colors ? gain_stops(sdr.x, hdr.x) : grey, has_colors ? gain_stops(sdr.y, hdr.y) : grey,
                    has_colors ? gain_stops(sdr.z, hdr.z) : grey, 1.0f);
}

// A pixel that is clearly unlike `v`: darker, unless `v` is too dark for that to show.
INLINE float4 gain_decoy(float4 v) {
    const float scale = highest(v) > 0.03f ? 0.02f : 1.0f, lift = highest(v) > 0.03f ? 0.0f : 0.3f;
    return (float4)(fma(v.x, scale, lift), fma(v.y, scale, lift), fma(v.z, scale, lift), v.w);
}

// Where steps made the same of the photo and of its decoy, they hide the photo. These two are encoded.
INLINE float4 gain_where_shown(float4 gain, float4 v, float4 decoy) {
    const float4 a = clip(v), b = clip(decoy);
    const float apart = higher(fabs(a.x - b.x), higher(fabs(a.y - b.y), fabs(a.z - b.z)));
    const float shown = eased(apart * (255.0f / 6.0f));
    return (float4)(gain.x * shown, gain.y * shown, gain.z * shown, 1.0f);
}

// What is transparent gets no gain.
INLINE float4 gain_under_alpha(float4 gain, float4 v) {
    const float cover = saturated(gain.w) * saturated(v.w);
    return (float4)(gain.x * cover, gain.y * cover, gain.z * cover, 1.0f);
}

// Adds what a step took from the highlights. It turned `before` into `after`, and a grey of `knee` into `shown_knee`.
INLINE float4 gain_rolled_off(float4 gain, float4 before, float4 after, float4 shown_knee, float knee) {
    const float straight = luminance(before) * luminance(shown_knee) / knee;
    // The shadows stay as the step's curve has them.
    const float share = eased(luminance(before) / knee - 1.0f);
    return gain_everywhere(fma(share, higher(gain_stops(luminance(after), straight), 0.0f), gain.y));
}

// Adds what the file will cut off at white.
INLINE float4 gain_clipped_off(float4 gain, float4 v) {
    const float cut = highest(v) > 1.0f ? gain_stops(luminance(clip(v)), luminance(v)) : 0.0f;
    return gain_everywhere(gain.y + higher(cut, 0.0f));
}
