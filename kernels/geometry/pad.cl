// Copies the image to `offset` on a canvas of another size. Any border repeats, mirrors or wraps it, or is one colour.
#define MIRROR 1
#define WRAP 2

// C's % is negative for a negative i.
INLINE int modulo(int i, int n) {
    const int rest = i % n;
    return rest < 0 ? rest + n : rest;
}

INLINE int continued(int i, int length, int edge) {
    if (i >= 0 && i < length) return i;
    if (edge == WRAP) return modulo(i, length);
    if (edge != MIRROR) return i < 0 ? 0 : length - 1;
    const int t = modulo(i, 2 * length);
    return least(t, 2 * length - 1 - t);
}

KERNEL pad(OUTPUT(float4), INPUT(float4, image), int2 size, int2 offset, int edge, int filled, float4 color) {
    EACH_PIXEL(x, y) {
        const int i = x - offset.x, j = y - offset.y;
        const int column = continued(i, size.x, edge), row = continued(j, size.y, edge);
        AT(out, x, y) = filled && (column != i || row != j) ? color : AT(image, column, row);
    }
}
