// Any buffer as a picture, by its nearest pixel. One channel is grey, or blue where it is negative. Of more, the first
// three are red, green and blue. `map` is the scale, the corner, and what a stored number is worth.
#if SCALAR == 0
typedef uchar stored;
#elif SCALAR == 1
typedef ushort stored;
#elif SCALAR == 2
typedef uint stored;
#else
typedef float stored;
#endif

KERNEL inspect(OUTPUT(float4), INPUT(stored, image), int2 size, float4 map, float gain) {
    EACH_PIXEL(x, y) {
        const int i = (int)floor(fma(x + 0.5f, map.x, map.y)), j = (int)floor(fma(y + 0.5f, map.x, map.z));
        const float scale = i >= 0 && i < size.x && j >= 0 && j < size.y ? map.w * gain : 0.0f;
#define SHOWN(part) bounded(scale * PART(image, CLAMP_X(image, i), CLAMP_Y(image, j), PARTS, part), MAX_ENCODED)
        const float r = SHOWN(0), g = PARTS > 1 ? SHOWN(1) : higher(r, -0.4f * r);
        AT(out, x, y) = (float4)(r, g, PARTS > 2 ? SHOWN(2) : PARTS > 1 ? 0.0f : fabs(r), 1.0f);
    }
}
