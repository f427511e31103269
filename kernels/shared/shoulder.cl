// Leaves light under `knee` as it is, and bends the rest so that `peak`, which is at least 1, becomes 1. Light over the
// peak stays over 1 in proportion, so that a later step can still bring it back.
INLINE float shouldered(float light, float knee, float peak) {
    const float over = higher(lower(light, peak) - knee, 0.0f), squeeze = 1.0f / (1.0f - knee) - 1.0f / (peak - knee);
    return light > peak ? light / peak : lower(light, knee) + over / fma(over, squeeze, 1.0f);
}
