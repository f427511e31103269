// Shadows and highlights are three tables of gains, in stops: by the brightness of the pixel's area, by its own
// brightness, and by its highest channel. All channels get the same gain, so hue and saturation stay.
#define ZONE_DARKEST -8.0f
#define ZONE_STEPS_PER_STOP 16.0f
#define ZONE_STEPS 256

INLINE float zone_gain(float level, TABLE gains) {
    const float position = lower(higher((level - ZONE_DARKEST) * ZONE_STEPS_PER_STOP, 0.0f), ZONE_STEPS);
    const int below = least((int)position, ZONE_STEPS - 1);
    return fma(position - below, gains[below + 1] - gains[below], gains[below]);
}

INLINE float4 tone_areas(float4 v, INPUT(float, grid), int x, int y, TABLE gains, float4 scale) {
    const int length = ZONE_STEPS + 1;
    const float level = stops(brightness(v)), detail = detail_at(level, grid, grid_box, x, y, scale);
    return amplified(v, exp_2(zone_gain(level - detail, gains) + zone_gain(level, gains + length) +
                              zone_gain(stops(highest(v)), gains + 2 * length)));
}
