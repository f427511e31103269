// Removes the noise of colour, and leaves brightness as it is. It works on roots, in which a sensor's noise is about
// equally strong at every level.
//
// The image is halved three times. From the coarsest up, each size averages a pixel's colour with those of its eight
// neighbours that differ by no more than noise would. The full size only picks among the four nearest halved pixels
// (joint bilateral upsampling, Kopf and others, 2007), so nearly all the work is done on a quarter of the pixels.
//
// A halved pixel holds brightness, red less that, and blue less that. A float4 only carries scalars here, so that a CPU
// can run pixels side by side.

INLINE float4 opponent(float4 light) {
    const float red = to_root(light.x), blue = to_root(light.z);
    const float brightness = fma(0.25f, red + blue, 0.5f * to_root(light.y));
    return (float4)(brightness, red - brightness, blue - brightness, 0.0f);
}

// What a difference of brightness counts for, beside one of colour.
#define BRIGHTNESS_SHARE 0.4f

// Weighted sums of how neighbours differ from a pixel.
typedef struct {
    float red, blue, weight;
} Pull;

// `tolerance` is one over the square of the difference that halves a weight.
INLINE void add_pull(Pull *pull, float4 own, float4 other, float nearness, float tolerance) {
    const float brightness = other.x - own.x, red = other.y - own.y, blue = other.z - own.z;
    const float apart = fma(red, red, fma(blue, blue, BRIGHTNESS_SHARE * brightness * brightness)) * tolerance;
    const float weight = nearness / fma(apart, apart, 1.0f);
    pull->red = fma(weight, red, pull->red);
    pull->blue = fma(weight, blue, pull->blue);
    pull->weight += weight;
}

#define PIXEL(name, x, y) LOAD4(float, name, x, y, 1.0f)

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
KERNEL color_noise_smooth(OUTPUT(float), INPUT(float, image), INPUT(float, coarser), float tolerance,
                          float coarser_share, float own_share) {
    EACH_PIXEL(x, y) {
        const float4 own = PIXEL(image, x, y);
        Pull pull = {0.0f, 0.0f, 1.0f};
        UNROLL for (int k = 0; k < 9; k++) {
            const int column = CLAMP_X(image, x + k % 3 - 1), row = CLAMP_Y(image, y + k / 3 - 1);
            if (k != 4) add_pull(&pull, own, PIXEL(image, column, row), 1.0f, tolerance);
        }
        const float4 coarse = bilinear(coarser, coarser_box, x, y, 0.5f);
        const float red = fma(coarser_share, coarse.y, pull.red / pull.weight);
        const float blue = fma(coarser_share, coarse.z, pull.blue / pull.weight);
        STORE(x, y, (float4)(own_share * own.x, fma(own_share, own.y, red), fma(own_share, own.z, blue), 0.0f));
    }
}

#else

// So a pixel keeps its colour only where it is unlike all four.
#define OWN_WEIGHT 0.03f

KERNEL color_noise_apply(OUTPUT(float), INPUT(float, image), INPUT(float, clean), float tolerance) {
    EACH_PIXEL(x, y) {
        const int i = x >> 1, j = y >> 1;
        const int next_i = CLAMP_X(clean, i + 2 * (x & 1) - 1), next_j = CLAMP_Y(clean, j + 2 * (y & 1) - 1);
        const float4 own = opponent(PIXEL(image, x, y));
        Pull pull = {0.0f, 0.0f, OWN_WEIGHT};
        add_pull(&pull, own, PIXEL(clean, i, j), 9.0f / 16.0f, tolerance);
        add_pull(&pull, own, PIXEL(clean, next_i, j), 3.0f / 16.0f, tolerance);
        add_pull(&pull, own, PIXEL(clean, i, next_j), 3.0f / 16.0f, tolerance);
        add_pull(&pull, own, PIXEL(clean, next_i, next_j), 1.0f / 16.0f, tolerance);
        const float share = 1.0f / pull.weight, red = fma(share, pull.red, own.y), blue = fma(share, pull.blue, own.z);
        const float green = -0.5f * (red + blue);
        STORE(x, y, (float4)(from_root(own.x + red), from_root(own.x + green), from_root(own.x + blue), 1.0f));
    }
}

#endif
