// Applies the adaptation's matrix. Where a bright pixel has clipped, its colour is not the light's any more, and
// adapting it would turn a lamp blue. With `spared` at 1, such a pixel keeps the colour that it has.
#define NEARLY_CLIPPED 0.85f

INLINE float4 white_balance(float4 v, float4 red, float4 green, float4 blue, float spared) {
    const float4 adapted = primaries(v, red, green, blue);
    const float clipped = eased((highest(v) - NEARLY_CLIPPED) * (1.0f / (1.0f - NEARLY_CLIPPED)));
    const float kept = spared * clipped * eased(fma(luminance(v), 2.5f, -1.25f));
    return (float4)(fma(kept, v.x - adapted.x, adapted.x), fma(kept, v.y - adapted.y, adapted.y),
                    fma(kept, v.z - adapted.z, adapted.z), v.w);
}
