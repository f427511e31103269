// Adds a frame to the mean of a bracket, except where it shows something else than the frames before it do.

// The variance of a pixel whose weight is 1. It is generous: 4% at mid grey.
#define VARIANCE 2.8e-4f
// Frames may differ by this share of their light without anything having moved.
#define TOLERANCE 0.15f
// A weight below this belongs to a pixel that is clipped.
#define CLIPPED 1e-12f
#define QUARTER ((float4)(0.25f, 0.25f, 0.0f, 0.0f))

// How far the frame lies from the mean, in standard deviations, over each block of 4 x 4. The differences keep their
// signs, so that noise and a slight misalignment cancel out.
KERNEL disagreement(OUTPUT(float4), INPUT(float4, mean), INPUT(float4, frame)) {
    EACH_PIXEL_ALONE(x, y) {
        float4 sum = 0.0f;
        for (int j = 0; j < 4; j++) {
            for (int i = 0; i < 4; i++) {
                const float4 old = CLAMPED(mean, 4 * x + i, 4 * y + j), next = CLAMPED(frame, 4 * x + i, 4 * y + j);
                // What is clipped was at least as bright as it reads.
                const bool is_too_dark = old.w < CLIPPED && highest(next) < highest(old);
                const float noise = (is_too_dark ? 0.0f : 1.0f / higher(old.w, 1e-30f)) + 1.0f / higher(next.w, 1e-30f);
                const float allowed = TOLERANCE * higher(highest(old), highest(next));
                sum += (float4)(next.xyz - old.xyz, 0.0f) / quick_sqrt(fma(VARIANCE, noise, allowed * allowed));
            }
        }
        AT(out, x, y) = sum * (1.0f / 16.0f);
    }
}

// 1 in and around what has moved, and 0 elsewhere.
KERNEL moved(OUTPUT(float4), INPUT(float4, apart)) {
    EACH_PIXEL_ALONE(x, y) {
        float farthest = 0.0f;
        for (int j = -3; j <= 3; j++) {
            for (int i = -3; i <= 3; i++) farthest = higher(farthest, highest(fabs(CLAMPED(apart, x + i, y + j))));
        }
        AT(out, x, y) = (float4)eased(farthest - 1.2f);
    }
}

KERNEL add_frame(OUTPUT(float4), INPUT(float4, mean), INPUT(float4, frame), INPUT(float4, motion)) {
    EACH_PIXEL_ALONE(x, y) {
        const float4 old = AT(mean, x, y), next = AT(frame, x, y);
        const float still = saturated(1.0f - between(motion, motion_box, x, y, QUARTER).x);
        // A highlight that is clipped so far is filled even there, but not with something dark that has passed it.
        const bool fills_highlight = old.w < CLIPPED && highest(next) > 0.6f * highest(old);
        AT(out, x, y) = joined(old, next, next.w * (fills_highlight ? 1.0f : still * still * still));
    }
}
