// The yardstick for one pass: a float4 read and a float4 write for each pixel.

// Varied values, because some memory is faster on zeros.
__kernel void fill(__global float4 *restrict to, __global const float4 *restrict unused, uint count) {
    const uint i = get_global_id(0);
    if (i < count) to[i] = convert_float4((uint4)(i, i + 1, i + 2, i + 3) * 2654435761u) / 4294967296.0f;
}

__kernel void copy(__global float4 *restrict to, __global const float4 *restrict from, uint count) {
    const uint i = get_global_id(0);
    if (i < count) to[i] = from[i];
}
