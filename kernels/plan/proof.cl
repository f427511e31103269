// The gamut warning, over linear light.

// Added before comparing, as a room's light is to a print. Oklab would make much of shadows that nobody can tell apart.
#define PROOF_FLARE 0.02f

INLINE float4 proof_seen(float4 v) {
    return to_oklab((float4)(v.x + PROOF_FLARE, v.y + PROOF_FLARE, v.z + PROOF_FLARE, v.w));
}

// Magenta where `nearest`, the device's best try at `wanted`, is more than `tolerance` from it in Oklab.
INLINE float4 proof_warning(float4 shown, float4 wanted, float4 nearest, float tolerance) {
    const float4 one = proof_seen(wanted), other = proof_seen(nearest);
    const float l = one.x - other.x, a = one.y - other.y, b = one.z - other.z;
    const bool outside = fma(l, l, fma(a, a, b * b)) > tolerance * tolerance;
    return (float4)(outside ? 1.0f : shown.x, outside ? 0.0f : shown.y, outside ? 1.0f : shown.z, shown.w);
}
