// Levels and balances a mosaic, deals with its clipped samples, and continues it into a margin, so that no later
// kernel has to know about edges. Highlights come before the demosaic, which would spread their false colour.

#if STORED_BYTES == 1
#define STORED uchar
#elif STORED_BYTES == 2
#define STORED ushort
#else
#define STORED float
#endif

INLINE float channel(float4 v, int color) { return color == RED ? v.x : color == GREEN ? v.y : v.z; }

INLINE int mirrored(int i, int length) { return least(most(i < 0 ? -i : least(i, 2 * length - 2 - i), 0), length - 1); }

// Three pixels around `i`, moved inside the image. Any 3 x 3 pixels hold all three colours.
#define EACH_AROUND(k, i, length) \
    for (int k = most(least(i - 1, length - 3), 0), k##_end = least(k + 3, length); k < k##_end; k++)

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

KERNEL mosaic_levels(OUTPUT(float), INPUT(STORED, stored), TABLE pattern, int2 size, float4 black, float4 gain,
                     float4 ceiling, int reconstruct) {
    EACH_PIXEL_IN_TURN(x, y) {
        int2 at = (int2)(x - MARGIN, y - MARGIN);
        if (at.x < 0 || at.y < 0 || at.x >= size.x || at.y >= size.y)
            at = stand_in(pattern, size, at.x, at.y, color_at(pattern, x, y));
        const int color = color_at(pattern, at.x, at.y);
        float light = levelled(AT(stored, at.x, at.y), channel(black, color), channel(gain, color));
        if (!reconstruct) {
            light = lower(light, 1.0f);
        } else if (light > TRUSTED * channel(ceiling, color)) {
            // The brightest neighbours, not their mean: at a highlight's rim, a mean leaves green too low.
            const int color_a = (color + 1) % 3, color_b = (color + 2) % 3;
            float a = 0.0f, b = 0.0f;
            EACH_AROUND(j, at.y, size.y) EACH_AROUND(i, at.x, size.x) {
                const int other = color_at(pattern, i, j);
                const float beside = levelled(AT(stored, i, j), channel(black, other), channel(gain, other));
                a = other == color_a ? higher(a, beside) : a;
                b = other == color_b ? higher(b, beside) : b;
            }
            light = reconstructed(light, doubt(light, channel(ceiling, color)), a, doubt(a, channel(ceiling, color_a)),
                                  b, doubt(b, channel(ceiling, color_b)));
        }
        AT(out, x, y) = to_root(light);
    }
}
