// Resamples with the Catmull-Rom cubic, in linear light and weighted by alpha. A result stays within its 16 pixels:
// in linear light, the cubic's undershoot beside a lamp would be a black line.

INLINE void cubic(float t, float *weights) {
    const float s = 1.0f - t;
    weights[0] = -0.5f * t * s * s;
    weights[1] = fma(t * t, fma(t, 1.5f, -2.5f), 1.0f);
    weights[2] = fma(s * s, fma(s, 1.5f, -2.5f), 1.0f);
    weights[3] = -0.5f * s * t * t;
}

#if CPU
INLINE float4 lower4(float4 a, float4 b) { return a < b ? a : b; }
INLINE float4 higher4(float4 a, float4 b) { return a > b ? a : b; }
#else
INLINE float4 lower4(float4 a, float4 b) { return fmin(a, b); }
INLINE float4 higher4(float4 a, float4 b) { return fmax(a, b); }
#endif

#if CPU && OPAQUE
INLINE bool holds_taps(int4 box, int x, int y) { return x >= box.x && x + 4 <= box.z && y >= box.y && y + 4 <= box.w; }

INLINE float16 four_pixels(INPUT(float4, image), int x, int y, bool is_inside) {
    if (is_inside) return vload16(0, (__global const float *)&AT(image, x, y));
    return (float16)(CLAMPED(image, x, y), CLAMPED(image, x + 1, y), CLAMPED(image, x + 2, y), CLAMPED(image, x + 3, y));
}

// A CPU takes a row of taps in one or two registers, so the rows are summed first.
INLINE float4 weighted_sum(INPUT(float4, image), int x, int y, const float *columns, const float *rows) {
    const bool is_inside = holds_taps(image_box, x, y);
    float16 sums = 0.0f;
    UNROLL for (int j = 0; j < 4; j++) sums += rows[j] * four_pixels(image, image_box, x, y + j, is_inside);
    return (columns[0] * sums.lo.lo + columns[1] * sums.lo.hi) + (columns[2] * sums.hi.lo + columns[3] * sums.hi.hi);
}

INLINE float4 cubic_sum(INPUT(float4, image), int x, int y, const float *columns, const float *rows) {
    const bool is_inside = holds_taps(image_box, x, y);
    float16 lows = FLT_MAX, highs = -FLT_MAX;
    UNROLL for (int j = 0; j < 4; j++) {
        const float16 taps = four_pixels(image, image_box, x, y + j, is_inside);
        lows = lows < taps ? lows : taps;
        highs = highs > taps ? highs : taps;
    }
    const float4 low = lower4(lower4(lows.lo.lo, lows.lo.hi), lower4(lows.hi.lo, lows.hi.hi));
    const float4 high = higher4(higher4(highs.lo.lo, highs.lo.hi), higher4(highs.hi.lo, highs.hi.hi));
    return lower4(higher4(weighted_sum(image, image_box, x, y, columns, rows), low), high);
}
#else
INLINE float4 weighted_sum(INPUT(float4, image), int x, int y, const float *columns, const float *rows) {
    float4 sum = 0.0f;
    UNROLL for (int j = 0; j < 4; j++) {
        float4 line = 0.0f;
        UNROLL for (int i = 0; i < 4; i++) line = fma((float4)columns[i], CLAMPED(image, x + i, y + j), line);
        sum = fma((float4)rows[j], line, sum);
    }
    return sum;
}

INLINE float4 cubic_sum(INPUT(float4, image), int x, int y, const float *columns, const float *rows) {
    float4 sum = 0.0f, low = FLT_MAX, high = -FLT_MAX;
    UNROLL for (int j = 0; j < 4; j++) {
        float4 line = 0.0f;
        UNROLL for (int i = 0; i < 4; i++) {
            const float4 tap = weighted(CLAMPED(image, x + i, y + j));
            line = fma((float4)columns[i], tap, line);
            low = lower4(low, tap);
            high = higher4(high, tap);
        }
        sum = fma((float4)rows[j], line, sum);
    }
    sum = lower4(higher4(sum, low), high);
    return OPAQUE ? (float4)(sum.xyz, 1.0f) : lower4(higher4(straightened(sum), -MAX_LINEAR), MAX_LINEAR);
}
#endif

// The position is in pixels from the image's corner.
INLINE float4 sampled(INPUT(float4, image), float u, float v) {
    // Counted from the centre of the pixel before the first, so that truncating rounds down.
    const float across = higher(u + 0.5f, 0.0f), down = higher(v + 0.5f, 0.0f);
    const int left = (int)across, top = (int)down;
    float columns[4], rows[4];
    cubic(across - left, columns);
    cubic(down - top, rows);
    return cubic_sum(image, image_box, left - 2, top - 2, columns, rows);
}

#ifdef PROJECT
KERNEL warp(OUTPUT(float4), INPUT(float4, image), float4 across, float4 down, float4 depth) {
    EACH_PIXEL(x, y) {
        const float4 from = place_project(place_here(x, y), across, down, depth);
        AT(out, x, y) = sampled(image, image_box, from.x, from.y);
    }
}
#endif

#ifdef ROUTE
// Several steps at once, or a lens. The legs run from the last step to the first. Each is LEG_ROWS rows of four floats:
// its kind and the bounds of its input, and then what its kind needs.
#define LEG_ROWS 12
#define PROJECTS 0.0f
#define BENDS 1.0f
// No lens is darker in its corners. Outside its circle of light, a fitted polynomial says anything.
#define MOST_STOPS 4.0f

typedef __global const float4 *Rows;

// Where red, green and blue are, a lane for each.
typedef struct {
    float4 x, y;
} Places;

