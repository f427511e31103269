// Takes one level's noise out of `v`: the part of its detail, `fine` less `coarse`, that is within the threshold.
INLINE float wavelet_shrunk(float v, float detail, float threshold, float share) {
    return fma(-share, bounded(detail, threshold), v);
}

INLINE float4 wavelet_shrink(float4 v, float4 fine, float4 coarse, float threshold, float share) {
    return (float4)(wavelet_shrunk(v.x, fine.x - coarse.x, threshold, share),
                    wavelet_shrunk(v.y, fine.y - coarse.y, threshold, share),
                    wavelet_shrunk(v.z, fine.z - coarse.z, threshold, share), v.w);
}
