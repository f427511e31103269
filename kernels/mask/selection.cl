// Brings a reduced matte to the photo's size, as the fast guided filter does (He and Sun, 2015). Near an edge, cover
// is about a linear function of colour. That function is fitted among the matte's cells, and applied to the photo's
// pixels. Where colour explains the cover badly, the function is made to pass through the cell's own value instead of
// the window's mean, so the matte is not blurred.

#ifdef SLOPES

#define RADIUS 2
#define COUNT ((2 * RADIUS + 1) * (2 * RADIUS + 1))
// Differences of less than this count as noise.
#define NOISE 0.008f

INLINE float3 color_of(float4 v) { return (float3)(bounded(v.x, 1e3f), bounded(v.y, 1e3f), bounded(v.z, 1e3f)); }
INLINE float inner(float3 a, float3 b) { return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z)); }

// The result is cover's slope along each colour, and its value at black.
KERNEL selection_slopes(OUTPUT(float4), INPUT(float4, colors), INPUT(uchar, cover)) {
    EACH_PIXEL_ALONE(x, y) {
        const int own = AT(cover, x, y);
        int unlike = 0;
        for (int j = -1; j <= 1; j++)
            for (int i = -1; i <= 1; i++) unlike |= CLAMPED(cover, x + i, y + j) ^ own;
        const float3 centre = color_of(AT(colors, x, y));
        float3 slope = 0.0f;
        float offset = own * (1.0f / 255.0f);
        if (unlike) {
            // Sums of differences from this cell keep their precision.
            float3 sum = 0.0f, squares = 0.0f, mixed = 0.0f, with_cover = 0.0f;
            float covers = 0.0f, cover_squares = 0.0f;
            for (int j = -RADIUS; j <= RADIUS; j++)
                for (int i = -RADIUS; i <= RADIUS; i++) {
                    const float3 d = color_of(CLAMPED(colors, x + i, y + j)) - centre;
                    const float c = (CLAMPED(cover, x + i, y + j) - own) * (1.0f / 255.0f);
                    sum += d;
                    squares += d * d;
                    mixed += d.yzx * d.zxy;
                    with_cover += d * c;
                    covers += c;
                    cover_squares += c * c;
                }
            const float3 mean = sum * (1.0f / COUNT);
            const float3 spread = squares * (1.0f / COUNT) - mean * mean;
            // The second term keeps the matrix well conditioned where all colours lie on one line.
            const float3 v = spread + fma(NOISE, NOISE, 0.003f * inner(spread, (float3)1.0f));
            const float3 m = mixed * (1.0f / COUNT) - mean.yzx * mean.zxy;
            const float3 b = (with_cover - mean * covers) * (1.0f / COUNT);
            const float3 diagonal = v.yzx * v.zxy - m * m, off = m.yzx * m.zxy - m * v;
            const float determinant = inner((float3)(v.x, m.z, m.y), (float3)(diagonal.x, off.z, off.y));
            slope = (diagonal * b + off.zxy * b.yzx + off.yzx * b.zxy) / higher(determinant, 1e-25f);
            const float mean_cover = covers * (1.0f / COUNT);
            const float variance = cover_squares * (1.0f / COUNT) - mean_cover * mean_cover;
            const float explained = inner(slope, b) / higher(variance, 1e-6f);
            offset += saturated(fma(explained, 3.0f, -1.7f)) * (mean_cover - inner(slope, mean));
        }
        AT(out, x, y) = (float4)(slope, offset - inner(slope, centre));
    }
}

#else

#define BILINEAR(a, b, c, d) fma(t, fma(s, (d) - (c), c) - fma(s, (b) - (a), a), fma(s, (b) - (a), a))

// `scale` is the number of cells for each pixel.
KERNEL selection_fit(OUTPUT(float), INPUT(float, photo), INPUT(float, slopes), INPUT(uchar, cover), float4 scale) {
    EACH_PIXEL(x, y) {
        // Counted from the centre of the cell before the first, so that truncating rounds down.
        const float u = fma(x + 0.5f, scale.x, 0.5f), v = fma(y + 0.5f, scale.y, 0.5f);
        const int i = (int)u, j = (int)v;
        const float s = u - i, t = v - j;
#define COVER(ci, cj) ((float)CLAMPED(cover, ci, cj))
        const float coarse = BILINEAR(COVER(i - 1, j - 1), COVER(i, j - 1), COVER(i - 1, j), COVER(i, j)) / 255.0f;
        // The photo's texture must not show where the matte is sure.
        const float doubt = saturated(16.0f * lower(coarse, 1.0f - coarse));
        float fitted = coarse;
        if (doubt > 0.0f) {
            const float4 pixel = LOAD4(float, photo, x, y, 1.0f);
            const float r = bounded(pixel.x, 1e3f), g = bounded(pixel.y, 1e3f), b = bounded(pixel.z, 1e3f);
#define SLOPE(ci, cj, part) PART(slopes, CLAMP_X(slopes, ci), CLAMP_Y(slopes, cj), 4, part)
#define LINE(ci, cj) fma(r, SLOPE(ci, cj, 0), fma(g, SLOPE(ci, cj, 1), fma(b, SLOPE(ci, cj, 2), SLOPE(ci, cj, 3))))
            const float p = LINE(i - 1, j - 1), q = LINE(i, j - 1), m = LINE(i - 1, j), n = LINE(i, j);
            fitted = fma(doubt, saturated(BILINEAR(p, q, m, n)) - coarse, coarse);
        }
        // What is nearly in or out becomes wholly so.
        AT(out, x, y) = saturated(fma(fitted, 1.1f, -0.05f));
    }
}

#endif
