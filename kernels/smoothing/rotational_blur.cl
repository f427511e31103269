// The mean of the pixels nearest to `count` points on an arc, weighted by alpha. `turns` holds cos - 1 and sin for each
// point: moves from the pixel itself are small numbers, and so keep their fractions in a large image.
//
// With a `rim`, a pixel at radius r takes only every floor(rim / r)th point, as ImageMagick does.

// Lifts a ratio that is exactly whole over any device's rounding.
#define WHOLE_RATIO 1.000001f
INLINE int nearest(float v) { return as_int(v + ROUNDER) - as_int(ROUNDER); }

KERNEL rotational_blur(OUTPUT(float4), INPUT(float4, image), TABLE turns, int count, float centre_x, float centre_y,
                       float rim) {
    for (int y = TILE_Y + LOCAL_Y; y < least(TILE_Y + TILE_H, work.w); y += GROUP_H) {
        for (int x = TILE_X + LOCAL_X; x < least(TILE_X + TILE_W, work.z); x += GROUP_W) {
            const float dx = x - centre_x, dy = y - centre_y, radius = sqrt(fma(dx, dx, dy * dy));
            const int stride = radius > 0.0f ? most((int)lower(rim / radius * WHOLE_RATIO, count - 1), 1) : 1;
            float4 sum = 0.0f;
            float taken = 0.0f;
            for (int i = 0; i < count; i += stride, taken++) {
                const float2 turn = ((__global const float2 *)turns)[i];
                const int from_x = x + nearest(fma(dx, turn.x, -dy * turn.y));
                const int from_y = y + nearest(fma(dy, turn.x, dx * turn.y));
                sum += weighted(CLAMPED(image, from_x, from_y));
            }
            AT(out, x, y) = unweighted(sum * (1.0f / taken));
        }
    }
}
