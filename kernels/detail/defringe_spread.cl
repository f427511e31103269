// The largest of each channel along a line. Two of these make a dilation, and on negated values an erosion.
KERNEL spread(OUTPUT(float4), INPUT(float4, image), int2 along, int radius, float sign) {
    const float4 signs = (float4)(sign, sign, 1.0f, 1.0f);
    EACH_PIXEL(x, y) {
        float4 largest = -FLT_MAX;
        for (int i = -radius; i <= radius; i++) {
            const float4 tap = signs * CLAMPED(image, x + i * along.x, y + i * along.y);
            largest = tap > largest ? tap : largest;
        }
        AT(out, x, y) = largest;
    }
}
