// Eight bands of Oklab hue. Each band's argument is its turn, its change of chroma, its change of lightness and its
// hue. Between two bands the settings ease from one to the other, so no colour is in a seam.
#define TURN 6.2831853f
// A colour this pure has the whole change of lightness. Greys have none, so their noise is not brought out.
#define COLOURED 0.12f
// At its own lightness, a vivid red that is turned to orange would be brown.
#define TURN_LIFT 0.45f

// From 0 to TURN, within 2e-5. The built-in atan2 does not vectorize on CPU devices.
INLINE float mixer_hue(float a, float b) {
    const float t = quick_quotient(lower(fabs(a), fabs(b)), higher(higher(fabs(a), fabs(b)), 1e-20f)), s = t * t;
    const float eighth =
        t * fma(s, fma(s, fma(s, fma(s, 0.0208351f, -0.0851330f), 0.1801410f), -0.3302995f), 0.9998660f);
    const float quarter = fabs(b) > fabs(a) ? 0.25f * TURN - eighth : eighth,
                halved = a < 0.0f ? 0.5f * TURN - quarter : quarter;
    return b < 0.0f ? TURN - halved : halved;
}

#define MIXER_BETWEEN(from, to, end)                                 \
    {                                                                \
        const float share = eased((hue - from.w) * quick_quotient(1.0f, end - from.w)); \
        turn = fma(share, to.x - from.x, turn);                      \
        chroma = fma(share, to.y - from.y, chroma);                  \
        lightness = fma(share, to.z - from.z, lightness);            \
    }

INLINE float4 mixer(float4 v, float4 red, float4 orange, float4 yellow, float4 green, float4 aqua, float4 blue,
                    float4 purple, float4 magenta, TABLE limits, int limited) {
    const float4 lab = to_oklab(v);
    const float angle = mixer_hue(lab.y, lab.z), hue = angle < red.w ? angle + TURN : angle;
    float turn = red.x, chroma = 1.0f + red.y, lightness = red.z;
    MIXER_BETWEEN(red, orange, orange.w)
    MIXER_BETWEEN(orange, yellow, yellow.w)
    MIXER_BETWEEN(yellow, green, green.w)
    MIXER_BETWEEN(green, aqua, aqua.w)
    MIXER_BETWEEN(aqua, blue, blue.w)
    MIXER_BETWEEN(blue, purple, purple.w)
    MIXER_BETWEEN(purple, magenta, magenta.w)
    MIXER_BETWEEN(magenta, red, red.w + TURN)
    // Chroma follows lightness, as it would with more or less light.
    const float gain = fma(lightness, eased(purity_of(lab) * (1.0f / COLOURED)), 1.0f), scale = chroma * gain;
    // A turn is at most 30°, so these series are enough.
    const float s = turn * turn, sine = scale * turn * fma(s, fma(s, 1.0f / 120.0f, -1.0f / 6.0f), 1.0f);
    const float cosine = scale * fma(s, fma(s, fma(s, -1.0f / 720.0f, 1.0f / 24.0f), -0.5f), 1.0f);
    const float a = fma(lab.y, cosine, -lab.z * sine), b = fma(lab.y, sine, lab.z * cosine);
    return into_gamut(v, lab, (float4)(lab.x * gain, a, b, v.w), TURN_LIFT, limits, limited);
}
