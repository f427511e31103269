// Crimmins' speckle removal along one direction: eight sweeps, each of which moves a pixel one 8-bit level towards its
// neighbours on that line, or leaves it. Lines do not meet, so a work item walks along one, and passes each pixel
// through all eight sweeps in registers.
//
// Values are compared as whole 16-bit levels, so that those of an 8- or 16-bit file tie exactly where they should.

#define FULL_SCALE 65535.0f
#define NUDGE 257.0f
// How far the sweeps see to each side, which is also how far the result trails the walk.
#define REACH 6

// Three levels, and in w how far a sweep may move them. Beyond the image lies black that never moves. A clear pixel's
// levels are NaN, which fails every comparison.
typedef float4 spot;

INLINE float4 levels_of(float4 v) { return (v * FULL_SCALE + ROUNDER) - ROUNDER; }

// `sign` is 1 to fill pits and -1 to flatten peaks.
INLINE int4 beyond(spot other, spot here, float sign, float by) {
    return (sign > 0.0f ? other - here : here - other) >= by;
}

INLINE spot nudged(spot here, float sign, int4 moves) {
    return (spot)((moves ? here + sign * here.w : here).xyz, here.w);
}

INLINE spot towards_one(spot here, spot other, float sign) {
    return nudged(here, sign, beyond(other, here, sign, 2.0f * NUDGE));
}

INLINE spot towards_both(spot here, spot near, spot far, float sign) {
    return nudged(here, sign, beyond(far, here, sign, 2.0f * NUDGE) & beyond(near, here, sign, 1.0f));
}

// Two sweeps, which look ahead or behind. `seen` is their memory, and the result trails `next` by two or by one.
INLINE spot hull(spot next, spot *seen, bool ahead, float sign) {
    const spot after = ahead ? towards_one(seen[0], next, sign) : towards_one(next, seen[0], sign);
    const spot here = seen[1], before = seen[2];
    seen[0] = next;
    seen[1] = after;
    seen[2] = here;
    return ahead ? towards_both(here, after, before, sign) : towards_both(here, before, after, sign);
}

// Lines run along the rows if ACROSS, and else downwards, moving `slant` columns with each row.
KERNEL despeckle(OUTPUT(float4), INPUT(float4, image), int slant) {
    const int x_end = least(TILE_X + TILE_W, work.z), y_end = least(TILE_Y + TILE_H, work.w);
    const int length = ACROSS ? x_end - TILE_X : y_end - TILE_Y, step_x = ACROSS ? 1 : slant, step_y = !ACROSS;
    const int lines = ACROSS ? y_end - TILE_Y : x_end - TILE_X + slant * slant * (length - 1);
    for (int line = LOCAL_X; line < lines; line += GROUP_W) {
        int x = TILE_X + (ACROSS ? 0 : line - most(slant, 0) * (length - 1)), y = TILE_Y + (ACROSS ? line : 0);
        x -= 2 * REACH * step_x;
        y -= 2 * REACH * step_y;
        spot seen[4][3];
        UNROLL for (int i = 0; i < 12; i++) seen[i / 3][i % 3] = 0.0f;
#if !CPU
#pragma unroll 4
#endif
        for (int i = -2 * REACH; i < length; i++, x += step_x, y += step_y) {
            const int next_x = x + REACH * step_x, next_y = y + REACH * step_y;
            const bool inside = CLAMP_X(image, next_x) == next_x && CLAMP_Y(image, next_y) == next_y;
            const float4 v = CLAMPED(image, next_x, next_y);
            spot swept = !inside ? (spot)0.0f : v.w > 0.0f ? (spot)(levels_of(v).xyz, NUDGE) : (spot)NAN;
            swept = hull(hull(swept, seen[0], true, 1.0f), seen[1], false, 1.0f);
            swept = hull(hull(swept, seen[2], false, -1.0f), seen[3], true, -1.0f);
            if (i >= 0 && x >= TILE_X && x < x_end) {
                const float4 own = AT(image, x, y);
                const float4 moved = fma(swept - levels_of(own), (float4)(1.0f / FULL_SCALE), own);
                AT(out, x, y) = own.w > 0.0f ? (float4)(moved.xyz, own.w) : own;
            }
        }
    }
}
