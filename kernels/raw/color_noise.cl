// Removes the noise of colour, and leaves brightness as it is. It works on roots, in which a sensor's noise is about
// equally strong at every level.
//
// The image is halved three times. From the coarsest up, each size averages a pixel's colour with those of its eight
// neighbours that differ by no more than noise would. The full size only picks among the four nearest halved pixels
// (joint bilateral upsampling, Kopf and others, 2007), so nearly all the work is done on a quarter of the pixels.
//
// A halved pixel holds brightness, red less that, and blue less that. Four neighbours are weighed at a time, one in
// each lane, which fills a CPU's vectors.

INLINE float4 opponent(float4 light) {
    const float4 raised = light + PEDESTAL, root = sqrt(raised > 0.0f ? raised : (float4)0.0f);
    const float brightness = 0.25f * (root.x + root.z) + 0.5f * root.y;
    return (float4)(brightness, root.x - brightness, root.z - brightness, 0.0f);
}

// What a difference of brightness counts for, beside one of colour.
#define BRIGHTNESS_SHARE 0.4f

// The weighted sum of how four pixels differ from `own`, with the sum of the weights in its last lane. `tolerance` is
// one over the square of the difference that halves a weight.
INLINE float4 pull(float4 own, float4 a, float4 b, float4 c, float4 d, float4 nearness, float tolerance) {
    const float4 brightness = (float4)(a.x, b.x, c.x, d.x) - own.x;
    const float4 red = (float4)(a.y, b.y, c.y, d.y) - own.y, blue = (float4)(a.z, b.z, c.z, d.z) - own.z;
    const float4 apart = (red * red + blue * blue + BRIGHTNESS_SHARE * brightness * brightness) * tolerance;
    const float4 weights = nearness / (1.0f + apart * apart);
    const float4 reds = weights * red, blues = weights * blue;
    const float4 pairs = (float4)(reds.even, blues.even) + (float4)(reds.odd, blues.odd);
    const float2 sums = pairs.even + pairs.odd, weight_pairs = weights.even + weights.odd;
    return (float4)(0.0f, sums, weight_pairs.x + weight_pairs.y);
}

INLINE float4 mean_pull(float4 sums, float own_weight) { return (float4)(sums.xyz / (sums.w + own_weight), 0.0f); }

#if PASS == 0

// The first halving averages light and not roots, so that the noisier channels do not lose brightness.
KERNEL color_noise_halve(OUTPUT(float4), INPUT(float4, image), int is_first) {
    EACH_PIXEL_IN_TURN(x, y) {
        const int right = CLAMP_X(image, 2 * x + 1), below = CLAMP_Y(image, 2 * y + 1);
        const int left = CLAMP_X(image, 2 * x), above = CLAMP_Y(image, 2 * y);
        const float4 top = AT(image, left, above) + AT(image, right, above);
        const float4 mean = 0.25f * (top + (AT(image, left, below) + AT(image, right, below)));
        AT(out, x, y) = is_first ? opponent(mean) : mean;
    }
}

#elif PASS == 1

// The change of colour at this size, plus `coarser_share` of the one at the next, plus `own_share` of the pixel.
KERNEL color_noise_smooth(OUTPUT(float4), INPUT(float4, image), INPUT(float4, coarser), float tolerance,
                          float coarser_share, float own_share) {
    EACH_PIXEL_IN_TURN(x, y) {
        const int left = CLAMP_X(image, x - 1), right = CLAMP_X(image, x + 1);
        const int above = CLAMP_Y(image, y - 1), below = CLAMP_Y(image, y + 1);
        const float4 own = AT(image, x, y);
        const float4 sides = pull(own, AT(image, left, y), AT(image, right, y), AT(image, x, above),
                                  AT(image, x, below), 1.0f, tolerance);
        const float4 corners = pull(own, AT(image, left, above), AT(image, right, above), AT(image, left, below),
                                    AT(image, right, below), 1.0f, tolerance);
        const float4 change = mean_pull(sides + corners, 1.0f);
        AT(out, x, y) = own_share * own + (change + coarser_share * bilinear(coarser, coarser_box, x, y, 0.5f));
    }
}

#else

// So a pixel keeps its colour only where it is unlike all four.
#define OWN_WEIGHT 0.03f

KERNEL color_noise_apply(OUTPUT(float4), INPUT(float4, image), INPUT(float4, clean), float tolerance) {
    EACH_PIXEL_IN_TURN(x, y) {
        const int i = x >> 1, j = y >> 1;
        const int next_i = CLAMP_X(clean, i + 2 * (x & 1) - 1), next_j = CLAMP_Y(clean, j + 2 * (y & 1) - 1);
        const float4 own = opponent(AT(image, x, y));
        const float4 sums = pull(own, AT(clean, i, j), AT(clean, next_i, j), AT(clean, i, next_j),
                                 AT(clean, next_i, next_j), (float4)(9.0f, 3.0f, 3.0f, 1.0f) / 16.0f, tolerance);
        const float4 v = own + mean_pull(sums, OWN_WEIGHT);
        const float4 root = v.x + (float4)(v.y, -0.5f * (v.y + v.z), v.z, 0.0f);
        const float4 light = (root > 0.0f ? root : (float4)0.0f) * root - PEDESTAL;
        AT(out, x, y) = (float4)(light.xyz, 1.0f);
    }
}

#endif
