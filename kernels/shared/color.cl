// Point operations between the stored numbers of a file or display and the working space.

// The logarithm of a normal, positive x, and its inverse for y from -125 to 127, to within 1e-6. The built-in ones are
// several times as slow, and do not vectorize on CPU devices.
#if NVIDIA
INLINE float log_2(float x) {
    float result;
    asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

INLINE float exp_2(float y) {
    float result;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(y));
    return result;
}
#else
#define SQRT_HALF_BITS 0x3f3504f3
INLINE float log_2(float x) {
    // x = 2^e (1 + t), with 1 + t between sqrt(1/2) and sqrt(2). This polynomial and the next are minimax fits.
    const int bits = as_int(x) - SQRT_HALF_BITS;
    const float t = as_float((bits & 0x7fffff) + SQRT_HALF_BITS) - 1.0f, t2 = t * t;
    const float low = fma(t2, fma(t, -0.360087215f, 0.480939445f), fma(t, -0.721357149f, 1.44269477f));
    const float high = fma(t2, fma(t, -0.145744364f, 0.236890336f), fma(t, -0.250069061f, 0.286707462f));
    return fma(fma(t2 * t2, high, low), t, (float)(bits >> 23));
}

INLINE float exp_2(float y) {
    const float whole = y + ROUNDER, f = y - (whole - ROUNDER), f2 = f * f;
    const float tail = fma(f2, fma(f, 0.00132647269f, 0.00967151266f), fma(f, 0.0555073374f, 0.240222421f));
    return as_float(as_uint(fma(f2, tail, fma(f, 0.693146978f, 1.0f))) + (as_uint(whole) << 23));
}
#endif

// For normal numbers. NVIDIA's own forms also handle the denormal ones, at several times the cost.
#if NVIDIA
INLINE float quick_quotient(float a, float b) {
    float result;
    asm("div.approx.ftz.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
    return result;
}

INLINE float quick_sqrt(float x) {
    float result;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}
#else
INLINE float quick_quotient(float a, float b) { return a / b; }
INLINE float quick_sqrt(float x) { return sqrt(x); }
#endif

INLINE float power(float x, float p) { return exp_2(p * log_2(x)); }

// One instruction, where copysign takes two.
INLINE float signed_like(float positive, float v) { return as_float(as_uint(positive) | (as_uint(v) & 0x80000000u)); }

// The sRGB curve, mirrored below zero, arranged so that 0 and 1 map exactly to themselves.
INLINE float srgb_to_linear(float v) {
    const float curved = signed_like(power(fma(fabs(v), 1.0f / 1.055f, 1.0f - 1.0f / 1.055f), 2.4f), v);
    return fabs(v) <= 0.04045f ? v * (1.0f / 12.92f) : curved;
}

INLINE float linear_to_srgb(float v) {
    const float curved = signed_like(fma(power(fabs(v), 1.0f / 2.4f), 1.055f, 1.0f - 1.055f), v);
    return fabs(v) <= 0.0031308f ? v * 12.92f : curved;
}

INLINE float4 to_linear(float4 v) {
    return (float4)(srgb_to_linear(v.x), srgb_to_linear(v.y), srgb_to_linear(v.z), v.w);
}

INLINE float4 to_encoded(float4 v) {
    return (float4)(linear_to_srgb(v.x), linear_to_srgb(v.y), linear_to_srgb(v.z), v.w);
}

INLINE float4 unpack(float4 v, float scale) {
    return (float4)(bounded(v.x * scale, MAX_ENCODED), bounded(v.y * scale, MAX_ENCODED),
                    bounded(v.z * scale, MAX_ENCODED), v.w * scale);
}

// A profile's curves have an entry for every 16-bit value.
#define CURVE_LEN 65536
INLINE float decoded(float v, TABLE curve) { return curve[(int)fma(saturated(v), CURVE_LEN - 1.0f, 0.5f)]; }

INLINE float4 decode_table(float4 v, TABLE curves) {
    return (float4)(decoded(v.x, curves), decoded(v.y, curves + CURVE_LEN), decoded(v.z, curves + 2 * CURVE_LEN), v.w);
}

// Their inverses are indexed by the fourth root of linear light.
#define ENCODE_STEPS 16384
INLINE float encoded(float v, TABLE curve) {
    const float position = sqrt(sqrt(saturated(v))) * ENCODE_STEPS;
    const int below = least((int)position, ENCODE_STEPS - 1);
    return fma(position - below, curve[below + 1] - curve[below], curve[below]);
}

INLINE float4 encode_table(float4 v, TABLE curves) {
    const int length = ENCODE_STEPS + 1;
    return (float4)(encoded(v.x, curves), encoded(v.y, curves + length), encoded(v.z, curves + 2 * length), v.w);
}

INLINE float4 primaries(float4 v, float4 red, float4 green, float4 blue) {
    return (float4)(matrix_row(v, red), matrix_row(v, green), matrix_row(v, blue), v.w);
}

INLINE float4 clip(float4 v) { return (float4)(saturated(v.x), saturated(v.y), saturated(v.z), saturated(v.w)); }

INLINE float4 flatten(float4 v, float4 background) {
    const float4 top = premultiplied(v);
    const float rest = 1.0f - top.w;
    return (float4)(fma(rest, background.x, top.x), fma(rest, background.y, top.y), fma(rest, background.z, top.z),
                    1.0f);
}

// The store truncates, so adding a half rounds.
INLINE float4 quantize(float4 v, float scale) {
    const float4 c = clip(v);
    return (float4)(fma(c.x, scale, 0.5f), fma(c.y, scale, 0.5f), fma(c.z, scale, 0.5f), fma(c.w, scale, 0.5f));
}

INLINE float4 unchanged(float4 v) { return v; }
