// One level of the undecimated wavelet transform: the weights 1 2 1 along both axes, `gap` pixels apart, times alpha.
// A work item takes pixels of one column that are `gap` rows apart, and so sums each row of three only once.

INLINE float4 hat(float4 before, float4 here, float4 after) { return 0.25f * (before + after) + 0.5f * here; }

// Items take turns at the `gap` chains of rows, and split a chain when there are more of them than that.
KERNEL wavelet_smooth(OUTPUT(float4), INPUT(float4, image), int gap) {
    const int x_end = least(TILE_X + TILE_W, work.z), y_end = least(TILE_Y + TILE_H, work.w);
    const int chains = most(gap, GROUP_H), span = TILE_H / chains * gap;
    for (int chain = LOCAL_Y; chain < chains && gap > 0; chain += GROUP_H) {
        const int top = TILE_Y + chain / gap * span + chain % gap, bottom = least(top + span, y_end);
        for (int x = TILE_X + LOCAL_X; x < x_end && top < y_end; x += GROUP_W) {
            __global const float4 *left = image + REFLECTED_COLUMN(image, x - gap), *middle = image + (x - image_box.x),
                                  *right = image + REFLECTED_COLUMN(image, x + gap);
#define START(y) (REFLECTED_ROW(image, y) * PITCH(image))
#define ROW(y) hat(weighted(left[START(y)]), weighted(middle[START(y)]), weighted(right[START(y)]))
            float4 above = ROW(top - gap), here = ROW(top);
            for (int y = top; y < bottom; y += gap) {
                const float4 below = ROW(y + gap), sum = hat(above, here, below);
                AT(out, x, y) = unweighted(sum);
                above = here;
                here = below;
            }
        }
    }
}
