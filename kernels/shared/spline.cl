// The way to a reduced grid and back, with a cubic B-spline as the weight of each pixel in each cell. That leaves so
// little aliasing that a blur on the grid passes for one at full size.
//
// A block is 2^shift pixels. Cell c covers the four blocks from c - 4, so the first and the last cell lie wholly
// outside the image and hold its edge. `weights` has four numbers for each pixel of a block: its weights in the cells
// from the one after the block's own number.

// A cell as it is summed, from an image of one channel or of four.
INLINE float4 spline_cell(INPUT(float, cells), int x, int y, int channels) {
    return channels == 1 ? LOAD1(float, cells, x, y, 1.0f) : LOAD4(float, cells, x, y, 1.0f);
}

INLINE float4 spline_add(float4 sum, float weight, float4 v) {
    return (float4)(fma(weight, v.x, sum.x), fma(weight, v.y, sum.y), fma(weight, v.z, sum.z), fma(weight, v.w, sum.w));
}

INLINE float4 spline_sum(INPUT(float, cells), int channels, int x, int y, bool is_down, TABLE weights, int shift) {
    const int along = is_down ? y : x, first = (along >> shift) + 1, phase = along & ((1 << shift) - 1);
    float4 sum = 0.0f;
    UNROLL for (int k = 0; k < 4; k++) {
        const float4 v = spline_cell(cells, cells_box, is_down ? x : first + k, is_down ? first + k : y, channels);
        sum = spline_add(sum, weights[4 * phase + k], is_down ? v : premultiplied(v));
    }
    return sum;
}

// Back to full width, and then to full height. In between, colours stay weighted by alpha.
#define ENLARGE(name) INLINE float4 name(INPUT(float, cells), int x, int y, TABLE weights, int shift)
ENLARGE(widen_grey) { return spline_sum(cells, cells_box, 1, x, y, false, weights, shift); }
ENLARGE(widen) { return spline_sum(cells, cells_box, 4, x, y, false, weights, shift); }
ENLARGE(heighten_grey) { return spline_sum(cells, cells_box, 1, x, y, true, weights, shift); }
ENLARGE(heighten) { return straightened(spline_sum(cells, cells_box, 4, x, y, true, weights, shift)); }
ENLARGE(heighten_opaque) {
    const float4 sum = spline_sum(cells, cells_box, 4, x, y, true, weights, shift);
    return (float4)(sum.x, sum.y, sum.z, 1.0f);
}
