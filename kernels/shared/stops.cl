// Light in stops from white. The offset keeps black at -8, so that noise in the deepest shadows is not taken for
// detail.
#define STOPS_OFFSET (1.0f / 256.0f)
INLINE float stops(float light) { return log_2(higher(light, 0.0f) + STOPS_OFFSET); }

// By luminance alone, a vivid red or blue would count as a shadow.
INLINE float brightness(float4 v) { return 0.5f * (luminance(v) + highest(v)); }
