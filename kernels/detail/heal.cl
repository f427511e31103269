// Covers each spot with another part of the image. A row of `spots` is x, y, radius, the offset to its source, and 1 to
// heal. Healing adds the smooth surface that meets the difference between the two rims, which on a disc is the mean of
// the rim weighted by 1 / distance² (Poisson's formula). So the source gives the texture, and the rim the light.
// A work item owns a small block: it copies that, and then visits only the pixels of it that each spot covers.
#define RIM_SAMPLES 48
#define BLOCK_W (TILE_W / GROUP_W)
#define BLOCK_H (TILE_H / GROUP_H)

KERNEL heal(OUTPUT(float4), INPUT(float4, image), INPUT(float4, source), TABLE spots, int count, TABLE rim,
            float feather) {
    const int x0 = TILE_X + LOCAL_X * BLOCK_W, x1 = least(x0 + BLOCK_W, work.z);
    const int y0 = TILE_Y + LOCAL_Y * BLOCK_H, y1 = least(y0 + BLOCK_H, work.w);
    for (int y = y0; y < y1; y++)
        for (int x = x0; x < x1; x++) AT(out, x, y) = AT(image, x, y);

    for (__global const float *spot = spots; spot < spots + 6 * count; spot += 6) {
        const float cx = spot[0], cy = spot[1], radius = spot[2];
        if (cx + radius < x0 || cx - radius > x1 || cy + radius < y0 || cy - radius > y1) continue;
        const int dx = (int)spot[3], dy = (int)spot[4];
        for (int y = most(y0, (int)(cy - radius)); y < least(y1, (int)(cy + radius) + 1); y++)
            for (int x = most(x0, (int)(cx - radius)); x < least(x1, (int)(cx + radius) + 1); x++) {
                const float u = (x + 0.5f - cx) / radius, v = (y + 0.5f - cy) / radius;
                const float cover = eased((1.0f - sqrt(u * u + v * v)) / higher(feather, 1.0f / radius));
                if (cover == 0.0f) continue;
                float4 surface = 0.0f;
                float total = 0.0f;
                for (int k = 0; k < (spot[5] != 0.0f ? RIM_SAMPLES : 0); k++) {
                    const float ru = rim[2 * k], rv = rim[2 * k + 1];
                    const int i = (int)floor(fma(ru, radius, cx)), j = (int)floor(fma(rv, radius, cy));
                    // Past the image's edge there is no rim, and the nearest pixel may be the blemish itself.
                    if (i != CLAMP_X(image, i) || j != CLAMP_Y(image, j)) continue;
                    const float4 here = AT(image, i, j), there = CLAMPED(source, i + dx, j + dy);
                    // The added term spreads a noisy sample over its neighbours, which would otherwise leave a ray.
                    const float weight =
                        saturated(here.w) * saturated(there.w) / ((u - ru) * (u - ru) + (v - rv) * (v - rv) + 0.01f);
                    surface += weight * (here - there);
                    total += weight;
                }
                const float4 patch = CLAMPED(source, x + dx, y + dy), under = AT(out, x, y);
                const float4 healed = (float4)(patch.xyz + surface.xyz / higher(total, 1e-9f), patch.w);
                AT(out, x, y) = blend(under, lifted(healed, 0.0f), (float4)cover);
            }
    }
}
