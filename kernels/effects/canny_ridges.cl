// Sobel and non-maximum suppression: the gradient's magnitude where it beats its two neighbours, else 0. No threshold
// comes in yet, so the result serves every threshold. A work item walks down a strip, with the rows it needs in
// registers, and computes the magnitudes one pixel around the strip too.

#define REACH (APERTURE / 2)
#define COLUMNS (TILE_W / GROUP_W)
#define ROWS (TILE_H / GROUP_H)
#define WIDE (COLUMNS + 2)

// tan(22.5°) and tan(67.5°), times 2^15.
#define TAN_LOW 13573u
#define TAN_HIGH 79109u

INLINE int smoothed(const int *v) {
    if (APERTURE == 3) return v[0] + 2 * v[1] + v[2];
    if (APERTURE == 5) return v[0] + v[4] + 4 * (v[1] + v[3]) + 6 * v[2];
    return v[0] + v[6] + 6 * (v[1] + v[5]) + 15 * (v[2] + v[4]) + 20 * v[3];
}

INLINE int derivative(const int *v) {
    if (APERTURE == 3) return v[2] - v[0];
    if (APERTURE == 5) return v[4] - v[0] + 2 * (v[3] - v[1]);
    return v[6] - v[0] + 4 * (v[5] - v[1]) + 5 * (v[4] - v[2]);
}

// Aperture 7 is divided by 16, rounding half to even.
INLINE int rescaled(int v) { return APERTURE == 7 ? (v + 7 + ((v >> 4) & 1)) >> 4 : v; }

KERNEL canny_ridges(OUTPUT(SAMPLE), INPUT(uchar, grey), int2 size) {
    const int x = TILE_X + LOCAL_X * COLUMNS, y = TILE_Y + LOCAL_Y * ROWS;
    if (x >= work.z || y >= work.w) return;
    int columns[WIDE + 2 * REACH];
    UNROLL for (int i = 0; i < WIDE + 2 * REACH; i++) columns[i] = CLAMP_X(grey, x - 1 - REACH + i) - grey_box.x;

    int slopes[WIDE][APERTURE] = {{0}}, means[WIDE][APERTURE] = {{0}};
    int above[WIDE] = {0}, here[WIDE] = {0}, below[WIDE] = {0}, dx[WIDE] = {0}, dy[WIDE] = {0};
#if !CPU && APERTURE == 3
    UNROLL
#endif
    for (int step = -1 - 2 * REACH; step <= ROWS; step++) {
        // This step reads one more row, has the gradients of row y + step, and decides the row above that.
        __global const uchar *row = grey + (CLAMP_Y(grey, y + step + REACH) - grey_box.y) * PITCH(grey);
        int levels[WIDE + 2 * REACH];
        UNROLL for (int i = 0; i < WIDE + 2 * REACH; i++) levels[i] = row[columns[i]];

        int next_dx[WIDE], next_dy[WIDE];
        UNROLL for (int i = 0; i < WIDE; i++) {
            UNROLL for (int j = 1; j < APERTURE; j++) {
                slopes[i][j - 1] = slopes[i][j];
                means[i][j - 1] = means[i][j];
            }
            slopes[i][APERTURE - 1] = derivative(levels + i);
            means[i][APERTURE - 1] = smoothed(levels + i);
            const int gx = next_dx[i] = rescaled(smoothed(slopes[i])), gy = next_dy[i] = rescaled(derivative(means[i]));
            const bool inside = (uint)(x - 1 + i) < (uint)size.x && (uint)(y + step) < (uint)size.y;
            above[i] = here[i];
            here[i] = below[i];
            below[i] = !inside ? 0 : SQUARED ? gx * gx + gy * gy : (int)(abs(gx) + abs(gy));
        }

        if (step > 0 && y + step - 1 < work.w) {
            UNROLL for (int i = 1; i <= COLUMNS; i++) {
                const uint run = abs(dx[i]), rise = abs(dy[i]) << 15;
                const bool level = rise < TAN_LOW * run, steep = rise > TAN_HIGH * run, falling = (dx[i] ^ dy[i]) >= 0;
                const int before = level ? here[i - 1] : steep ? above[i] : falling ? above[i - 1] : above[i + 1];
                // Along an axis, a tie with the later neighbour counts as a win.
                const int after = level ? here[i + 1] - 1 : steep ? below[i] - 1 : falling ? below[i + 1] : below[i - 1];
                if (x + i - 1 < work.z) AT(out, x + i - 1, y + step - 1) = here[i] > most(before, after) ? here[i] : 0;
            }
        }
        UNROLL for (int i = 0; i < WIDE; i++) {
            dx[i] = next_dx[i];
            dy[i] = next_dy[i];
        }
    }
}
