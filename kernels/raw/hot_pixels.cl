// Mends a sample that is stuck bright or dark. It stands far outside the range of its nearest samples of the same
// colour, while those of other colours beside it show nothing. A star or a glint always spills into them.

// How far outside the range, as ratios of roots.
#define HOT 1.3f
#define DEAD 1.6f
// A sample is real if those beside it together stand out by this share of what it does.
#define SPILL 0.35f

// `kin` has, for each site, the offsets of the KIN nearest samples of its colour.
INLINE int2 kin_at(TABLE kin, int x, int y, int k) {
    const int entry = 2 * (site_of(x, y) * KIN + k);
    return (int2)(x + (int)kin[entry], y + (int)kin[entry + 1]);
}

INLINE bool is_inside(int2 at, int2 size) { return (uint)at.x < (uint)size.x && (uint)at.y < (uint)size.y; }

// By how much a sample is above the mean of its kin.
INLINE float excess_at(SENSOR, TABLE kin, int x, int y) {
    const int color = color_at(pattern, x, y);
    const float light = light_at(THE_SENSOR, x, y, color);
    float sum = 0.0f, count = 0.0f;
    for (int k = 0; k < KIN; k++) {
        const int2 at = kin_at(kin, x, y, k);
        if (!is_inside(at, size)) continue;
        sum += light - light_at(THE_SENSOR, at.x, at.y, color);
        count += 1.0f;
    }
    return sum / higher(count, 1.0f);
}

// `margin` is what noise may add to a root. Nearly every sample is cleared by the first of its kin.
INLINE float mended(SENSOR, TABLE kin, float margin, int x, int y, int color, float light) {
    const float root = to_root(light);
    const float darker = from_root((root - margin) * (1.0f / HOT)), brighter = from_root(fma(root, DEAD, margin));
    bool may_be_hot = true, may_be_dead = true;
    for (int k = 0; k < KIN; k++) {
        const int2 at = kin_at(kin, x, y, k);
        if (!is_inside(at, size)) continue;
        const float other = light_at(THE_SENSOR, at.x, at.y, color);
        may_be_hot &= other < darker;
        may_be_dead &= other > brighter;
        if (!may_be_hot && !may_be_dead) return light;
    }
    const float excess = excess_at(THE_SENSOR, kin, x, y), side = may_be_hot ? 1.0f : -1.0f;
    float spill = 0.0f;
    EACH_AROUND(j, y, size.y) EACH_AROUND(i, x, size.x) {
        if (color_at(pattern, i, j) != color) spill += higher(side * excess_at(THE_SENSOR, kin, i, j), 0.0f);
    }
    return spill > SPILL * side * excess ? light : light - excess;
}
