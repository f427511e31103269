// Quarter turns and flips only copy: output pixel (x, y) reads `steps` (a 2 × 2 matrix) times it, plus `corner`.
// The tiles are square, so that reading down a column still uses whole cache lines.
KERNEL orient(OUTPUT(float4), INPUT(float4, image), int4 steps, int2 corner) {
    EACH_PIXEL(x, y) {
        AT(out, x, y) = AT(image, corner.x + steps.x * x + steps.y * y, corner.y + steps.z * x + steps.w * y);
    }
}
