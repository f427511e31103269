// Takes off the haze that haze_estimate.cl has found. It reads the grid itself, which saves a pass over the image.
KERNEL dehaze(OUTPUT(float), INPUT(float, image), INPUT(float, grid), INPUT(float, found), float4 scale) {
    const Haze haze = {found[0], found[1], found[2], found[3], found[4], found[5]};
    EACH_PIXEL(x, y) {
        const float4 v = LOAD4(float, image, x, y, 1.0f);
        STORE(x, y, relit(unveiled(v, detail_at(v, x, y, grid, grid_box, scale), haze), haze.gain));
    }
}
