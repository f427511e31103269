// Demosaics any pattern in three passes. Each pixel gets four guesses, one for an edge in each direction; each guess
// is scored by how rough it is along its own direction; and the smoothest win.
//
// A float4 here holds one number for each direction: across, down, down to the right, and up to the right. So a CPU
// fills its vectors without running pixels side by side, which the pattern's changing weights would prevent.

typedef struct {
    float4 red, green, blue;
} Guesses;

#if PASS == 0

// A work item takes ROWS_AT_ONCE pixels at once, each a PERIOD below the last. They share their weights, and loading
// those is most of a GPU's work.
#if CPU
#define EACH_FIRST_PIXEL EACH_PIXEL_IN_TURN
#else
#define EACH_FIRST_PIXEL(px, py) \
    for (int px = TILE_X + LOCAL_X, py = TILE_Y + LOCAL_Y; px < work.z && py < least(TILE_Y + PERIOD, work.w); py += GROUP_H)
#endif

// `taps` has, for each site and each sample of the disc, its weights in red - green and in blue - green.
KERNEL demosaic_guess(OUTPUT(Guesses), INPUT(float, roots), TABLE pattern, TABLE taps) {
    EACH_FIRST_PIXEL(x, y) {
        const int column = x + INSET;
        __global const float8 *weights = (__global const float8 *)taps + site_of(column, y + INSET) * TAPS;
        int rows[ROWS_AT_ONCE];
        // Two sums, so that each addition need not wait for the one before.
        float8 even[ROWS_AT_ONCE], odd[ROWS_AT_ONCE];
        UNROLL for (int k = 0; k < ROWS_AT_ONCE; k++) {
            rows[k] = least(y + k * PERIOD, work.w - 1) + INSET;
            even[k] = odd[k] = 0.0f;
        }
        UNROLL for (int j = -RADIUS; j <= RADIUS; j++) {
            __global const float *lines[ROWS_AT_ONCE];
            UNROLL for (int k = 0; k < ROWS_AT_ONCE; k++) lines[k] = &AT(roots, column, rows[k] + j);
            UNROLL for (int i = -RADIUS; i <= RADIUS; i++) {
                if (i * i + j * j > RADIUS_SQUARED) continue;
                const float8 weight = *weights++;
                UNROLL for (int k = 0; k < ROWS_AT_ONCE; k++) {
                    if ((i + j) & 1) odd[k] = fma(weight, (float8)lines[k][i], odd[k]);
                    else even[k] = fma(weight, (float8)lines[k][i], even[k]);
                }
            }
        }
        const int color = color_at(pattern, column, y + INSET);
        UNROLL for (int k = 0; k < ROWS_AT_ONCE; k++) {
            if (y + k * PERIOD >= work.w) continue;
            const float8 differences = even[k] + odd[k];
            const float4 own = color == RED ? differences.lo : color == BLUE ? differences.hi : (float4)0.0f;
            const float4 green = AT(roots, column, rows[k]) - own;
            __global Guesses *guesses = &AT(out, x, y + k * PERIOD);
            guesses->red = green + differences.lo;
            guesses->green = green;
            guesses->blue = green + differences.hi;
        }
    }
}

#elif PASS == 1

// What a bend in the sum of the channels counts for, beside a change of colour.
#define BEND 1.1f
// A diagonal's neighbours are further away, so it looks rougher than it is.
#define DIAGONAL 0.8f

// Each direction's own guess, one step along that direction.
#define STEP(channel, s)                                                                     \
    (float4)(AT(guesses, column + s, row).channel.x, AT(guesses, column, row + s).channel.y, \
             AT(guesses, column + s, row + s).channel.z, AT(guesses, column + s, row - s).channel.w)

KERNEL demosaic_score(OUTPUT(float4), INPUT(Guesses, guesses)) {
    EACH_PIXEL_IN_TURN(x, y) {
        const int column = x + INSET, row = y + INSET;
        __global const Guesses *here = &AT(guesses, column, row);
        const float4 r0 = STEP(red, -1), g0 = STEP(green, -1), b0 = STEP(blue, -1);
        const float4 r1 = STEP(red, 1), g1 = STEP(green, 1), b1 = STEP(blue, 1);
        const float4 r = r1 - r0, g = g1 - g0, b = b1 - b0;
        const float4 bend = (r0 + g0 + b0) + (r1 + g1 + b1) - 2.0f * (here->red + here->green + here->blue);
        const float4 roughness = fabs(r - g) + fabs(b - g) + fabs(r - b) + BEND * fabs(bend);
        AT(out, x, y) = roughness * (float4)(1.0f, 1.0f, DIAGONAL, DIAGONAL);
    }
}

#else

// Below this, every direction is as smooth as any other.
#define SMOOTH 1e-4f

// The sum of each one's lanes.
INLINE float4 totals(float4 a, float4 b, float4 c, float4 d) {
    const float4 ab = (float4)(a.even, b.even) + (float4)(a.odd, b.odd);
    const float4 cd = (float4)(c.even, d.even) + (float4)(c.odd, d.odd);
    return (float4)(ab.even, cd.even) + (float4)(ab.odd, cd.odd);
}

#define SCORE(i, j) AT(scores, x + INSET + (i), y + INSET + (j))
#define ROW_OF_SCORES(j) (SCORE(-1, j) + SCORE(0, j) + SCORE(1, j))

KERNEL demosaic_mix(OUTPUT(float4), INPUT(float4, scores), INPUT(Guesses, guesses)) {
    EACH_PIXEL_IN_TURN(x, y) {
        const float4 roughness = (ROW_OF_SCORES(-1) + ROW_OF_SCORES(0)) + (ROW_OF_SCORES(1) + SMOOTH);
        // Weights fall with the fourth power. Taken relative to the best, they cannot overflow.
        const float4 ratio = lower(lower(roughness.x, roughness.y), lower(roughness.z, roughness.w)) / roughness;
        const float4 weights = (ratio * ratio) * (ratio * ratio);
        __global const Guesses *here = &AT(guesses, x + 2 * INSET, y + 2 * INSET);
        const float4 sums = totals(weights * here->red, weights * here->green, weights * here->blue, weights);
        const float4 roots = sums / sums.w, light = (roots > 0.0f ? roots : (float4)0.0f) * roots - PEDESTAL;
        AT(out, x, y) = (float4)(light.xyz, 1.0f);
    }
}

#endif
