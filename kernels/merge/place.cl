// Resamples one photo onto the merged picture, with the Spline36 filter, and evens out its light.
//
// Each pixel looks in a direction, whose sines and cosines the host has tabled by column and by row. So one kernel serves
// the plane, the cylinder and the sphere. The fourth channel is the least of the nearest pixels', or OUTSIDE.

#define OUTSIDE -1.0f

INLINE float inner_tap(float t) { return fma(fma(fma(t, 13.0f / 11.0f, -453.0f / 209.0f), t, -3.0f / 209.0f), t, 1.0f); }
INLINE float middle_tap(float t) { return fma(fma(t, -6.0f / 11.0f, 270.0f / 209.0f), t, -156.0f / 209.0f) * t; }
INLINE float outer_tap(float t) { return fma(fma(t, 1.0f / 11.0f, -45.0f / 209.0f), t, 26.0f / 209.0f) * t; }

INLINE void spline(float t, float *weights) {
    const float s = 1.0f - t;
    weights[0] = outer_tap(t), weights[1] = middle_tap(t), weights[2] = inner_tap(t);
    weights[3] = inner_tap(s), weights[4] = middle_tap(s), weights[5] = outer_tap(s);
}

// The position is in pixels from the image's corner, and inside it.
INLINE float4 resampled(INPUT(float4, image), float u, float v) {
    const int left = (int)(u + 0.5f), top = (int)(v + 0.5f);
    float across[6], down[6];
    spline(u + 0.5f - left, across);
    spline(v + 0.5f - top, down);
    int columns[6];
    UNROLL for (int i = 0; i < 6; i++) columns[i] = CLAMP_X(image, left - 3 + i);
    float4 sum = 0.0f, low = FLT_MAX;
    UNROLL for (int j = 0; j < 6; j++) {
        const int row = CLAMP_Y(image, top - 3 + j);
        float4 line = 0.0f;
        UNROLL for (int i = 0; i < 6; i++) {
            const float4 tap = AT(image, columns[i], row);
            line = fma((float4)across[i], tap, line);
            if ((i == 2 || i == 3) && (j == 2 || j == 3)) low = tap < low ? tap : low;
        }
        sum = fma((float4)down[j], line, sum);
    }
    // In linear light, the filter's undershoot beside a lamp would be a black line.
    const float4 deepest = low - 0.5f * fabs(low);
    return (float4)((sum > deepest ? sum : deepest).xyz, low.w);
}

// The rows lead from a direction to the photo, in half diagonals from its middle. `lens` is the distortion, the two
// terms of the vignetting in stops, and how far outside the photo its edge still repeats. `frame` is the photo's half
// width and height, and then its size in pixels.
KERNEL place(OUTPUT(float4), INPUT(float4, image), TABLE columns, TABLE rows, float4 across, float4 down, float4 depth,
             float4 lens, float4 frame, float4 gain) {
    EACH_PIXEL_ALONE(x, y) {
        const float near = rows[2 * y + 1];
        const float4 direction = (float4)(columns[2 * x] * near, rows[2 * y], columns[2 * x + 1] * near, 0.0f);
        const float far = matrix_row(direction, depth), scale = 1.0f / higher(far, 1e-6f);
        const float s = matrix_row(direction, across) * scale, t = matrix_row(direction, down) * scale;
        const float bend = fma(lens.x, lower(fma(s, s, t * t), 2.0f), 1.0f);
        const float p = s * bend / frame.x, q = t * bend / frame.y;
        const float beyond = far > 1e-6f ? higher(fabs(p), fabs(q)) - 1.0f : MAX_LINEAR;
        float4 color = (float4)(0.0f, 0.0f, 0.0f, OUTSIDE);
        if (beyond <= lens.w) {
            color = resampled(image, image_box, saturated(fma(p, 0.5f, 0.5f)) * frame.z,
                              saturated(fma(q, 0.5f, 0.5f)) * frame.w);
            const float squared = lower(fma(s, s, t * t) * bend * bend, 1.0f);
            const float evening = exp_2(-squared * fma(lens.z, squared, lens.y));
            color = (float4)(color.xyz * gain.xyz * evening, beyond > 0.0f ? OUTSIDE : color.w);
        }
        AT(out, x, y) = color;
    }
}
