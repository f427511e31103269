// Each channel has a table of CURVE_STEPS + 1 values. Below 0 and above 1, a value runs on from the curve's end, with
// the slopes that follow the table.
#define CURVE_STEPS 2048

INLINE float along_curve(float v, TABLE curve) {
    const float inside = saturated(v), position = inside * CURVE_STEPS;
    const int below = least((int)position, CURVE_STEPS - 1);
    const float slope_below = curve[CURVE_STEPS + 1], slope_above = curve[CURVE_STEPS + 2];
    const float slope_outside = v < 0.0f ? slope_below : slope_above;
    return fma(position - below, curve[below + 1] - curve[below], curve[below]) + (v - inside) * slope_outside;
}

INLINE float4 curves(float4 v, TABLE tables) {
    const int length = CURVE_STEPS + 3;
    return (float4)(along_curve(v.x, tables), along_curve(v.y, tables + length), along_curve(v.z, tables + 2 * length),
                    v.w);
}
