// White wherever a pixel lies outside the step's input. The rows project it to shares of that input.
INLINE float4 whiten_outside(float4 v, int x, int y, float4 across, float4 down, float4 depth) {
    const float4 at = (float4)(x + 0.5f, y + 0.5f, 1.0f, 0.0f);
    const float u = matrix_row(at, across), w = matrix_row(at, down), far = matrix_row(at, depth);
    const bool is_inside = lower(u, w) >= 0.0f && higher(u, w) <= far;
    return (float4)(is_inside ? v.x : 1.0f, is_inside ? v.y : 1.0f, is_inside ? v.z : 1.0f, is_inside ? v.w : 1.0f);
}
