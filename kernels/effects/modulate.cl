// Scales HSL's lightness and saturation, and turns its hue. Hues are in sixths of a turn.

// The chroma that full saturation has at a lightness.
INLINE float modulate_room(float lightness) { return 2.0f * higher(lower(lightness, 1.0f - lightness), 0.0f); }

// A channel is highest within a sixth of its own hue, and lowest beyond two sixths. `away` is within 1.5 turns.
INLINE float modulate_channel(float away, float lightness, float chroma) {
    const float distance = lower(fabs(away), fabs(fabs(away) - 6.0f));
    return bounded(fma(saturated(2.0f - distance) - 0.5f, chroma, lightness), MAX_ENCODED);
}

// Less chroma than this has no hue, and its reciprocal may overflow.
#define MODULATE_GREY 1e-30f

INLINE float4 modulate(float4 v, float brightness, float saturation, float turn) {
    const float top = highest(v), bottom = lowest(v);
    const float chroma = top - bottom, lightness = 0.5f * (top + bottom), new_lightness = lightness * brightness;
    const float rise = v.x == top ? v.y - v.z : v.y == top ? v.z - v.x : v.x - v.y;
    const float hue = rise / higher(chroma, MODULATE_GREY) + (v.x == top ? 0.0f : v.y == top ? 2.0f : 4.0f) + turn;

    // A colour outside the sRGB cube has more chroma than HSL has room for. That part is scaled like the lightness.
    const float room = modulate_room(lightness), held = lower(chroma, room);
    const float kept = held / higher(room, MODULATE_GREY) * modulate_room(new_lightness);
    const float new_chroma = saturation * fma(chroma - held, brightness, kept);
    return (float4)(modulate_channel(hue, new_lightness, new_chroma),
                    modulate_channel(hue - 2.0f, new_lightness, new_chroma),
                    modulate_channel(hue - 4.0f, new_lightness, new_chroma), v.w);
}
