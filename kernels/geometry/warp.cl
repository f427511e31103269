// Resamples with the Catmull-Rom cubic, in linear light and weighted by alpha. A result stays within its 16 pixels:
// in linear light, the cubic's undershoot beside a lamp would be a black line.

INLINE void cubic(float t, float *weights) {
    const float s = 1.0f - t;
    weights[0] = -0.5f * t * s * s;
    weights[1] = fma(t * t, fma(t, 1.5f, -2.5f), 1.0f);
    weights[2] = fma(s * s, fma(s, 1.5f, -2.5f), 1.0f);
    weights[3] = -0.5f * s * t * t;
}

INLINE float4 lower4(float4 a, float4 b) { return a < b ? a : b; }
INLINE float4 higher4(float4 a, float4 b) { return a > b ? a : b; }

// The position is in pixels from the image's corner.
INLINE float4 sampled(INPUT(float4, image), float u, float v) {
    // Counted from the centre of the pixel before the first, so that truncating rounds down.
    const float across = higher(u + 0.5f, 0.0f), down = higher(v + 0.5f, 0.0f);
    const int left = (int)across, top = (int)down;
    float columns[4], rows[4];
    cubic(across - left, columns);
    cubic(down - top, rows);
    float4 sum = 0.0f, low = FLT_MAX, high = -FLT_MAX;
    UNROLL for (int j = 0; j < 4; j++) {
        float4 line = 0.0f;
        UNROLL for (int i = 0; i < 4; i++) {
            const float4 tap = weighted(CLAMPED(image, left - 2 + i, top - 2 + j));
            line = fma((float4)columns[i], tap, line);
            low = lower4(low, tap);
            high = higher4(high, tap);
        }
        sum = fma((float4)rows[j], line, sum);
    }
    sum = lower4(higher4(sum, low), high);
    return OPAQUE ? sum : lower4(higher4(straightened(sum), -MAX_LINEAR), MAX_LINEAR);
}

#ifdef LENS
// `bend` is the centre, then the curvature along each axis. `zooms` is for red, green and blue.
KERNEL warp(OUTPUT(float4), INPUT(float4, image), float4 bend, float4 zooms) {
    EACH_PIXEL(x, y) {
        const float u = x + 0.5f - bend.x, v = y + 0.5f - bend.y, scale = fma(bend.z, u * u, fma(bend.w, v * v, 1.0f));
#define ZOOMED(zoom) sampled(image, image_box, fma(u, scale * zoom, bend.x), fma(v, scale * zoom, bend.y))
        float4 result = ZOOMED(zooms.y);
        if (zooms.x != zooms.y) result.x = ZOOMED(zooms.x).x;
        if (zooms.z != zooms.y) result.z = ZOOMED(zooms.z).z;
        AT(out, x, y) = result;
    }
}
#endif

#ifdef PROJECT
KERNEL warp(OUTPUT(float4), INPUT(float4, image), float4 across, float4 down, float4 depth) {
    EACH_PIXEL(x, y) {
        const float4 from = place_project(place_here(x, y), across, down, depth);
        AT(out, x, y) = sampled(image, image_box, from.x, from.y);
    }
}
#endif

#ifdef ROUTE
// Several steps at once. Each leg, from the last step to the first, is whether it bends, its input's width and height,
// and then either a matrix's three rows, or a bend's centre, its curvature and the zooms of red, green and blue.
#define LEG_FLOATS 12

// The image where one colour of pixel (x, y) comes from. `scales` lead from a draft to full resolution, and back.
INLINE float4 followed(INPUT(float4, image), TABLE legs, int count, float4 scales, int x, int y, int color) {
    float4 at = (float4)((x + 0.5f) * scales.x, (y + 0.5f) * scales.y, 0.0f, 0.0f);
    for (int i = 0; i < count; i++) {
        __global const float *leg = legs + i * LEG_FLOATS, *v = leg + 3;
        if (leg[0] != 0.0f) {
            at = place_bend(at, (float4)(v[0], v[1], v[2], v[3 + color]));
        } else {
            at = place_project(at, (float4)(v[0], v[1], v[2], 0.0f), (float4)(v[3], v[4], v[5], 0.0f),
                               (float4)(v[6], v[7], v[8], 0.0f));
        }
        // Each step repeats its own input's edge, so what an earlier one has cropped away stays away.
        at.x = lower(higher(at.x, 0.5f), leg[1] - 0.5f);
        at.y = lower(higher(at.y, 0.5f), leg[2] - 0.5f);
    }
    return sampled(image, image_box, at.x * scales.z, at.y * scales.w);
}

KERNEL warp(OUTPUT(float4), INPUT(float4, image), TABLE legs, int count, float4 scales, int by_color) {
    EACH_PIXEL(x, y) {
        float4 result = followed(image, image_box, legs, count, scales, x, y, 1);
        if (by_color) {
            result.x = followed(image, image_box, legs, count, scales, x, y, 0).x;
            result.z = followed(image, image_box, legs, count, scales, x, y, 2).z;
        }
        AT(out, x, y) = result;
    }
}
#endif
