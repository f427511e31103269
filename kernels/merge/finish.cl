// The last pass of each kind of merge, which gives the fourth channel back its meaning of alpha.

INLINE float4 merged_opaque(float4 v) { return (float4)(v.x, v.y, v.z, 1.0f); }

INLINE float4 merged_above(float4 v, float4 low) {
    return (float4)(higher(v.x, low.x), higher(v.y, low.y), higher(v.z, low.z), 1.0f);
}
