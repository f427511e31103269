// The change of luma: its difference from the blur, faded in over a soft threshold. What would carry a pixel past its
// neighbours at distance `reach` is what makes a halo, so most of that is cut. Clear neighbours do not count.
#define OVERSHOOT 0.25f
#if OPAQUE
#define LUMA(name, x, y) LOAD1(float, name, x, y, 1.0f)
#else
#define LUMA(name, x, y) LOAD4(float, name, x, y, 1.0f)
#endif

KERNEL sharpen_change(OUTPUT(float), INPUT(float, luma), INPUT(float, blurred), float gain, float threshold,
                      int reach) {
    EACH_PIXEL(x, y) {
        const float here = LUMA(luma, x, y).x, detail = here - LUMA(blurred, x, y).x, squared = detail * detail;
        float low = 0.0f, high = 0.0f;
        UNROLL for (int i = 0; i < 9; i++) {
            const int column = CLAMP_X(luma, x + (i % 3 - 1) * reach), row = CLAMP_Y(luma, y + (i / 3 - 1) * reach);
            const float4 other = LUMA(luma, column, row);
            const float apart = (other.x - here) * saturated(other.w);
            low = lower(low, apart);
            high = higher(high, apart);
        }
        const float wanted = gain * detail * (squared / (fma(threshold, threshold, squared) + 1e-20f));
        const float safe = lower(higher(wanted, low), high);
        AT(out, x, y) = fma(OVERSHOOT, wanted - safe, safe);
    }
}
