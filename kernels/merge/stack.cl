// Blends the bands of a focus stack, each from the slices that have the most detail there.
//
// A band's detail includes that of all finer ones. So beside a sharp edge the coarse bands come from the same slice as
// the fine ones, and not from one whose blur spreads there as a halo.

// A slice with half the detail of another gets 2^-SELECTIVITY of its weight.
#define SELECTIVITY 6.0f

// One band of a slice, with its energy as the fourth channel. That of the `finer` bands counts `carried` times.
KERNEL band(OUTPUT(float4), INPUT(float4, level), INPUT(float4, coarser), INPUT(float4, finer), float carried) {
    EACH_PIXEL_ALONE(x, y) {
        const float4 detail = AT(level, x, y) - between(coarser, coarser_box, x, y, COARSER);
        const float energy = fma(detail.x, detail.x, fma(detail.y, detail.y, detail.z * detail.z));
        AT(out, x, y) = (float4)(detail.xyz, lower(fma(AT(finer, x, y).w, carried, energy), MAX_LINEAR));
    }
}

// The weights span too wide a range for floats, so the mean's fourth channel is the logarithm of their sum.
KERNEL add_slice(OUTPUT(float4), INPUT(float4, mean), INPUT(float4, band), INPUT(float4, level),
                 INPUT(float4, energy), float4 map, int is_first) {
    EACH_PIXEL_ALONE(x, y) {
        const float detail = between(energy, energy_box, x, y, map).w;
        const float own = AT(level, x, y).w > 0.0f ? SELECTIVITY * log_2(detail + 1e-14f) : -1000.0f;
        const float4 old = AT(mean, x, y);
        const float others = is_first ? -2000.0f : old.w, top = higher(own, others);
        const float weaker = exp_2(higher(lower(own, others) - top, -60.0f));
        const float share = (own > others ? 1.0f : weaker) / (1.0f + weaker);
        AT(out, x, y) = (float4)(mix(old.xyz, AT(band, x, y).xyz, share), top + log_2(1.0f + weaker));
    }
}

// Bands from different slices can add up to less light than any slice has, which shows as a dark rim. This is the floor.
KERNEL darkest(OUTPUT(float4), INPUT(float4, so_far), INPUT(float4, slice)) {
    EACH_PIXEL_ALONE(x, y) {
        const float4 a = AT(so_far, x, y), b = AT(slice, x, y);
        AT(out, x, y) = a < b ? a : b;
    }
}
