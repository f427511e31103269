// Lays a panorama's photos along their seams, and evens out what still differs across those.
//
// That is multi-band blending (Burt and Adelson 1983), but of each photo's ratio to the plainly laid picture. The result
// is a smooth correction, so it is worked out at a small size, and the large picture needs no pyramid.

// Keeps the ratios of shadows from being those of their noise.
#define BLACK 0.003f

// `area` is where the piece lies, and `map` leads to its mask. The least weight fills what no mask quite reaches.
INLINE float share_of(INPUT(float4, piece), INPUT(float4, mask), int x, int y, int4 area, float4 map) {
    const bool is_within = x >= area.x && y >= area.y && x < area.z && y < area.w;
    if (!is_within || CLAMPED(piece, x - area.x, y - area.y).w <= 0.0f) return 0.0f;
    return between(mask, mask_box, x, y, map).x + 1e-6f;
}

KERNEL lay(OUTPUT(float4), INPUT(float4, mean), INPUT(float4, piece), INPUT(float4, mask), int4 area, float4 map,
           int is_first) {
    EACH_PIXEL_ALONE(x, y) {
        const float4 old = is_first ? (float4)0.0f : AT(mean, x, y);
        const float weight = share_of(piece, piece_box, mask, mask_box, x, y, area, map);
        AT(out, x, y) = joined(old, CLAMPED(piece, x - area.x, y - area.y), weight);
    }
}

INLINE float stops_between(float a, float b) {
    // More than a stop is a thing that has moved, and must not tint its surroundings.
    return bounded(log_2((higher(a, 0.0f) + BLACK) / (higher(b, 0.0f) + BLACK)), 1.0f);
}

// The stops from the laid picture to one that holds a single piece, weighted by whether it does so there.
KERNEL mismatch(OUTPUT(float4), INPUT(float4, laid), INPUT(float4, alone)) {
    EACH_PIXEL_ALONE(x, y) {
        const float4 all = AT(laid, x, y), one = AT(alone, x, y);
        const float4 stops =
            (float4)(stops_between(one.x, all.x), stops_between(one.y, all.y), stops_between(one.z, all.z), 1.0f);
        AT(out, x, y) = one.w > 0.0f ? stops : (float4)0.0f;
    }
}

// Dividing by the weight continues a level beyond its photo's edge.
INLINE float4 continued(float4 sum) { return sum / higher(sum.w, 1e-20f); }

// The fourth channel of `share` is the piece's mask at this level. The top level has no coarser one to take away.
KERNEL add_piece(OUTPUT(float4), INPUT(float4, mean), INPUT(float4, level), INPUT(float4, coarser),
                 INPUT(float4, share), int is_top, int is_first) {
    EACH_PIXEL_ALONE(x, y) {
        const float4 below = is_top ? (float4)0.0f : continued(between(coarser, coarser_box, x, y, COARSER));
        const float4 old = is_first ? (float4)0.0f : AT(mean, x, y);
        AT(out, x, y) = joined(old, continued(AT(level, x, y)) - below, AT(share, x, y).w);
    }
}

INLINE float moved_by(float light, float stops) { return fma(higher(light, 0.0f) + BLACK, exp_2(stops) - 1.0f, light); }

KERNEL correct(OUTPUT(float4), INPUT(float4, laid), INPUT(float4, correction), float4 map) {
    EACH_PIXEL_ALONE(x, y) {
        const float4 v = AT(laid, x, y), stops = between(correction, correction_box, x, y, map);
        const float4 corrected = (float4)(moved_by(v.x, stops.x), moved_by(v.y, stops.y), moved_by(v.z, stops.z), 1.0f);
        AT(out, x, y) = v.w > 0.0f ? corrected : (float4)0.0f;
    }
}
