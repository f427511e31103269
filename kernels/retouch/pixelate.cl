// Gives each pixel the mean of the block that holds its centre. `scale` is the number of blocks for each pixel.
KERNEL pixelate(OUTPUT(float), INPUT(float, means), float4 scale) {
    EACH_PIXEL(x, y) {
        const int i = CLAMP_X(means, (int)((x + 0.5f) * scale.x)), j = CLAMP_Y(means, (int)((y + 0.5f) * scale.y));
        STORE(x, y, LOAD4(float, means, i, j, 1.0f));
    }
}
