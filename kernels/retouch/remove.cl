// Copies each pixel of a hole from its offset, and adds a smooth correction that takes out the steps at the seams
// (Poisson blending; Pérez et al., 2003). The correction is one cycle of multigrid over the hole's bounds: the seams are
// gathered onto ever coarser grids, and each grid's solution is the first guess for the next finer one.
//
// A cell of `seams` holds the right-hand side of its equation, and in w how firmly the hole's rim ties it down.
// Outside the hole, w is negative.

#define OUTSIDE ((float4)(0.0f, 0.0f, 0.0f, -1.0f))
#define HOLDS(name, px, py) ((px) >= name##_box.x && (px) < name##_box.z && (py) >= name##_box.y && (py) < name##_box.w)

// (0, 0) outside the hole. `x` and `y` count from the corner of its bounds.
INLINE int2 offset_at(TABLE offsets, int4 bounds, int x, int y) {
    const int width = bounds.z - bounds.x, height = bounds.w - bounds.y;
    if (x < 0 || y < 0 || x >= width || y >= height) return (int2)(0, 0);
    const int columns = (width + BLOCK - 1) / BLOCK, rows = (height + BLOCK - 1) / BLOCK;
    const int number = (int)offsets[2 * (y / BLOCK * columns + x / BLOCK)];
    if (number == 0) return (int2)(0, 0);
    const int at = columns * rows + (number - 1) * BLOCK * BLOCK + y % BLOCK * BLOCK + x % BLOCK;
    return (int2)((int)offsets[2 * at], (int)offsets[2 * at + 1]);
}

#if PASS == 0

// A step of about this much is an edge in the picture, not a difference in light. Spreading it would smear.
#define EDGE 0.16f

INLINE float trust(float3 step) {
    const float t = 1.0f / fma(dot(step, step), 1.0f / (3.0f * EDGE * EDGE), 1.0f);
    return t * t * t * t;
}

KERNEL remove_seams(OUTPUT(float4), INPUT(float4, image), INPUT(float4, source), TABLE offsets, int4 bounds, int2 size) {
    EACH_PIXEL_ALONE(x, y) {
        const int2 own = offset_at(offsets, bounds, x, y);
        float4 sum = own.x == 0 && own.y == 0 ? OUTSIDE : (float4)0.0f;
        const int px = x + bounds.x, py = y + bounds.y;
        for (int side = 0; side < (sum.w < 0.0f ? 0 : 4); side++) {
            const int i = side < 2 ? 2 * side - 1 : 0, j = side < 2 ? 0 : 2 * side - 5;
            const int qx = px + i, qy = py + j;
            const int2 other = offset_at(offsets, bounds, x + i, y + j);
            if (qx < 0 || qy < 0 || qx >= size.x || qy >= size.y || (other.x == own.x && other.y == own.y)) continue;
#define FROM(at_x, at_y, offset) CLAMPED(source, at_x + offset.x, at_y + offset.y)
            const float4 continued = FROM(qx, qy, own);
            if (other.x == 0 && other.y == 0) {
                const float4 rim = AT(image, qx, qy);
                const float3 step = rim.xyz - continued.xyz;
                sum += (float4)(step, 1.0f) * (trust(step) * saturated(rim.w) * saturated(continued.w));
            } else {
                const float3 step =
                    0.5f * ((FROM(qx, qy, other).xyz - continued.xyz) + (FROM(px, py, other).xyz - FROM(px, py, own).xyz));
                sum.xyz += step * trust(step);
            }
        }
        AT(out, x, y) = sum;
    }
}

#elif PASS == 1

// What a fine cell gives to a coarse one is what it takes from that when the solution is enlarged, so nothing is lost.
INLINE float share(int fine, int coarse, int end) {
    if (fine / 2 != coarse) return 0.25f;
    return fine == 0 || (fine % 2 == 1 && fine + 1 == end) ? 1.0f : 0.75f;
}

