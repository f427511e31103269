// Comes before every program. The host defines CPU, NVIDIA, GROUP_W, GROUP_H, TILE_W and TILE_H (the work-group and
// the pixels that it computes), and SAMPLE and CHANNELS (the output's format).
//
// Coordinates are the whole image's. A buffer holds its box (x0, y0, x1, y1) of that image, and a launch fills `work`.
// An input's box holds all of its pass's reach that is inside the image, so clamping to it is clamping to the image.
//
// No kernel may return before a barrier, even if all its work items do: PoCL 3 then miscompiles the later branches.
// No nested loop may step a pointer by a loaded length: Mesa 26.1 crashes on that. Step an index instead.
// No function may return a struct: Oclgrind cannot interpret what inlining leaves of that.
// A launch on an empty region, with one-pixel inputs and zeros for values, must be harmless.

// Fused and unfused passes must round alike.
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_W, GROUP_H, 1))) void
#define OUTPUT(type) __global type *restrict out, int4 out_box, int4 work
#define INPUT(type, name) __global const type *restrict name, int4 name##_box
#define TABLE __global const float *restrict

INLINE int least(int a, int b) { return a < b ? a : b; }
INLINE int most(int a, int b) { return a > b ? a : b; }

#define PITCH(name) (name##_box.z - name##_box.x)
#define INDEX(name, px, py) ((long)(((py) - name##_box.y) * PITCH(name)) + ((px) - name##_box.x))
#define AT(name, px, py) name[INDEX(name, px, py)]
#define CLAMP_X(name, px) least(most(px, name##_box.x), name##_box.z - 1)
#define CLAMP_Y(name, py) least(most(py, name##_box.y), name##_box.w - 1)
#define CLAMPED(name, px, py) AT(name, CLAMP_X(name, px), CLAMP_Y(name, py))

#define TILE_X (work.x + (int)get_group_id(0) * TILE_W)
#define TILE_Y (work.y + (int)get_group_id(1) * TILE_H)
#define LOCAL_X ((int)get_local_id(0))
#define LOCAL_Y ((int)get_local_id(1))

// A CPU compiler vectorizes a loop across pixels only if no vector arithmetic is left in it. So pixels are loaded and
// stored a channel at a time there, and point operations use float4 only to carry four scalars. A float4 that a branch
// chooses counts as vector arithmetic too.
#if CPU
// Intel's compiler can crash when it is made to vectorize a loop that loads single channels. It gets a hint instead.
#ifdef __INTEL_LLVM_COMPILER
#define VECTORIZE _Pragma("ivdep")
#elif NVIDIA
// Only tests run a CPU's shapes here.
#define VECTORIZE
#else
// Wider than most vector units, because a pixel's arithmetic is one long chain, and two vectors fill each other's waits.
#define VECTORIZE _Pragma("clang loop vectorize(assume_safety) vectorize_width(16) interleave_count(1)")
#endif
#define EACH_PIXEL(px, py)                                                                      \
    for (int py = TILE_Y, x_end = least(TILE_X + TILE_W, work.z), y_end = least(py + TILE_H, work.w); \
         py < y_end; py++)                                                                      \
        VECTORIZE for (int px = TILE_X; px < x_end; px++)
// Red pretends to depend on alpha. Only a loop that uses all four channels loads whole vectors.
#define LOAD4(type, name, px, py, full)                                                         \
    (float4)(fma(PART(name, px, py, 4, 3), -0.0f, PART(name, px, py, 4, 0)), PART(name, px, py, 4, 1), \
             PART(name, px, py, 4, 2), PART(name, px, py, 4, 3))
#else
#define EACH_PIXEL(px, py) \
    for (int px = TILE_X + LOCAL_X, py = TILE_Y + LOCAL_Y, rows_left = TILE_H / GROUP_H; \
         rows_left && px < work.z && py < work.w; rows_left--, py += GROUP_H)
#define LOAD4(type, name, px, py, full) convert_float4(((__global const type##4 *)name)[INDEX(name, px, py)])
#endif

// For a kernel that branches for each pixel, which a CPU's compiler must not be made to vectorize.
#define EACH_PIXEL_ALONE(px, py)                                                        \
    for (int py = TILE_Y + LOCAL_Y; py < least(TILE_Y + TILE_H, work.w); py += GROUP_H) \
        for (int px = TILE_X + LOCAL_X; px < least(TILE_X + TILE_W, work.z); px += GROUP_W)

