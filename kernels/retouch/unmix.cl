// A pixel on a soft edge is a mix of the thing and its background. With the usual colour of each side at hand, the
// background's share is taken out again (Forte and Pitié, 2021). Only those few pixels look the colours up.

// `at` counts from the centre of the cell before the first, so that truncating rounds down.
INLINE float4 color_near(INPUT(float4, cells), float2 at) {
    const int i = (int)at.x, j = (int)at.y;
#define CELL(ci, cj) premultiplied(CLAMPED(cells, ci, cj))
    return straightened(mix(mix(CELL(i - 1, j - 1), CELL(i, j - 1), at.x - i), mix(CELL(i - 1, j), CELL(i, j), at.x - i), at.y - j));
}

// `scale` is the number of cells for each pixel.
KERNEL cut_out(OUTPUT(float4), INPUT(float4, image), INPUT(float, mask), INPUT(float4, inside), INPUT(float4, outside),
               float4 scale) {
    EACH_PIXEL_ALONE(x, y) {
        const float cover = saturated(AT(mask, x, y));
        float4 pixel = AT(image, x, y);
        if (cover > 0.0f && cover < 1.0f) {
            const float2 at = (float2)(fma(x + 0.5f, scale.x, 0.5f), fma(y + 0.5f, scale.y, 0.5f));
            const float3 front = color_near(inside, inside_box, at).xyz, back = color_near(outside, outside_box, at).xyz;
            const float3 own = front + cover * (pixel.xyz - (back + cover * (front - back)));
            pixel.xyz = fmin(fmax(own, fmin(pixel.xyz, 0.0f)), fmax(pixel.xyz, 1.0f));
        }
        AT(out, x, y) = (float4)(pixel.xyz, saturated(pixel.w) * cover);
    }
}
