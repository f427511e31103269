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

#if LENS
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
#else
KERNEL warp(OUTPUT(float4), INPUT(float4, image), float4 across, float4 down, float4 depth) {
    EACH_PIXEL(x, y) {
        const float4 from = place_project(place_here(x, y), across, down, depth);
        AT(out, x, y) = sampled(image, image_box, from.x, from.y);
    }
}
#endif
