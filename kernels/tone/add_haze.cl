// An even veil of light grey.
#define ADDED_HAZE 0.6f
INLINE float4 add_haze(float4 v, float veil) {
    return (float4)(fma(veil, ADDED_HAZE - v.x, v.x), fma(veil, ADDED_HAZE - v.y, v.y),
                    fma(veil, ADDED_HAZE - v.z, v.z), v.w);
}
