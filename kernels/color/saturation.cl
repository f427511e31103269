// Scales chroma in Oklab, so lightness and hue stay. Vibrance fades as a colour gets vivid, and spares the hue of skin.
#define VIVID 0.3f
// The direction of Oklab's hue 50°.
#define SKIN_A 0.6427876f
#define SKIN_B 0.7660444f

INLINE float4 saturation(float4 v, float amount, float vibrance) {
    const float4 lab = to_oklab(v);
    const float towards_skin = fma(lab.y, SKIN_A, lab.z * SKIN_B) / higher(chroma_of(lab), 1e-9f);
    const float spared = vibrance > 0.0f ? fma(eased((towards_skin - 0.8f) * 5.0f), -0.6f, 1.0f) : 1.0f;
    const float muted = 1.0f - saturated(purity_of(lab) * (1.0f / VIVID));
    const float scale = amount * fma(vibrance * spared, muted, 1.0f);
    return from_oklab(lab.x, lab.y * scale, lab.z * scale, v.w);
}
