// `ends` is the input's black and the reciprocal of its range, then the output's black and its range.
// Nothing is clipped: outside the input's range the values run on in a straight line.
INLINE float levels_of(float v, float4 ends, float exponent) {
    const float share = (v - ends.x) * ends.y;
    const float bent = share > 1e-9f && share < 1.0f ? exp_2(higher(exponent * log_2(share), -100.0f)) : share;
    return bounded(fma(bent, ends.w, ends.z), MAX_ENCODED);
}

INLINE float4 levels(float4 v, float4 ends, float exponent) {
    return (float4)(levels_of(v.x, ends, exponent), levels_of(v.y, ends, exponent), levels_of(v.z, ends, exponent),
                    v.w);
}
