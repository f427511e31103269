// Output row y counts red, green, blue and luma in the y-th band of `rows` rows, at every `stride`-th pixel each way.
// A band is one work-group, so the counts stay in local memory. Clear pixels do not count.
#if CPU
#define COUNT(bin) counts[bin]++
#else
#define COUNT(bin) atomic_inc(&counts[bin])
#endif

KERNEL histogram(OUTPUT(uint), INPUT(uchar4, view), int2 size, int rows, int stride) {
    __local uint counts[TILE_W * 4];
    for (int i = LOCAL_X; i < TILE_W * 4; i += GROUP_W) counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = TILE_Y * rows; y < least((TILE_Y + 1) * rows, size.y); y += stride)
        for (int x = LOCAL_X * stride; x < size.x; x += GROUP_W * stride) {
            const int4 v = convert_int4(AT(view, x, y));
            if (v.w == 0) continue;
            COUNT(4 * v.x);
            COUNT(4 * v.y + 1);
            COUNT(4 * v.z + 2);
            COUNT(4 * ((13933 * v.x + 46871 * v.y + 4732 * v.z + 32768) >> 16) + 3);
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 4 * work.x + LOCAL_X; i < 4 * work.z; i += GROUP_W) out[INDEX(out, 0, TILE_Y) * 4 + i] = counts[i];
}