// The matrix's three rows.
INLINE void project(Places *at, Rows rows) {
    const float4 across = rows[0], down = rows[1], depth = rows[2];
    const float4 x = at->x, y = at->y, scale = 1.0f / higher4(x * depth.x + (y * depth.y + depth.z), 1e-9f);
    at->x = (x * across.x + (y * across.y + across.z)) * scale;
    at->y = (x * down.x + (y * down.y + down.z)) * scale;
}

// What `place_bend` does, for three colours. The centre and the unit's reciprocal; then, with a lane for each colour,
// the limit of r, seven radial terms and two tangential ones.
INLINE void bend(Places *at, Rows rows) {
    const float4 frame = rows[0];
    const float4 x = at->x - frame.x, y = at->y - frame.y, xx = x * x, yy = y * y, squared = xx + yy;
    const float4 r = lower4(sqrt(squared) * frame.z, rows[1]);
    float4 factor = rows[8];
    UNROLL for (int row = 7; row >= 2; row--) factor = fma(factor, r, rows[row]);
    const float4 first = rows[9], second = rows[10], cross = 2.0f * x * y;
    at->x = fma(x, factor, fma(first, cross, second * (squared + 2.0f * xx))) + frame.x;
    at->y = fma(y, factor, fma(second, cross, first * (squared + 2.0f * yy))) + frame.y;
}

// The centre and the squared unit's reciprocal; four terms; the fifth, the power and the further stops.
INLINE float stops_at(float x, float y, Rows rows) {
    const float4 frame = rows[0], terms = rows[1], rest = rows[2];
    const float u = x - frame.x, v = y - frame.y, squared = lower(fma(u, u, v * v) * frame.z, 16.0f);
    const float tail = fma(fma(rest.x, squared, terms.w), squared, terms.z);
    const float light = fma(fma(fma(tail, squared, terms.y), squared, terms.x), squared, 1.0f);
    return bounded(fma(rest.y, log_2(higher(light, 1e-3f)), rest.z * squared), MOST_STOPS);
}

// Linear interpolation of the image after a (1, 2, 1) blur.
INLINE float4 smoothed(INPUT(float4, image), float u, float v) {
    const float across = higher(u + 0.5f, 0.0f), down = higher(v + 0.5f, 0.0f);
    const int left = (int)across, top = (int)down;
    const float s = 0.25f * (across - left), t = 0.25f * (down - top);
    const float columns[4] = {0.25f - s, 0.5f - s, 0.25f + s, s}, rows[4] = {0.25f - t, 0.5f - t, 0.25f + t, t};
    return weighted_sum(image, image_box, left - 2, top - 2, columns, rows);
}

// A sensor has too few samples of red and blue for their finest detail, so demosaicing took that from green. It is in
// its place already, and moving it would turn it into coloured specks. Only the smooth part moves, from `there`.
INLINE float moved_smoothly(float4 sharp, float4 smooth, float4 there, float4 row) {
    const float own = matrix_row(sharp, row), moved = matrix_row(there, row), darker = lower(own, moved);
    // Beside a lamp, the difference could take away more light than there is.
    return higher(own + (moved - matrix_row(smooth, row)), lower(darker, 0.5f * darker));
}

// The value of `by_color` for a RAW.
#define MOVES_SMOOTH_PART 2

// `scales` lead from a draft to full resolution, and back. With `by_color`, each of the sensor's colours is read at its
// own place: the first matrix leads to those colours, and the second back.
KERNEL warp(OUTPUT(float4), INPUT(float4, image), TABLE legs, int count, float4 scales, int brightens, int by_color,
            float4 to_red, float4 to_green, float4 to_blue, float4 red, float4 green, float4 blue) {
    EACH_PIXEL(x, y) {
        Places at = {(float4)((x + 0.5f) * scales.x), (float4)((y + 0.5f) * scales.y)};
        float stops = 0.0f;
        for (int i = 0; i < count; i++) {
            const Rows rows = (Rows)legs + i * LEG_ROWS + 1;
            const float4 head = rows[-1];
            if (head.x == PROJECTS) {
                project(&at, rows);
            } else if (head.x == BENDS) {
                bend(&at, rows);
            } else {
                stops += stops_at(at.x.y, at.y.y, rows);
            }
            // Each step repeats its own input's edge, so what an earlier one has cropped away stays away.
            at.x = lower4(higher4(at.x, head.y), head.z);
            at.y = lower4(higher4(at.y, head.y), head.w);
        }
        const float4 u = at.x * scales.z, v = at.y * scales.w;
        float4 result = sampled(image, image_box, u.y, v.y);
        if (by_color == MOVES_SMOOTH_PART && OPAQUE) {
            const float4 smooth = smoothed(image, image_box, u.y, v.y);
            const float4 sensor = (float4)(moved_smoothly(result, smooth, smoothed(image, image_box, u.x, v.x), to_red),
                                           matrix_row(result, to_green),
                                           moved_smoothly(result, smooth, smoothed(image, image_box, u.z, v.z), to_blue),
                                           result.w);
            result = primaries(sensor, red, green, blue);
        } else if (by_color) {
            const float4 sensor = (float4)(matrix_row(sampled(image, image_box, u.x, v.x), to_red),
                                           matrix_row(result, to_green),
                                           matrix_row(sampled(image, image_box, u.z, v.z), to_blue), result.w);
            result = primaries(sensor, red, green, blue);
        }
        if (brightens) result = amplified(result, exp_2(bounded(stops, 4.0f * MOST_STOPS)));
        AT(out, x, y) = result;
    }
}
#endif
