// Gives back the contrast that the lens, the sensor's filter and the demosaic took from the finest detail. It works on
// the root of brightness, in which a sensor's noise is about equally strong at every level.
//
// The detail is the difference of two Gaussians. Unlike an unsharp mask, that leaves the pattern of single pixels
// alone, which is mostly noise and steps. It is added only where detail or slope stands above the noise.

#if PASS == 0

// With a MARGIN of repeated pixels, so that the next kernel reads whole rows and a CPU can vectorize it.
KERNEL capture_brightness(OUTPUT(float), INPUT(float4, image)) {
    EACH_PIXEL_IN_TURN(x, y) {
        const float4 v = CLAMPED(image, x - MARGIN, y - MARGIN);
        AT(out, x, y) = to_root(0.25f * (v.x + v.z) + 0.5f * v.y);
    }
}

#else

// The share that is kept of what would carry a pixel past its neighbours, which is what makes a halo.
#define OVERSHOOT 0.35f
// Keeps the ratio of two roots calm in the noise below black.
#define DARKEST_ROOT 0.05f

#define ROOT(i, j) AT(roots, x + MARGIN + (i), y + MARGIN + (j))
// The four pixels that are (i, j) away, turned by quarters.
#define RING(i, j) ((ROOT(i, j) + ROOT(-(i), -(j))) + (ROOT(-(j), i) + ROOT(j, -(i))) - 4.0f * here)

// Returns the factor for each pixel's light. `weights` are those of the pixels at (1, 0), (1, 1), (2, 0) and (2, 1).
// `detail_scale` and `slope_scale` turn the squares of those two into multiples of what counts as noise.
KERNEL capture_sharpen(OUTPUT(float), INPUT(float, roots), float4 weights, float amount, float detail_scale,
                       float slope_scale) {
    EACH_PIXEL(x, y) {
        const float here = ROOT(0, 0);
        const float near = fma(weights.x, RING(1, 0), weights.y * RING(1, 1));
        const float detail = near + fma(weights.z, RING(2, 0), weights.w * (RING(2, 1) + RING(1, 2)));

        const float falling = ROOT(1, 1) - ROOT(-1, -1), rising = ROOT(1, -1) - ROOT(-1, 1);
        const float across = fma(2.0f, ROOT(1, 0) - ROOT(-1, 0), falling + rising);
        const float down = fma(2.0f, ROOT(0, 1) - ROOT(0, -1), falling - rising);
        const float signal = fma(detail * detail, detail_scale, fma(across, across, down * down) * slope_scale);
        const float wanted = amount * detail * (1.0f - 1.0f / fma(signal, signal, 1.0f));

        float low = here, high = here;
        UNROLL for (int k = 0; k < 9; k++) {
            low = lower(low, ROOT(k % 3 - 1, k / 3 - 1));
            high = higher(high, ROOT(k % 3 - 1, k / 3 - 1));
        }
        const float safe = lower(higher(wanted, low - here), high - here);
        const float ratio = higher(1.0f + fma(OVERSHOOT, wanted - safe, safe) / higher(here, DARKEST_ROOT), 0.0f);
        AT(out, x, y) = ratio * ratio;
    }
}

#endif
