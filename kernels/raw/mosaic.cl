// Shared by the kernels that read a colour filter mosaic. Bayer's pattern is repeated to X-Trans's PERIOD, so one
// program serves every sensor. The levelled mosaic has a MARGIN of one period, which keeps the pattern's phase.

#define RED 0
#define GREEN 1
#define BLUE 2

// Unsigned, because no coordinate is negative and that remainder is cheaper.
INLINE int site_of(int x, int y) { return (int)((uint)y % PERIOD * PERIOD + (uint)x % PERIOD); }
INLINE int color_at(TABLE pattern, int x, int y) { return (int)pattern[site_of(x, y)]; }
