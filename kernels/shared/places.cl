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

// `bend` is the centre, the curvature and the zoom.
INLINE float4 place_bend(float4 p, float4 bend) {
    const float x = p.x - bend.x, y = p.y - bend.y, scale = bend.w * fma(bend.z, fma(x, x, y * y), 1.0f);
    return (float4)(fma(x, scale, bend.x), fma(y, scale, bend.y), 0.0f, 0.0f);
}
