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
