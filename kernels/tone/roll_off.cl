// Brings light up to `peak` times white back into range. The highest and the lowest channel both follow the shoulder,
// so a colour pales as it nears white. Adding white to blue turns it purple, so the hue is then put back in Oklab.
#define ROLL_OFF_KNEE 0.25f

INLINE float4 roll_off(float4 v, float white, float peak) {
    const float high = highest(v), low = lowest(v), per_white = quick_quotient(1.0f, white);
    const bool is_bright = high * per_white > ROLL_OFF_KNEE;
    // Only a GPU returns early. On a CPU, the branch would keep the compiler from vectorizing across pixels.
    if (!CPU && !is_bright) return v;
    const float top = white * shouldered(high * per_white, ROLL_OFF_KNEE, peak);
    // A channel below zero is a colour outside sRGB. It is scaled with the highest, so that it stays that colour.
    const float bottom = low < 0.0f ? low * quick_quotient(top, higher(high, 1e-6f))
                                    : white * shouldered(low * per_white, ROLL_OFF_KNEE, peak);
    const float4 was = to_oklab(v), paled = to_oklab(spanning(v, bottom, top));
    const float chroma = quick_quotient(chroma_of(paled), higher(chroma_of(was), 1e-9f));
    const float4 turned = from_oklab(paled.x, was.y * chroma, was.z * chroma, v.w);
    const float4 rolled = amplified(turned, quick_quotient(top, higher(highest(turned), 1e-6f)));
    return (float4)(is_bright ? rolled.x : v.x, is_bright ? rolled.y : v.y, is_bright ? rolled.z : v.z, v.w);
}
