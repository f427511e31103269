// Paints a path of straight segments over the image. A pixel's cover is its exact area inside the path: each segment
// adds, with the sign of its direction, the part of the pixel that lies to its right. The outline is what lies within
// a distance of any segment.
//
// `path` starts with the index of the first segment, then for each band of rows the number of segments before it.
// A work item owns a run of pixels in each row. Areas are summed as integers, so where a run starts changes no bit.
#define RUN (TILE_W / GROUP_W)
#define WHOLE 4096.0f

// The integral, up to `u`, of u kept between 0 and 1.
INLINE float ramp_area(float u) { return u < 1.0f ? 0.5f * higher(u, 0.0f) * u : u - 0.5f; }

// The share of a pixel's width that lies to the right of a segment, on average, from the room at the segment's ends.
INLINE float share_to_right(float least_room, float most_room) {
    if (least_room >= 1.0f) return 1.0f;
    if (most_room - least_room < 1e-3f) return saturated(0.5f * (least_room + most_room));
    return (ramp_area(most_room) - ramp_area(least_room)) / (most_room - least_room);
}

INLINE float4 painted(float4 under, float4 color, float cover) {
    const float alpha = color.w * cover, through = saturated(under.w) * (1.0f - alpha);
    if (alpha == 0.0f) return under;
    return straightened((float4)(color.xyz * alpha + under.xyz * through, under.w == 1.0f ? 1.0f : alpha + through));
}

KERNEL paint(OUTPUT(float4), INPUT(float4, image), TABLE path, float4 color, float4 outline_color, float outline) {
    const int x0 = TILE_X + LOCAL_X * RUN, count = least(RUN, work.z - x0);
    for (int y = TILE_Y + LOCAL_Y; count > 0 && y < least(TILE_Y + TILE_H, work.w); y += GROUP_H) {
        int area[RUN], all_along = 0;
        float nearest[RUN];
        for (int i = 0; i < RUN; i++) {
            area[i] = 0;
            nearest[i] = FLT_MAX;
        }
        const int first = (int)path[0], end = (int)path[y / BAND + 2];
        for (int n = (int)path[y / BAND + 1]; n < end; n++) {
            const float4 s = vload4(n, path + first);
            const float from = saturated(s.y - y), to = saturated(s.w - y), dx = s.z - s.x, dy = s.w - s.y;
            const float left = lower(s.x, s.z), right = higher(s.x, s.z);
            if (left > x0 + RUN + outline + 1.0f) continue;
            if (right < x0 - outline - 1.0f) {
                all_along += (int)((to - from) * WHOLE);
                continue;
            }
            if (from != to) {
                const float a = fma((from + y - s.y) / dy, dx, s.x), b = fma((to + y - s.y) / dy, dx, s.x);
                for (int i = 0; i < RUN; i++) {
                    const float edge = x0 + i + 1.0f;
                    area[i] += (int)((to - from) * WHOLE * share_to_right(edge - higher(a, b), edge - lower(a, b)));
                }
            }
            if (outline > 0.0f) {
                const float scale = 1.0f / higher(fma(dx, dx, dy * dy), 1e-12f), v = y + 0.5f - s.y;
                for (int i = 0; i < RUN; i++) {
                    const float u = x0 + i + 0.5f - s.x, along = saturated(fma(u, dx, v * dy) * scale);
                    const float ex = fma(-along, dx, u), ey = fma(-along, dy, v);
                    nearest[i] = lower(nearest[i], fma(ex, ex, ey * ey));
                }
            }
        }
        for (int i = 0; i < count; i++) {
            const float cover = saturated(abs(area[i] + all_along) * (1.0f / WHOLE));
            float4 pixel = AT(image, x0 + i, y);
            if (outline > 0.0f) {
                const float near = saturated(outline + 0.5f - sqrt(nearest[i])) * saturated(2.0f * outline);
                pixel = painted(pixel, outline_color, higher(cover, near));
            }
            AT(out, x0 + i, y) = painted(pixel, color, cover);
        }
    }
}
