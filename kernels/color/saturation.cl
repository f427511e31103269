// Scales chroma in Oklab, so hue stays. Vibrance fades as a colour gets vivid, and spares the hue of skin.

// The purity at which vibrance has faded out.
#define VIVID 0.45f
// The direction of Oklab's hue 50°, and how much of vibrance is withheld there.
#define SKIN_A 0.6427876f
#define SKIN_B 0.7660444f
#define SKIN_SPARED 0.8f

INLINE float4 saturation(float4 v, float amount, float vibrance, TABLE limits, int limited) {
    const float4 lab = to_oklab(v);
    const float towards_skin = quick_quotient(fma(lab.y, SKIN_A, lab.z * SKIN_B), higher(chroma_of(lab), 1e-9f));
    const float spared = vibrance > 0.0f ? fma(eased((towards_skin - 0.8f) * 5.5f), -SKIN_SPARED, 1.0f) : 1.0f;
    // Squared, so that a more vivid colour always stays the more vivid.
    const float muted = 1.0f - saturated(purity_of(lab) * (1.0f / VIVID));
    return chroma_into_gamut(v, lab, amount * fma(vibrance * spared, muted * muted, 1.0f), limits, limited);
}
