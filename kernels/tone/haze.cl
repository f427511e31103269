// Haze adds a veil of the air's light and dims the scene by as much: I = J (1 - veil) + air veil. A clear scene has a
// dark channel near zero (He, Sun and Tang, 2009), so what that channel holds is taken for veil. It comes off in two
// layers: one that lies over the whole photo, and one that follows the dark channel's edge-aware mean.

// What is known of a photo's haze, as it lies in memory.
typedef struct {
    float red, green, blue;  // The air's light.
    float overall;           // The veil to take off everywhere.
    float local_share;       // The share of the rest to take off.
    float gain;              // What restores the brightness.
} Haze;

// The veil nears this and never passes it, so that a sky, which is all veil, is not amplified into noise.
#define THICKEST_VEIL 0.6f
#define HAZE_KNEE 0.5f

// Like the lower of the two, without its corner.
INLINE float softly_lower(float v, float cap) {
    const float ratio = lower(quick_quotient(v, higher(cap, 1e-9f)), 1e4f), squared = ratio * ratio;
    return quick_quotient(cap * ratio, quick_sqrt(quick_sqrt(fma(squared, squared, 1.0f))));
}

// `detail` is how many stops the pixel's dark channel is above its surroundings'.
INLINE float4 unveiled(float4 v, float detail, Haze haze) {
    // In shares of the air's light, where haze is white.
    const float4 seen = (float4)(v.x * (1.0f / haze.red), v.y * (1.0f / haze.green), v.z * (1.0f / haze.blue), v.w);
    const float dark = higher(lowest(seen), 0.0f), around = higher(exp_2(stops(dark) - detail) - STOPS_OFFSET, 0.0f);

    // No more is taken than a pixel has, so that shadows keep their detail.
    const float first = softly_lower(haze.overall, dark), stretch = quick_quotient(1.0f, 1.0f - first);
    const float4 thinned =
        (float4)((seen.x - first) * stretch, (seen.y - first) * stretch, (seen.z - first) * stretch, v.w);
    const float dark_left = (dark - first) * stretch, around_left = higher(around - first, 0.0f) * stretch;

    const float second = softly_lower(softly_lower(haze.local_share * around_left, THICKEST_VEIL), dark_left);
    // A pale subject passes for haze too, and taking only the air's colour from it would deepen its tint into a cast.
    // So half of this layer has the pixel's own colour.
    const float white = 0.5f * second;
    const float rest = 1.0f - quick_quotient(white, higher(luminance(thinned), higher(dark_left, 1e-9f)));
    const float4 left = (float4)(fma(thinned.x, rest, -white) * haze.red, fma(thinned.y, rest, -white) * haze.green,
                                 fma(thinned.z, rest, -white) * haze.blue, v.w);
    const float4 clear = amplified(left, quick_quotient(1.0f, 1.0f - second));

    // What is brighter than the air has been pushed up, and white must stay white.
    const float through = (1.0f - first) * (1.0f - second), air = lower(haze.red, lower(haze.green, haze.blue));
    const float peak = higher(air + quick_quotient(1.0f - air, through), 1.0f), top = higher(highest(clear), 1e-9f);
    return amplified(clear, quick_quotient(shouldered(top, HAZE_KNEE, peak), top));
}

// The whole gain in the shadows, and none at white.
INLINE float4 relit(float4 v, float gain) {
    return amplified(v, quick_quotient(gain, fma(gain - 1.0f, saturated(highest(v)), 1.0f)));
}
