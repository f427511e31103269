// Paints strokes over the earlier ones. A stroke is its bounds, its radius, 1 / its feather's width, its flow, 1 to
// paint or 0 to erase, the count of its points, and then those. Its cover depends on the distance to its nearest
// segment alone. With EDGES, each segment covers only pixels whose colour is like that under its start.
//
// A work item owns a block of pixels, and skips each stroke and segment that cannot reach it. That changes no bit.
#define BLOCK_W (TILE_W / GROUP_W)
#define BLOCK_H (TILE_H / GROUP_H)
#define BLOCK (BLOCK_W * BLOCK_H)
#define HEADER 9
#if CPU
#define EACH_IN_BLOCK(i) for (int i = 0; i < BLOCK; i++)
#else
#define EACH_IN_BLOCK(i) UNROLL for (int i = 0; i < BLOCK; i++)
#endif

// 1 for colours that are alike, and 0 for unlike ones. Light varies more within one thing than colour does.
INLINE float likeness(float4 a, float4 b) {
    const float light = luminance(a) - luminance(b), red = a.x - b.x - light, blue = a.z - b.z - light;
    return eased(2.0f - sqrt(fma(light, light, 3.0f * fma(red, red, blue * blue))) * (1.0f / 0.09f));
}

// With `fresh`, there are no earlier strokes and `earlier` is not read. `centres` has the pixel under each point.
KERNEL mask_brush(OUTPUT(float), INPUT(float2, places), INPUT(float, earlier),
#if EDGES
                  INPUT(float4, colors), INPUT(float4, under), int fresh, TABLE strokes, int count, TABLE centres) {
    float4 color[BLOCK];
#else
                  int fresh, TABLE strokes, int count) {
#endif
    const int x0 = TILE_X + LOCAL_X * BLOCK_W, y0 = TILE_Y + LOCAL_Y * BLOCK_H;
    if (x0 >= work.z || y0 >= work.w) return;
    float u[BLOCK], v[BLOCK], mask[BLOCK], nearest[BLOCK];
    float left = FLT_MAX, top = FLT_MAX, right = -FLT_MAX, bottom = -FLT_MAX;
    EACH_IN_BLOCK(i) {
        const int x = least(x0 + i % BLOCK_W, work.z - 1), y = least(y0 + i / BLOCK_W, work.w - 1);
        u[i] = AT(places, x, y).x;
        v[i] = AT(places, x, y).y;
        mask[i] = fresh ? 0.0f : AT(earlier, x, y);
#if EDGES
        color[i] = AT(colors, x, y);
#endif
        left = lower(left, u[i]);
        right = higher(right, u[i]);
        top = lower(top, v[i]);
        bottom = higher(bottom, v[i]);
    }

    __global const float *stroke = strokes;
    for (int n = 0, passed = 0; n < count; n++, passed += (int)stroke[8], stroke += HEADER + 2 * (int)stroke[8]) {
        // A little further than the radius, so that rounding cannot make the skipping show.
        const float radius = stroke[4], reach = fma(radius, 1.001f, 1e-5f);
#define MISSES(x_low, y_low, x_high, y_high) \
    (x_low > right + reach || y_low > bottom + reach || x_high < left - reach || y_high < top - reach)
        if (MISSES(stroke[0], stroke[1], stroke[2], stroke[3])) continue;
        EACH_IN_BLOCK(i) nearest[i] = FLT_MAX;
        bool met = false;
        for (int k = 1, points = (int)stroke[8]; k < points; k++) {
            const float2 from = vload2(k - 1, stroke + HEADER), to = vload2(k, stroke + HEADER);
            if (MISSES(lower(from.x, to.x), lower(from.y, to.y), higher(from.x, to.x), higher(from.y, to.y))) continue;
            met = true;
#if EDGES
            const float2 centre = vload2(passed + k - 1, centres);
            const float4 wanted = CLAMPED(under, (int)centre.x, (int)centre.y);
#endif
            const float dx = to.x - from.x, dy = to.y - from.y, scale = 1.0f / higher(fma(dx, dx, dy * dy), 1e-20f);
            EACH_IN_BLOCK(i) {
                const float x = u[i] - from.x, y = v[i] - from.y, along = saturated(fma(x, dx, y * dy) * scale);
                const float ex = fma(-along, dx, x), ey = fma(-along, dy, y);
                float squared = fma(ex, ex, ey * ey);
#if EDGES
                // An unlike pixel counts as further away, by as much as the stroke's edge is wide.
                const float depth = saturated((radius - sqrt(squared)) * stroke[5]) * likeness(color[i], wanted);
                squared = depth > 0.0f ? (radius - depth / stroke[5]) * (radius - depth / stroke[5]) : FLT_MAX;
#endif
                nearest[i] = lower(nearest[i], squared);
            }
        }
        if (!met) continue;
        const float steepness = stroke[5], flow = stroke[6], target = stroke[7];
        EACH_IN_BLOCK(i)
            mask[i] = fma(flow * eased((radius - sqrt(nearest[i])) * steepness), target - mask[i], mask[i]);
    }
    EACH_IN_BLOCK(i) {
        const int x = x0 + i % BLOCK_W, y = y0 + i / BLOCK_W;
        if (x < work.z && y < work.w) AT(out, x, y) = mask[i];
    }
}
