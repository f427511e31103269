// Haze adds a veil of light and dims the scene by as much: I = J (1 - veil) + veil. Clear scenes have a dark channel
// near zero (He, Sun and Tang, 2009), so the veil is taken to be that channel's edge-aware mean. The air's light is
// white.

// The veil nears this and never passes it, so that a sky, which is all veil, is not amplified into noise.
#define THICKEST_VEIL 0.6f

// Like the lower of the two, without its corner.
INLINE float dehaze_capped(float v, float cap) {
    const float ratio = lower(v / higher(cap, 1e-9f), 1e4f), squared = ratio * ratio;
    return cap * ratio / sqrt(sqrt(fma(squared, squared, 1.0f)));
}

INLINE float4 dehaze(float4 v, float4 detail, float amount) {
    const float dark = higher(lowest(v), 0.0f), around = higher(exp_2(stops(dark) - detail.x) - STOPS_OFFSET, 0.0f);
    // No more is taken than a pixel has, so that shadows keep their detail.
    const float veil = dehaze_capped(dehaze_capped(amount * around, THICKEST_VEIL), dark);
    // Real haze is tinted, and taking white from it would deepen that tint into a cast. So it has half the pixel's
    // colour.
    const float white = 0.5f * veil, rest = 1.0f - white / higher(luminance(v), higher(dark, 1e-9f));
    return amplified((float4)(fma(v.x, rest, -white), fma(v.y, rest, -white), fma(v.z, rest, -white), v.w),
                     1.0f / (1.0f - veil));
}

#define ADDED_HAZE 0.6f
INLINE float4 add_haze(float4 v, float veil) {
    return (float4)(fma(veil, ADDED_HAZE - v.x, v.x), fma(veil, ADDED_HAZE - v.y, v.y),
                    fma(veil, ADDED_HAZE - v.z, v.z), v.w);
}
