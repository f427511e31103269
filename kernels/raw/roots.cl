// Shared by RAW development's kernels that compare neighbours.

// They work on square roots, in which colour differences change less across an edge than in linear light. The pedestal
// keeps noise around black, on both sides of it, off the root's steep start.
#define PEDESTAL 0.005f
INLINE float to_root(float light) { return sqrt(higher(light + PEDESTAL, 0.0f)); }
INLINE float from_root(float root) { return fma(higher(root, 0.0f), root, -PEDESTAL); }

// `EACH_PIXEL` for bodies that branch or use vectors of their own, which a CPU's compiler cannot run side by side.
#if CPU
#define EACH_PIXEL_IN_TURN(px, py)                                                                                \
    for (int py = TILE_Y, x_end = least(TILE_X + TILE_W, work.z), y_end = least(py + TILE_H, work.w); py < y_end; \
         py++)                                                                                                    \
        for (int px = TILE_X; px < x_end; px++)
#else
#define EACH_PIXEL_IN_TURN EACH_PIXEL
#endif
