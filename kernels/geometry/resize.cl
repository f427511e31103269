// Resamples along one axis. The host works out each output pixel's weights in f64, from its place in the whole image,
// so there are no blocks to show. A row of `taps` is the first input pixel, the count, and `most` weights.
// The first of the two passes weights colour by alpha, and the second divides it out.
KERNEL resize(OUTPUT(float4), INPUT(float4, image), TABLE taps, int most_taps, int weigh, int divide, int opaque) {
    EACH_PIXEL(x, y) {
        __global const float *row = taps + (ALONG_ROWS ? x : y) * (most_taps + 2);
        const int first = (int)row[0], count = (int)row[1];
        float4 sum = 0.0f;
        for (int t = 0; t < count; t++) {
            const float4 v = ALONG_ROWS ? AT(image, first + t, y) : AT(image, x, first + t);
            sum = fma((float4)row[2 + t], weigh ? premultiplied(v) : v, sum);
        }
        if (divide) sum = straightened(sum);
        // Negative weights can leave much colour over little alpha.
        AT(out, x, y) = (float4)(bounded(sum.x, MAX_LINEAR), bounded(sum.y, MAX_LINEAR), bounded(sum.z, MAX_LINEAR),
                                 opaque ? 1.0f : sum.w);
    }
}
