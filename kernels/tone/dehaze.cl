// Takes off the haze that haze_estimate.cl has found.
INLINE float4 dehaze(float4 v, INPUT(float, found), INPUT(float, grid), int x, int y, float4 scale) {
    const Haze haze = {found[0], found[1], found[2], found[3], found[4], found[5]};
    return relit(unveiled(v, detail_at(stops(lowest(v)), grid, grid_box, x, y, scale), haze), haze.gain);
}
