// Random bits from a pixel's place and a seed, so that noise is the same in every tile and on every device.

// Two rounds of multiplying and folding, with the constants known as lowbias32.
INLINE uint scrambled(uint h) {
    h = (h ^ (h >> 16)) * 0x7feb352du;
    h = (h ^ (h >> 15)) * 0x846ca68bu;
    return h ^ (h >> 16);
}

INLINE uint hashed(int x, int y, int seed) { return scrambled((uint)x + scrambled((uint)y + scrambled((uint)seed))); }

// Between 0 and 1, and never either.
INLINE float uniform(uint bits) { return ((float)(int)(bits >> 9) + 0.5f) * (1.0f / 8388608.0f); }
