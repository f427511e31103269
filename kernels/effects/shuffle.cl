// Each output channel copies one lane: 0 to 3 of this image and 4 to 7 of the second, as in shuffle2, or the constant
// 0 (lane 8) or 1 (lane 9). Selects do it, because with a mask known only at run time the built-in goes through memory.

INLINE float lane_of(float4 v, int lane) {
    const float low = lane & 1 ? v.y : v.x, high = lane & 1 ? v.w : v.z;
    return lane & 2 ? high : low;
}

INLINE float picked(float4 first, float4 second, int lane) {
    const float from_first = lane_of(first, lane), from_second = lane_of(second, lane);
    return lane & 8 ? (float)(lane & 1) : lane & 4 ? from_second : from_first;
}

INLINE float4 shuffle_two(float4 first, float4 second, int4 lanes) {
    return (float4)(picked(first, second, lanes.x), picked(first, second, lanes.y), picked(first, second, lanes.z),
                    picked(first, second, lanes.w));
}

INLINE float4 shuffle_one(float4 v, int4 lanes) { return shuffle_two(v, v, lanes); }

INLINE float color_of(float4 v, int lane) {
    const float low = lane == 1 ? v.y : v.x, blue = v.z;
    return lane == 2 ? blue : low;
}

INLINE float4 shuffle_colors(float4 v, int4 lanes) {
    return (float4)(color_of(v, lanes.x), color_of(v, lanes.y), color_of(v, lanes.z), v.w);
}
