// From a frame of a bracket to the light that its sensor saw, with how far that can be trusted as the fourth channel.

#define RESPONSE_STEPS 64
// Shares of the level at which it clips.
#define FULLY_TRUSTED 0.6f
#define NEVER_TRUSTED 0.92f

// The table has a factor for each step of the value's square root.
INLINE float without_tone_curve(float value, TABLE response) {
    const float at = quick_sqrt(saturated(fabs(value))) * RESPONSE_STEPS;
    const int step = (int)at;
    return value * fma(response[step + 1] - response[step], at - step, response[step]);
}

// The first matrix leads to the colours that clip at 1, and the second back.
INLINE float4 sensor_light(float4 v, TABLE response, float4 to_red, float4 to_green, float4 to_blue, float4 red,
                           float4 green, float4 blue) {
    const float4 own = primaries(v, to_red, to_green, to_blue);
    const float trust = eased((NEVER_TRUSTED - highest(own)) * (1.0f / (NEVER_TRUSTED - FULLY_TRUSTED)));
    const float4 light = (float4)(without_tone_curve(own.x, response), without_tone_curve(own.y, response),
                                  without_tone_curve(own.z, response), trust);
    return primaries(light, red, green, blue);
}

// Weighs a placed frame by the inverse of its noise's variance: that of the photons, and a floor for reading them.
// Where all frames are clipped, `least_weight` lets the darkest win.
INLINE float4 weighed_by_noise(float4 v, float exposure, float least_weight) {
    const float weight = v.w * exposure * exposure / fma(higher(luminance(v), 0.0f), exposure, 0.003f);
    return (float4)(v.x, v.y, v.z, v.w < 0.0f ? 0.0f : higher(weight, least_weight));
}