// Stored numbers as they are. Grey fills all three colours, and a missing alpha is `full`.
#define PART(name, px, py, channels, part) ((float)name[INDEX(name, px, py) * channels + part])
#define LOAD1(type, name, px, py, full) grey_pixel(PART(name, px, py, 1, 0), full)
#define LOAD2(type, name, px, py, full) grey_pixel(PART(name, px, py, 2, 0), PART(name, px, py, 2, 1))
#define LOAD3(type, name, px, py, full) \
    (float4)(PART(name, px, py, 3, 0), PART(name, px, py, 3, 1), PART(name, px, py, 3, 2), full)

INLINE float4 grey_pixel(float grey, float alpha) { return (float4)(grey, grey, grey, alpha); }

// Writes the first CHANNELS of `value`. Integers are truncated, so they must be in range.
#define STORE(px, py, value) store(out + INDEX(out, px, py) * CHANNELS, value)
INLINE void store(__global SAMPLE *to, float4 v) {
#if !CPU && CHANNELS == 4
    *(__global JOIN(SAMPLE, 4) *)to = JOIN(JOIN(convert_, SAMPLE), 4)(v);
#elif !CPU && CHANNELS == 2
    *(__global JOIN(SAMPLE, 2) *)to = JOIN(JOIN(convert_, SAMPLE), 2)(v.xy);
#else
    to[0] = (SAMPLE)v.x;
    if (CHANNELS > 1) to[1] = (SAMPLE)v.y;
    if (CHANNELS > 2) to[2] = (SAMPLE)v.z;
    if (CHANNELS > 3) to[3] = (SAMPLE)v.w;
#endif
}

// CPU runtimes implement fmin and fmax with extra tests for NaN, which no buffer holds.
#if CPU
INLINE float lower(float a, float b) { return a < b ? a : b; }
INLINE float higher(float a, float b) { return a > b ? a : b; }
#else
INLINE float lower(float a, float b) { return fmin(a, b); }
INLINE float higher(float a, float b) { return fmax(a, b); }
#endif
INLINE float highest(float4 v) { return higher(v.x, higher(v.y, v.z)); }
INLINE float lowest(float4 v) { return lower(v.x, lower(v.y, v.z)); }
#if NVIDIA
// This becomes a flag on the instruction before it.
INLINE float saturated(float v) {
    float result;
    asm("cvt.sat.f32.f32 %0, %1;" : "=f"(result) : "f"(v));
    return result;
}
#else
INLINE float saturated(float v) { return lower(higher(v, 0.0f), 1.0f); }
#endif

// Every buffer stays finite, in both encodings: a zero weight must cancel whatever it meets.
#define MAX_ENCODED 1e12f
#define MAX_LINEAR 1e28f
INLINE float bounded(float v, float limit) { return lower(higher(v, -limit), limit); }

INLINE float matrix_row(float4 v, float4 row) {
    return bounded(fma(v.x, row.x, fma(v.y, row.y, v.z * row.z)), MAX_LINEAR);
}

INLINE float4 premultiplied(float4 v) {
    const float alpha = saturated(v.w);
    return (float4)(v.x * alpha, v.y * alpha, v.z * alpha, alpha);
}

// Below this, alpha has lost its precision and its reciprocal may overflow.
#define MIN_ALPHA 1e-30f
INLINE float4 straightened(float4 v) {
    const float scale = v.w > MIN_ALPHA ? 1.0f / v.w : 0.0f;
    return (float4)(v.x * scale, v.y * scale, v.z * scale, saturated(v.w));
}

// For what mixes neighbours: into a sum and out of it again. The host defines OPAQUE, as 1 if alpha is 1 throughout.
#ifdef OPAQUE
INLINE float4 weighted(float4 v) { return OPAQUE ? v : premultiplied(v); }
INLINE float4 unweighted(float4 sum) { return OPAQUE ? (float4)(sum.xyz, 1.0f) : straightened(sum); }
#endif

// Adding 1.5 * 2^23 leaves a float under 2^22 as its nearest integer, in the low bits. On a CPU that takes a fraction of
// the time of the built-in rounding and conversions.
#define ROUNDER 12582912.0f
