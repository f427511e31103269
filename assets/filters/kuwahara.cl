// name: kuwahara
// title: Oil paint
// help: Each pixel takes the mean of the calmest of the four squares that it is a corner of.
// encoding: encoded
// reach: radius
// param: radius min=1 max=12 default=4 step=1 unit=px help=The size of the brush marks.

float4 filter(Image image, int x, int y, Params p) {
    const int radius = (int)p.radius;
    const float count = (radius + 1) * (radius + 1);
    float4 best = pixel_at(image, x, y);
    float calmest = INFINITY;
    for (int square = 0; square < 4; square++) {
        float4 sum = 0.0f, squares = 0.0f;
        for (int j = 0; j <= radius; j++)
            for (int i = 0; i <= radius; i++) {
                const float4 v = pixel_at(image, square & 1 ? x + i : x - i, square & 2 ? y + j : y - j);
                sum += v;
                squares += v * v;
            }
        const float4 mean = sum / count, variance = squares / count - mean * mean;
        const float unrest = variance.x + variance.y + variance.z;
        if (unrest < calmest) {
            calmest = unrest;
            best = mean;
        }
    }
    return best;
}
