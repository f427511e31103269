// Pixels from all over the image, each followed by its detail. Means would hide the dark pixels, which tell the most
// about haze.
#define BRIGHTEST_SAMPLE 16.0f

INLINE float in_range(float light) { return lower(higher(light, 0.0f), BRIGHTEST_SAMPLE); }

KERNEL haze_samples(OUTPUT(float8), INPUT(float, image), INPUT(float, grid), float4 scale,
                    int2 size, int2 count) {
    EACH_PIXEL(x, y) {
        const int column = (2 * x + 1) * size.x / (2 * count.x), row = (2 * y + 1) * size.y / (2 * count.y);
        const float4 v = LOAD4(float, image, column, row, 1.0f);
        const float detail = detail_at(stops(lowest(v)), grid, grid_box, column, row, scale);
        AT(out, x, y) = (float8)(in_range(v.x), in_range(v.y), in_range(v.z), saturated(v.w), detail, 0.0f, 0.0f, 0.0f);
    }
}
