// Covers each spot or stroke with another part of the image. Healing adds the smooth surface that meets the difference
// between the two rims, which on a disc is the mean of the rim weighted by 1 / distance² (Poisson's formula). So the
// source gives the texture, and the rim the light.
//
// A row of `spots` is the bounds, the radius, the offset to the source, and in `points` the ranges of its path and of
// its rim. A clone has no rim. A work item owns a small block: it copies that, and then visits only the pixels of it
// that each spot covers.
#define ROW 11
#define BLOCK_W (TILE_W / GROUP_W)
#define BLOCK_H (TILE_H / GROUP_H)
// A piece of the rim that differs by about this much from the rest is an edge in the picture. It would smear.
#define EDGE 0.1f

INLINE float distance_to_path(TABLE points, int first, int end, float x, float y) {
    float nearest = FLT_MAX;
    for (int k = first; k < end; k++) {
        const float2 from = vload2(most(k - 1, first), points), along = vload2(k, points) - from;
        const float u = x - from.x, v = y - from.y;
        const float t = saturated(fma(u, along.x, v * along.y) / higher(fma(along.x, along.x, along.y * along.y), 1e-12f));
        const float ex = fma(-t, along.x, u), ey = fma(-t, along.y, v);
        nearest = lower(nearest, fma(ex, ex, ey * ey));
    }
    return sqrt(nearest);
}

// The mean difference along the rim, by nearness and by how near each difference is to `usual`. `softness` is added to
// each squared distance. It spreads a noisy sample over its neighbours, which would otherwise leave a ray.
INLINE float3 rim_difference(INPUT(float4, image), INPUT(float4, source), TABLE points, int2 rim, int2 offset, float2 at,
                             float softness, float3 usual) {
    float3 sum = 0.0f;
    float total = 0.0f;
    for (int k = rim.x; k < rim.y; k++) {
        const float2 point = vload2(k, points), away = point - at;
        const int i = (int)point.x, j = (int)point.y;
        const float4 here = CLAMPED(image, i, j), there = CLAMPED(source, i + offset.x, j + offset.y);
        const float3 difference = here.xyz - there.xyz, odd = difference - usual;
        const float doubt = lower(fma(dot(odd, odd), 1.0f / (3.0f * EDGE * EDGE), 1.0f), 1e6f);
        const float weight = saturated(here.w) * saturated(there.w) * softness /
                             (fma(away.x, away.x, fma(away.y, away.y, softness)) * doubt * doubt);
        sum += weight * difference;
        total += weight;
    }
    return sum / higher(total, 1e-30f);
}

KERNEL heal(OUTPUT(float4), INPUT(float4, image), INPUT(float4, source), TABLE spots, int count, TABLE points,
            float feather) {
    const int x0 = TILE_X + LOCAL_X * BLOCK_W, x1 = least(x0 + BLOCK_W, work.z);
    const int y0 = TILE_Y + LOCAL_Y * BLOCK_H, y1 = least(y0 + BLOCK_H, work.w);
    for (int y = y0; y < y1; y++)
        for (int x = x0; x < x1; x++) AT(out, x, y) = AT(image, x, y);

    for (int n = 0; n < count; n++) {
        __global const float *spot = spots + ROW * n;
        if (spot[2] <= x0 || spot[0] >= x1 || spot[3] <= y0 || spot[1] >= y1) continue;
        const float radius = spot[4];
        const int2 offset = (int2)((int)spot[5], (int)spot[6]), rim = (int2)((int)spot[9], (int)spot[10]);
        const int first = (int)spot[7], end = (int)spot[8];
        // Most of a stroke's bounds is far from the stroke.
        if (distance_to_path(points, first, end, 0.5f * (x0 + x1), 0.5f * (y0 + y1)) > radius + BLOCK_W + BLOCK_H) continue;
        for (int y = most(y0, (int)spot[1]); y < least(y1, (int)spot[3]); y++)
            for (int x = most(x0, (int)spot[0]); x < least(x1, (int)spot[2]); x++) {
                const float2 at = (float2)(x + 0.5f, y + 0.5f);
                const float depth = 1.0f - distance_to_path(points, first, end, at.x, at.y) / radius;
                const float cover = eased(depth / higher(feather, 1.0f / radius));
                if (cover == 0.0f) continue;
#define DIFFERENCE(softness, usual) \
    rim_difference(image, image_box, source, source_box, points, rim, offset, at, softness * radius * radius, usual)
                const float3 usual = DIFFERENCE(4.0f, (float3)0.0f);
                const float4 patch = CLAMPED(source, x + offset.x, y + offset.y), under = AT(out, x, y);
                const float4 healed = (float4)(patch.xyz + DIFFERENCE(0.01f, usual), patch.w);
                AT(out, x, y) = blend(under, lifted(healed, 0.0f), (float4)cover);
            }
    }
}
