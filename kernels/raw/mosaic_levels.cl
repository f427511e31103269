// Levels and balances a mosaic, mends its stuck and clipped samples, and continues it into a margin, so that no later
// kernel has to know about edges. All this comes before the demosaic, which would spread their false colour.

INLINE int mirrored(int i, int length) { return least(most(i < 0 ? -i : least(i, 2 * length - 2 - i), 0), length - 1); }

// The pixel of `color` nearest to the mirror image of (x, y). Mirroring alone keeps only Bayer's phase.
INLINE int2 stand_in(TABLE pattern, int2 size, int x, int y, int color) {
    const int column = mirrored(x, size.x), row = mirrored(y, size.y);
    int2 nearest = (int2)(column, row);
    int shortest = INT_MAX;
    EACH_AROUND(j, row, size.y) EACH_AROUND(i, column, size.x) {
        const int squared = (i - column) * (i - column) + (j - row) * (j - row);
        if (color_at(pattern, i, j) == color && squared < shortest) {
            shortest = squared;
            nearest = (int2)(i, j);
        }
    }
    return nearest;
}

// A clipped sample goes by the other colours beside it. At an edge their mean would leave it magenta, and their
// brightest green.
#define TOWARDS_BRIGHTEST 0.25f

INLINE float4 with_channel(float4 v, int color, float light) {
    return (float4)(color == RED ? light : v.x, color == GREEN ? light : v.y, color == BLUE ? light : v.z, 0.0f);
}

// Single samples saturate as early as this share of white, and would be dark specks in a rebuilt highlight. So a green
// above it has clipped too where another green beside it has, and a red or a blue.
#define STRAGGLER 0.72f

INLINE float4 doubts_in(Spot spot, int color, float light, float4 ceiling) {
    float4 doubts = doubts_of(with_channel(spot.brightest, color, light), ceiling);
    const float beside = lower(doubts_of(spot.brightest, ceiling).y, higher(doubts.x, doubts.z));
    if (color == GREEN) doubts.y = higher(doubts.y, beside * saturated(20.0f * (light / ceiling.y - STRAGGLER)));
    return doubts;
}

// No light passes `limit`. A `noise_margin` of 0 leaves stuck samples alone.
KERNEL mosaic_levels(OUTPUT(float), INPUT(STORED, stored), INPUT(float, colors), SENSOR_PARAMS, float color_scale,
                     int rebuilds, float4 limit, TABLE kin, float noise_margin) {
    EACH_PIXEL_IN_TURN(x, y) {
        int2 at = (int2)(x - MARGIN, y - MARGIN);
        if (!is_inside(at, size)) at = stand_in(pattern, size, at.x, at.y, color_at(pattern, x, y));
        const int color = color_at(pattern, at.x, at.y);
        float light = light_at(THE_SENSOR, at.x, at.y, color);
        if (noise_margin > 0.0f) light = mended(THE_SENSOR, kin, noise_margin, at.x, at.y, color, light);
        if (rebuilds && light > (color == GREEN ? STRAGGLER : TRUSTED) * channel(ceiling, color)) {
            Spot spot;
            read_spot_around(&spot, THE_SENSOR, at.x, at.y);
            const float4 doubts = doubts_in(spot, color, light, ceiling);
            if (channel(doubts, color) > 0.0f) {
                const float4 others = spot.mean + TOWARDS_BRIGHTEST * (spot.brightest - spot.mean);
                const float4 around = bilinear(colors, colors_box, at.x, at.y, color_scale);
                light = channel(rebuilt(with_channel(others, color, light), doubts, around), color);
            }
        }
        AT(out, x, y) = to_root(lower(light, channel(limit, color)));
    }
}
