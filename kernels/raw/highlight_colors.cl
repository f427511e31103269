// Finds the colour that clipped areas most likely had, on a coarse grid. It is read on their rims, and spread inwards
// by inverse distance (Shepard, 1968).
//
// Where light fades smoothly into clipping, the rim is the same thing as the highlight, and its colour holds nearby.
// Across a hard edge it may be anything, such as print on white paper. Those rims count only as far as they agree with
// each other over a wide area, and otherwise they stand for neutral.
//
// A colour is a float2 of ratios in stops: blue over red, and green over the mean of those two. Green usually clips
// first, so each has a rim of its own. A cell holds these sums, which are added up as one float16.
#define SMOOTH_WEIGHT(cell) (cell).s01
#define SMOOTH_COLOR(cell) (cell).s23
#define HARD_WEIGHT(cell) (cell).s45
#define HARD_COLOR(cell) (cell).s67
#define HARD_SQUARES(cell) (cell).s89
#define CLIPPED_SPOTS(cell) (cell).sa

#if PASS == 0

// Along each side of a cell. The outermost spots are shared with the next cell, so no rim falls between two cells.
#define SPOTS 5
// A spot's vote for its colour falls steeply with its distance from clipping. It also votes this much for neutral,
// which is its whole vote at 38% of clipping. So a window takes no colour from its dark frame.
#define NEUTRAL_VOTE 0.003f
// Keeps the ratios of a vivid colour's weak channels off the noise.
#define FLOOR 0.02f
// A cell whose brightness spans this many stops is half smooth and half hard.
#define SMOOTH_SPAN 0.45f

INLINE void read_spot(Spot *spot, SENSOR, int x, int y) {
#if MOSAIC
    read_spot_around(spot, THE_SENSOR, x, y);
#else
    spot->mean = spot->brightest = pixel_at(THE_SENSOR, x, y);
#endif
}

KERNEL highlight_rims(OUTPUT(float16), INPUT(STORED, stored), SENSOR_PARAMS, int cell) {
    EACH_PIXEL_IN_TURN(x, y) {
        float2 voters = 0.0f, votes = 1e-9f, colors = 0.0f, squares = 0.0f;
        float darkest = MAX_LIGHT, lightest = 0.0f;
        for (int k = 0; k < SPOTS * SPOTS; k++) {
            Spot spot;
            read_spot(&spot, THE_SENSOR, least(x * cell + k % SPOTS * cell / (SPOTS - 1), size.x - 1),
                      least(y * cell + k / SPOTS * cell / (SPOTS - 1), size.y - 1));
            const float4 light = spot.mean > FLOOR ? spot.mean : (float4)FLOOR, full = spot.brightest / ceiling;
            darkest = lower(darkest, light.x + light.y + light.z);
            lightest = higher(lightest, light.x + light.y + light.z);

            const float2 can_vote = (float2)(higher(full.x, full.z) <= TRUSTED, highest(full) <= TRUSTED);
            const float2 color = (float2)(log_2(light.z / light.x), log_2(2.0f * light.y / (light.x + light.z)));
            const float nearness = saturated(highest(full)), cube = nearness * nearness * nearness;
            voters += can_vote;
            votes += can_vote * fma(cube, cube, NEUTRAL_VOTE);
            colors += can_vote * (cube * cube) * color;
            squares += can_vote * (cube * cube) * color * color;
        }
        const float2 clipped = SPOTS * SPOTS - voters;
        const float2 is_rim = voters * clipped > 0.0f ? (float2)1.0f : (float2)0.0f;
        const float span = log_2(lightest / darkest) * (1.0f / SMOOTH_SPAN);
        const float2 smooth = is_rim / fma(span * span, span * span, 1.0f), hard = is_rim - smooth;
        AT(out, x, y) = (float16)(smooth, smooth * colors / votes, hard, hard * colors / votes, hard * squares / votes,
                                  clipped.y, 0.0f, (float4)0.0f);
    }
}

