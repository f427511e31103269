// Shared by the kernels that correct a sensor's samples as a DNG asks. The raster is cropped and upright, while a DNG
// measures on the sensor as it is stored, so each pixel is first taken back there.

#if STORED_BYTES == 2
#define STORED ushort
#else
#define STORED float
#endif

// `axes` holds the steps on the sensor for one pixel to the right, and for one down.
INLINE int2 on_sensor(int x, int y, int2 origin, int4 axes) {
    return (int2)(origin.x + x * axes.x + y * axes.z, origin.y + x * axes.y + y * axes.w);
}

// `pattern` has SIDE rows of SIDE colours, which is a whole number of periods of any sensor.
INLINE int filter_color(TABLE pattern, int x, int y) { return (int)pattern[(uint)y % SIDE * SIDE + (uint)x % SIDE]; }

// `EACH_PIXEL` for bodies that branch and loop, which a CPU's compiler cannot run side by side.
#if CPU
#define EACH_SAMPLE(px, py)                                                                                       \
    for (int py = TILE_Y, x_end = least(TILE_X + TILE_W, work.z), y_end = least(py + TILE_H, work.w); py < y_end; \
         py++)                                                                                                    \
        for (int px = TILE_X; px < x_end; px++)
#else
#define EACH_SAMPLE EACH_PIXEL
#endif
