// Runs a user's `filter`, which follows this file. The host has declared Params from its header. Every other name here
// is either documented or starts with darkslide_, so that none can clash with the user's.
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    int width, height;
    float scale;
    __global const float4 *darkslide_pixels;
    int4 darkslide_box;
} Image;

// Clamps to what the buffer holds: the image's edge, or in a tile the declared reach.
static inline __attribute__((always_inline)) float4 pixel_at(Image image, int x, int y) {
    const int4 box = image.darkslide_box;
    const int column = x < box.x ? box.x : x < box.z ? x : box.z - 1;
    const int row = y < box.y ? box.y : y < box.w ? y : box.w - 1;
    return image.darkslide_pixels[(long)((row - box.y) * (box.z - box.x)) + (column - box.x)];
}

static inline __attribute__((always_inline)) float4 filter(Image image, int x, int y, Params p);

// With `report`, the result is white where the filter's is not finite. Otherwise those values are mended, because
// later kernels rely on finite input.
__kernel __attribute__((reqd_work_group_size(GROUP_W, GROUP_H, 1))) void darkslide_user(
    __global float4 *out, int4 box, int4 work, __global const float4 *pixels, int4 pixels_box, int2 size, float scale,
    int keeps_alpha, int report DARKSLIDE_PARAMS) {
    const Image image = {size.x, size.y, scale, pixels, pixels_box};
    const Params p = DARKSLIDE_VALUES;
    const int left = work.x + (int)get_group_id(0) * TILE_W, top = work.y + (int)get_group_id(1) * TILE_H;
    for (int y = top + (int)get_local_id(1); y < top + TILE_H && y < work.w; y += GROUP_H)
        for (int x = left + (int)get_local_id(0); x < left + TILE_W && x < work.z; x += GROUP_W) {
            float4 v = filter(image, x, y, p);
            if (keeps_alpha) v.w = pixel_at(image, x, y).w;
            const float4 limit = 1e12f, none = 0.0f, number = v == v ? v : none;
            const float4 mended = number > limit ? limit : number < -limit ? -limit : number;
            const float flag = report && !all(isfinite(v)) ? 1.0f : 0.0f;
            out[(long)((y - box.y) * (box.z - box.x)) + (x - box.x)] =
                report ? (float4)(flag, flag, flag, 1.0f) : mended;
        }
}

#undef CPU
#undef NVIDIA
#undef GROUP_W
#undef GROUP_H
#undef TILE_W
#undef TILE_H
#undef CHANNELS
#undef SAMPLE