KERNEL remove_gather(OUTPUT(float4), INPUT(float4, seams)) {
    EACH_PIXEL_ALONE(x, y) {
        float4 sum = 0.0f;
        bool is_inside = false;
        for (int j = most(2 * y - 1, seams_box.y); j < least(2 * y + 3, seams_box.w); j++)
            for (int i = most(2 * x - 1, seams_box.x); i < least(2 * x + 3, seams_box.z); i++) {
                const float4 cell = AT(seams, i, j);
                if (cell.w < 0.0f) continue;
                is_inside = true;
                sum += cell * (share(i, x, seams_box.z) * share(j, y, seams_box.w));
            }
        AT(out, x, y) = is_inside ? sum : OUTSIDE;
    }
}

#elif PASS == 2

#define SEAM(px, py) (HOLDS(seams, px, py) ? AT(seams, px, py) : OUTSIDE)

// The coarser solution at a cell, with 1 in w. Outside the hole it is all zeros.
INLINE float4 first_guess(INPUT(float4, seams), INPUT(float4, coarse), int has_coarse, int x, int y) {
    if (SEAM(x, y).w < 0.0f) return (float4)0.0f;
    if (!has_coarse) return (float4)(0.0f, 0.0f, 0.0f, 1.0f);
    const int i = x / 2, j = y / 2, other_i = i + 2 * (x % 2) - 1, other_j = j + 2 * (y % 2) - 1;
    const float4 near = 0.75f * AT(coarse, i, j) + 0.25f * CLAMPED(coarse, other_i, j);
    const float4 far = 0.75f * CLAMPED(coarse, i, other_j) + 0.25f * CLAMPED(coarse, other_i, other_j);
    return (float4)(0.75f * near.xyz + 0.25f * far.xyz, 1.0f);
}

// A Jacobi step. A cell counts as its own neighbour, which damps it.
INLINE float4 relaxed(float4 seam, float4 neighbours) {
    if (seam.w < 0.0f) return (float4)0.0f;
    return (float4)((seam.xyz + neighbours.xyz) / (seam.w + neighbours.w), 1.0f);
}

// Enlarges the coarser solution and takes two Jacobi steps, for which each cell works out its neighbours' first too.
KERNEL remove_spread(OUTPUT(float4), INPUT(float4, seams), INPUT(float4, coarse), int has_coarse) {
    EACH_PIXEL_ALONE(x, y) {
        const float4 seam = AT(seams, x, y);
        float4 result = 0.0f;
        if (seam.w >= 0.0f) {
#define GUESS(i, j) first_guess(seams, seams_box, coarse, coarse_box, has_coarse, x + i, y + j)
            const float4 here = GUESS(0, 0), west = GUESS(-1, 0), east = GUESS(1, 0), north = GUESS(0, -1), south = GUESS(0, 1);
            const float4 north_west = GUESS(-1, -1), north_east = GUESS(1, -1), south_west = GUESS(-1, 1), south_east = GUESS(1, 1);
            const float4 sum = relaxed(seam, here + west + east + north + south) +
                               relaxed(SEAM(x - 1, y), west + here + GUESS(-2, 0) + north_west + south_west) +
                               relaxed(SEAM(x + 1, y), east + here + GUESS(2, 0) + north_east + south_east) +
                               relaxed(SEAM(x, y - 1), north + here + GUESS(0, -2) + north_west + north_east) +
                               relaxed(SEAM(x, y + 1), south + here + GUESS(0, 2) + south_west + south_east);
            result = relaxed(seam, sum);
        }
        AT(out, x, y) = result;
    }
}

#else

KERNEL remove_patch(OUTPUT(float4), INPUT(float4, image), INPUT(float4, source), INPUT(float4, correction),
                    TABLE offsets, int4 bounds) {
    EACH_PIXEL_ALONE(x, y) {
        const int2 offset = offset_at(offsets, bounds, x - bounds.x, y - bounds.y);
        float4 pixel = AT(image, x, y);
        if (offset.x != 0 || offset.y != 0) {
            pixel = CLAMPED(source, x + offset.x, y + offset.y);
            pixel.xyz += AT(correction, x - bounds.x, y - bounds.y).xyz;
        }
        AT(out, x, y) = pixel;
    }
}

#endif
