// Light in stops from white. The offset keeps black at -8, so that noise in the deepest shadows is not taken for detail.
#define STOPS_OFFSET (1.0f / 256.0f)
INLINE float stops(float light) { return log_2(higher(light, 0.0f) + STOPS_OFFSET); }
