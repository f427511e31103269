// Source-over. Each pixel is three areas: where only the top shows, only what is under it, and the blend of the two.
INLINE float4 composite(float4 under, float4 top, float4 blended) {
    const float above = saturated(top.w), below = saturated(under.w), alpha = fma(above, 1.0f - below, below);
    const float only_top = above * (1.0f - below), only_under = below * (1.0f - above), both = above * below;
#define COMPOSITED(c) fma(both, blended.c, fma(only_top, top.c, only_under * under.c))
    return straightened((float4)(COMPOSITED(x), COMPOSITED(y), COMPOSITED(z), alpha));
}
