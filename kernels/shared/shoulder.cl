// Leaves light under `knee` as it is, and bends the rest so that `peak`, which is at least 1, becomes 1. Light over the
// peak stays over 1 in proportion, so that a later step can still bring it back.
INLINE float shouldered(float light, float knee, float peak) {
    const float over = higher(lower(light, peak) - knee, 0.0f);
    const float squeeze = quick_quotient(1.0f, 1.0f - knee) - quick_quotient(1.0f, peak - knee);
    if (light > peak) return quick_quotient(light, peak);
    return lower(light, knee) + quick_quotient(over, fma(over, squeeze, 1.0f));
}
