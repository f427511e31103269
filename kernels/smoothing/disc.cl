// The mean of a disc of premultiplied pixels. `weights` is a quarter of the disc, `reach` + 1 rows of as many numbers
// and one more, which says how many of the row's weights are not zero.
KERNEL disc(OUTPUT(float4), INPUT(float4, image), TABLE weights, int reach) {
    EACH_PIXEL_ALONE(x, y) {
        float4 sum = 0.0f;
        // Four taps share each weight. On an axis they fall together, which the weights allow for.
        for (int j = 0; j <= reach; j++) {
            const int above = most(y - j, image_box.y), below = least(y + j, image_box.w - 1);
            const int row = j * (reach + 2), count = (int)weights[row + reach + 1];
            for (int i = 0; i < count; i++) {
                const int left = most(x - i, image_box.x), right = least(x + i, image_box.z - 1);
                const float4 taps =
                    (AT(image, left, above) + AT(image, right, above)) + (AT(image, left, below) + AT(image, right, below));
                sum = fma((float4)weights[row + i], taps, sum);
            }
        }
        AT(out, x, y) = straightened(sum);
    }
}