#elif PASS == 1

// The sums of POOL x POOL cells, which stand for them from afar.
KERNEL highlight_pools(OUTPUT(float16), INPUT(float16, rims)) {
    EACH_PIXEL_IN_TURN(x, y) {
        float16 sums = 0.0f;
        for (int j = y * POOL; j < least((y + 1) * POOL, rims_box.w); j++)
            for (int i = x * POOL; i < least((x + 1) * POOL, rims_box.z); i++) sums += AT(rims, i, j);
        AT(out, x, y) = sums;
    }
}

#else

// In cells: how far they count one by one, how near they must be to count alike, and the same for hard rims' agreement.
#define NEAR 7
#define SOFTNESS 3.0f
#define WIDE 24.0f
// How much their variance counts against what hard rims agree on.
#define STRICTNESS 6.0f
// In stops. No rim is trusted to be more vivid than this.
#define MOST_BLUE 3.0f
#define MOST_GREEN 1.5f
// Keeps a mean of no rims at 0.
#define NO_WEIGHT 1e-12f

#define EACH_WITHIN(k, i, reach, length) for (int k = most(i - reach, 0); k < least(i + reach + 1, length); k++)

INLINE float falloff(float squared_distance, float softness) {
    const float softened = fma(softness, softness, squared_distance);
    return 1.0f / (softened * softened);
}

INLINE float2 color_of_rims(INPUT(float16, rims), INPUT(float16, pools), int x, int y) {
    float16 near = 0.0f, wide = 0.0f;
    EACH_WITHIN(j, y, NEAR, rims_box.w) EACH_WITHIN(i, x, NEAR, rims_box.z) {
        const float squared = (i - x) * (i - x) + (j - y) * (j - y);
        near += saturated(1.0f - squared / ((NEAR + 1) * (NEAR + 1))) * falloff(squared, SOFTNESS) * AT(rims, i, j);
    }
    for (int j = 0; j < pools_box.w; j++)
        for (int i = 0; i < pools_box.z; i++) {
            const float across = (i + 0.5f) * POOL - (x + 0.5f), down = (j + 0.5f) * POOL - (y + 0.5f);
            const float16 pool = AT(pools, i, j);
            near += falloff(across * across + down * down, POOL) * pool;
            wide += falloff(across * across + down * down, WIDE) * pool;
        }
    const float2 mean = HARD_COLOR(wide) / (HARD_WEIGHT(wide) + NO_WEIGHT);
    const float2 variance = fabs(HARD_SQUARES(wide) / (HARD_WEIGHT(wide) + NO_WEIGHT) - mean * mean);
    const float2 agreed = mean * (mean * mean) / (mean * mean + STRICTNESS * variance + NO_WEIGHT);
    return (SMOOTH_COLOR(near) + HARD_WEIGHT(near) * agreed) / (SMOOTH_WEIGHT(near) + HARD_WEIGHT(near) + NO_WEIGHT);
}

// Returns linear colours whose red and blue have a mean of 1. Away from any clipping they are neutral.
KERNEL highlight_colors(OUTPUT(float4), INPUT(float16, rims), INPUT(float16, pools)) {
    EACH_PIXEL_IN_TURN(x, y) {
        float clipped = 0.0f;
        EACH_WITHIN(j, y, 1, rims_box.w) EACH_WITHIN(i, x, 1, rims_box.z) clipped += CLIPPED_SPOTS(AT(rims, i, j));
        float2 color = 0.0f;
        if (clipped > 0.0f) color = color_of_rims(rims, rims_box, pools, pools_box, x, y);
        const float red = 2.0f / (1.0f + exp_2(bounded(color.x, MOST_BLUE)));
        AT(out, x, y) = (float4)(red, exp_2(bounded(color.y, MOST_GREEN)), 2.0f - red, 1.0f);
    }
}

#endif
