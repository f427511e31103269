// A polynomial or a sine wave of each colour. Past black and white, where either would turn round, the polynomial goes
// on along its tangent and the wave stays level.

// `factors` are those of v to v^4.
INLINE float function_horner(float v, float constant_term, float4 factors) {
    const float t = saturated(v);
    const float value = fma(fma(fma(fma(factors.w, t, factors.z), t, factors.y), t, factors.x), t, constant_term);
    const float at_white = fma(4.0f, factors.w, fma(3.0f, factors.z, fma(2.0f, factors.y, factors.x)));
    return bounded(fma(v < 0.0f ? factors.x : at_white, v - t, value), MAX_ENCODED);
}

INLINE float4 function_polynomial(float4 v, float constant_term, float4 factors) {
    return (float4)(function_horner(v.x, constant_term, factors), function_horner(v.y, constant_term, factors),
                    function_horner(v.z, constant_term, factors), v.w);
}

// `wave` is the frequency, the phase in turns, the amplitude and the bias. The built-in sine does not vectorize, and in
// turns the angle folds exactly into the quarter where Taylor's series is good to 6e-8.
INLINE float function_wave(float v, float4 wave) {
    const float turns = fma(saturated(v), wave.x, wave.y);
    const float part = turns - ((turns + ROUNDER) - ROUNDER);
    const float x = 2.0f * M_PI_F * higher(lower(part, 0.5f - part), -0.5f - part), x2 = x * x;
    const float tail = fma(x2, fma(x2, -1.0f / 39916800.0f, 1.0f / 362880.0f), -1.0f / 5040.0f);
    return fma(x * fma(x2, fma(x2, fma(x2, tail, 1.0f / 120.0f), -1.0f / 6.0f), 1.0f), wave.z, wave.w);
}

INLINE float4 function_sinusoid(float4 v, float4 wave) {
    return (float4)(function_wave(v.x, wave), function_wave(v.y, wave), function_wave(v.z, wave), v.w);
}
