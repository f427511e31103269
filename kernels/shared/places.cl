// Follows a pixel back through the geometry steps to its place in the photo. The place travels in x and y.

// Far outside any photo, and small enough to square.
#define FAR_AWAY 1e9f

INLINE float4 place_here(int x, int y) { return (float4)(x + 0.5f, y + 0.5f, 0.0f, 0.0f); }

INLINE float place_row(float4 p, float4 row) { return fma(p.x, row.x, fma(p.y, row.y, row.z)); }

INLINE float4 place_project(float4 p, float4 across, float4 down, float4 depth) {
    const float scale = 1.0f / higher(place_row(p, depth), 1e-9f);
    return (float4)(bounded(place_row(p, across) * scale, FAR_AWAY), bounded(place_row(p, down) * scale, FAR_AWAY),
                    0.0f, 0.0f);
}

// `frame` is the centre, the reciprocal of the distance at which r is 1, and the r past which the polynomial is level.
// `low` and `high` are that polynomial's terms, and `aside` has the two tangential ones, for each pixel.
INLINE float4 place_bend(float4 p, float4 frame, float4 low, float4 high, float4 aside) {
    const float x = p.x - frame.x, y = p.y - frame.y, squared = fma(x, x, y * y);
    const float r = lower(sqrt(squared) * frame.z, frame.w);
    const float tail = fma(fma(fma(high.z, r, high.y), r, high.x), r, low.w);
    const float factor = fma(fma(fma(tail, r, low.z), r, low.y), r, low.x);
    const float aside_x = fma(aside.x, 2.0f * x * y, aside.y * fma(2.0f * x, x, squared));
    const float aside_y = fma(aside.y, 2.0f * x * y, aside.x * fma(2.0f * y, y, squared));
    return (float4)(bounded(fma(x, factor, aside_x) + frame.x, FAR_AWAY),
                    bounded(fma(y, factor, aside_y) + frame.y, FAR_AWAY), 0.0f, 0.0f);
}
