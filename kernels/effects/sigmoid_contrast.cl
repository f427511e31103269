// An S-curve through 0 and 1, and its inverse. The curve is tanh(slope (v - midpoint)), which runs from `low` at 0 to
// `high` at 1. Near zero, tanh and its inverse come from their series, because a gentle curve would magnify the
// exponential's rounding.

#define SIGMOID_SERIES_LIMIT 0.125f
// Beyond this, tanh is 1 in a float.
#define SIGMOID_FLAT 16.0f

INLINE float sigmoid_raised(float v, float slope, float midpoint, float low, float per_range) {
    const float x = bounded(slope * (v - midpoint), SIGMOID_FLAT), x2 = x * x, e = exp_2(2.0f * M_LOG2E_F * x);
    const float series = x * fma(x2, fma(x2, fma(x2, -17.0f / 315.0f, 2.0f / 15.0f), -1.0f / 3.0f), 1.0f);
    return ((fabs(x) < SIGMOID_SERIES_LIMIT ? series : (e - 1.0f) / (e + 1.0f)) - low) * per_range;
}

INLINE float4 sigmoid_raise(float4 v, float slope, float midpoint, float low, float per_range) {
    return (float4)(sigmoid_raised(v.x, slope, midpoint, low, per_range),
                    sigmoid_raised(v.y, slope, midpoint, low, per_range),
                    sigmoid_raised(v.z, slope, midpoint, low, per_range), v.w);
}

// `ends` is low, high - low, 1 + low and 1 - high. The last two keep their precision where the curve is flat.
// The inverse has poles just outside 0 to 1, so it goes on from there with a slope of 1.
INLINE float sigmoid_lowered(float v, float per_slope, float midpoint, float4 ends) {
    const float inside = saturated(v), y = fma(inside, ends.y, ends.x), y2 = y * y;
    const float series = y * fma(y2, fma(y2, fma(y2, 1.0f / 7.0f, 1.0f / 5.0f), 1.0f / 3.0f), 1.0f);
    const float x = 0.5f * M_LN2_F * log_2(fma(inside, ends.y, ends.z) / fma(1.0f - inside, ends.y, ends.w));
    return fma(fabs(y) < SIGMOID_SERIES_LIMIT ? series : x, per_slope, midpoint) + (v - inside);
}

INLINE float4 sigmoid_lower(float4 v, float per_slope, float midpoint, float4 ends) {
    return (float4)(sigmoid_lowered(v.x, per_slope, midpoint, ends), sigmoid_lowered(v.y, per_slope, midpoint, ends),
                    sigmoid_lowered(v.z, per_slope, midpoint, ends), v.w);
}
