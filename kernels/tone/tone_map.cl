// A shoulder from KNEE up, which brings the chosen white down to 1. `squeeze` is 0 for a white of 1, and nears 1.
#define KNEE 0.25f

INLINE float tone_mapped(float light, float squeeze) {
    const float over = higher(light - KNEE, 0.0f) * (1.0f / (1.0f - KNEE));
    return fma(lower(over / fma(over, squeeze, 1.0f), 1.0f), 1.0f - KNEE, lower(light, KNEE));
}

// Both ends of a colour follow the curve, so it pales towards white at its own hue. With `keep_color` the lowest
// channel is instead scaled with the highest, until that is close to white.
INLINE float4 tone_map(float4 v, float squeeze, float keep_color) {
    const float high = highest(v), low = lowest(v), top = tone_mapped(high, squeeze);
    const float scaled = high > KNEE ? low * (top / high) : low, paled = tone_mapped(low, squeeze);
    const float tone = saturated(top), cube = tone * tone * tone, kept = keep_color * fma(-cube, cube, 1.0f);
    // A channel below zero is a colour outside sRGB. It is always scaled, so that it stays that colour.
    return spanning(v, low < 0.0f ? scaled : fma(kept, scaled - paled, paled), top);
}
