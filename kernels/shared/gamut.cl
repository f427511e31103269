// Keeps a changed colour inside the gamut at its own Oklab hue, which clipping each channel would turn.
//
// The gamut has two limits. Purity, which is chroma over lightness, has a limit for each hue, where the lowest channel
// reaches 0. And the highest channel ends at 1. A change nears each limit softly, so gradients stay gradients. A colour
// that was already past a limit, in a wide-gamut or HDR photo, stays as far past it and goes no further.

// A level that stays under this share of its limit is not held back at all.
#define GAMUT_KNEE 0.5f

// The factor, at most 1, for a level that was `before` and would become `wanted`. The limit is 1, or `before` if that
// is more. A level that does not rise is left alone, and of two levels the higher stays the higher.
INLINE float headroom_scale(float before, float wanted) {
    const float over = wanted - GAMUT_KNEE, had = higher(before - GAMUT_KNEE, 0.0f);
    if (over <= had) return 1.0f;
    const float per_room = quick_quotient(1.0f, higher(had, 1.0f - GAMUT_KNEE));
    const float to = lower(over * per_room, 1e9f), from = had * per_room;
    const float squeeze = quick_sqrt(fma(to - from, to + from, 1.0f));
    return quick_quotient(quick_quotient(over, squeeze) + GAMUT_KNEE, wanted);
}

// `limits` has the reciprocal of the limit of purity at this many hues, and the first again. They are evenly spaced
// along the diamond |a| + |b| = 1, which takes no arctangent.
#define GAMUT_HUES 256

INLINE float inverse_purity_limit(float4 lab, TABLE limits) {
    const float across = bounded(quick_quotient(lab.y, higher(fabs(lab.y) + fabs(lab.z), 1e-20f)), 1.0f);
    const float position = (lab.z < 0.0f ? 3.0f + across : 1.0f - across) * (GAMUT_HUES / 4);
    const int below = least((int)position, GAMUT_HUES - 1);
    return fma(position - below, limits[below + 1] - limits[below], limits[below]);
}

INLINE float exact_purity(float4 lab) { return quick_quotient(chroma_of(lab), higher(fabs(lab.x), 1e-6f)); }

// How much worse it looks to lose chroma than as much lightness, squared. It is near CIEDE2000's for vivid colours.
#define CHROMA_WEIGHT 2.5f

// The linear colour for `lab`, with its highest channel held under the limit. That channel was `before`. The colour
// moves towards the nearest one that fits: a blue pales, and a yellow mostly darkens.
INLINE float4 under_white(float4 lab, float before, bool limited) {
    const float4 color = from_oklab(lab.x, lab.y, lab.z, lab.w);
    float red = color.x, green = color.y, blue = color.z;
    const float top = higher(highest(color), 1e-9f), scale = limited ? headroom_scale(before, top) : 1.0f;
    if (scale < 1.0f) {
        // The cube root of `top` is nearly linear in lightness and chroma. As shares of it: what chroma adds, what as
        // much lightness would add, and what is too much.
        const float per_root = power(top, -1.0f / 3.0f), by_chroma = saturated(fma(-lab.x, per_root, 1.0f));
        const float by_lightness = chroma_of(lab) * per_root;
        const float excess = quick_quotient(by_chroma * (1.0f - scale), 2.0f + scale);
        const float whole = fma(by_chroma, by_chroma, fma(CHROMA_WEIGHT * by_lightness, by_lightness, excess));
        const float kept = 1.0f - quick_quotient(excess, higher(whole, 1e-20f));
        const float4 paler = from_oklab(lab.x, lab.y * kept, lab.z * kept, lab.w);
        // Scaling linear light changes no hue.
        const float rest = lower(quick_quotient(scale * top, higher(highest(paler), 1e-9f)), 1.0f);
        red = paler.x * rest;
        green = paler.y * rest;
        blue = paler.z * rest;
    }
    return (float4)(red, green, blue, lab.w);
}

// The linear colour for `wanted`, which a step made of `before`. `lab` is `before` in Oklab. Without `limited`, it is
// `wanted` as it is. A vivid colour that is turned to a hue with less room gains lightness, `lift` times the share of
// room that it loses.
INLINE float4 into_gamut(float4 before, float4 lab, float4 wanted, float lift, TABLE limits, int limited) {
    const float old_inverse = inverse_purity_limit(lab, limits), inverse = inverse_purity_limit(wanted, limits);
    const float had = exact_purity(lab) * old_inverse;
    // Blue has far more room than its neighbours. A colour that is turned to a tighter hue loses its excess.
    const float ratio = lower(quick_quotient(old_inverse, inverse), 1.0f), carried = (ratio * ratio) * (ratio * ratio);
    const float scale = headroom_scale(lower(had, fma(had - 1.0f, carried, 1.0f)), exact_purity(wanted) * inverse);
    const float gain = limited ? fma(lift * (1.0f - ratio), eased(fma(had, 2.0f, -1.0f)), 1.0f) : 1.0f;
    const float kept = limited ? scale * gain : 1.0f;
    return under_white((float4)(wanted.x * gain, wanted.y * kept, wanted.z * kept, before.w), highest(before), limited);
}

// The same for a step that only multiplies chroma by `gain`.
INLINE float4 chroma_into_gamut(float4 before, float4 lab, float gain, TABLE limits, int limited) {
    const float had = exact_purity(lab) * inverse_purity_limit(lab, limits);
    const float kept = limited ? gain * headroom_scale(had, had * gain) : gain;
    return under_white((float4)(lab.x, lab.y * kept, lab.z * kept, before.w), highest(before), limited);
}
