// Each pixel's shade without the noise of colour that a sensor and JPEG leave, which would speckle a colour range.
// It is the mean of the nearest 3 × 3 cells of a reduced copy, each weighted by a quadratic B-spline and by its likeness
// to the pixel: joint bilateral upsampling (Kopf and others, 2007). Edges stay where they are, and a detail that is like
// none of the cells keeps its own shade.

// A cell this far from the pixel's shade does not count. Lightness is what marks edges, since JPEG blurs colour, so a
// difference in it counts this many times more than it does in a colour range.
#define UNLIKE 0.11f
#define EDGE_WEIGHT 6.0f
// The pixel's own weight, where the cells' sum to 1.
#define OWN_WEIGHT 0.01f

// A cell that is this far from its neighbours on both sides lies on an edge, and its mixed shade is no surface's.
#define MIXED 0.025f
#define MIXED_WEIGHT 0.02f

#ifdef CELLS
// The shades of the reduced copy, with the weight of each in w.
KERNEL shade_cells(OUTPUT(float4), INPUT(float4, image)) {
    EACH_PIXEL(x, y) {
        const float4 own = shade_of(AT(image, x, y));
#define APART(i, j) squared_distance(own, shade_of(CLAMPED(image, x + (i), y + (j))), 1.0f)
        const float apart = higher(lower(APART(-1, 0), APART(1, 0)), lower(APART(0, -1), APART(0, 1)));
        const float pure = saturated(fma(apart, -1.0f / (MIXED * MIXED), 1.0f));
        AT(out, x, y) = (float4)(own.x, own.y, own.z, saturated(own.w) * higher(pure, MIXED_WEIGHT));
    }
}
#else
// For the cell that is `side` (-1, 0 or 1) from the nearest, whose centre the pixel is `offset` past.
INLINE float spline_weight(int side, float offset) {
    const float towards = fma((float)side, offset, 0.5f);
    return side == 0 ? fma(-offset, offset, 0.75f) : 0.5f * towards * towards;
}

// `scale` is the cells in a pixel, across and down.
KERNEL steady_shades(OUTPUT(float), INPUT(float, image), INPUT(float, cells), float4 scale) {
    EACH_PIXEL(x, y) {
        const float4 own = shade_of(LOAD4(float, image, x, y, 1.0f));
        const float u = (x + 0.5f) * scale.x, v = (y + 0.5f) * scale.y;
        const int column = (int)u, row = (int)v;
        float a = 0.0f, b = 0.0f, l = 0.0f, total = OWN_WEIGHT;
        UNROLL for (int i = 0; i < 9; i++) {
            const int across = i % 3 - 1, down = i / 3 - 1;
            const float4 cell = LOAD4(float, cells, CLAMP_X(cells, column + across), CLAMP_Y(cells, row + down), 1.0f);
            const float likeness =
                saturated(fma(squared_distance(own, cell, EDGE_WEIGHT), -1.0f / (UNLIKE * UNLIKE), 1.0f));
            const float nearness = spline_weight(across, u - column - 0.5f) * spline_weight(down, v - row - 0.5f);
            const float weight = nearness * likeness * likeness * cell.w;
            a = fma(weight, cell.x - own.x, a);
            b = fma(weight, cell.y - own.y, b);
            l = fma(weight, cell.z - own.z, l);
            total += weight;
        }
        const float share = 1.0f / total;
        STORE(x, y, (float4)(fma(a, share, own.x), fma(b, share, own.y), fma(l, share, own.z), own.w));
    }
}
#endif
