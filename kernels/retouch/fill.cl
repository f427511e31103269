INLINE float4 fill(float4 under, float4 color) { return color; }
