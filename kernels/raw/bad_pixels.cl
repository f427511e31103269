// Replaces the samples of a mosaic that a DNG lists or marks as bad. Along each of four lines through the sample, the
// nearest good ones of its colour give a guess. The line along which they agree best counts most, so an edge stays sharp.

// With `rows` at 0, the samples that equal `marked` are bad. Otherwise `runs` starts with an index for each row of the
// sensor and one more. From one index to the next lie that row's sorted pairs of a first bad column and an end.
INLINE bool is_bad(float value, int2 place, TABLE runs, int rows, float marked) {
    if (rows == 0) return value == marked;
    if (place.y < 0 || place.y >= rows) return false;
    const int first = (int)runs[place.y];
    int low = 0, high = ((int)runs[place.y + 1] - first) / 2;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (place.x < (int)runs[first + 2 * middle]) high = middle;
        else if (place.x >= (int)runs[first + 2 * middle + 1]) low = middle + 1;
        else return true;
    }
    return false;
}

KERNEL bad_pixels(OUTPUT(float), INPUT(STORED, samples), TABLE runs, int rows, float marked, int2 origin, int4 axes,
                  TABLE pattern, int2 size) {
    EACH_PIXEL_IN_TURN(x, y) {
        float value = AT(samples, x, y);
        if (is_bad(value, on_sensor(x, y, origin, axes), runs, rows, marked)) {
            const int color = color_at(pattern, x, y);
            // Guesses from both sides, and the good samples on their own for where no line has two.
            float sum = 0.0f, weights = 0.0f, lone_sum = 0.0f, lone_weights = 0.0f;
            for (int line = 0; line < 4; line++) {
                const int dx = line != 1, dy = line == 3 ? -1 : line != 0;
                float ahead = 0.0f, behind = 0.0f, to_ahead = 0.0f, to_behind = 0.0f;
                // From far to near, so that the nearest stays.
                for (int n = 2 * REACH + 1; n >= 2; n--) {
                    const int steps = n / 2, signed_steps = n % 2 ? -steps : steps;
                    const int i = x + signed_steps * dx, j = y + signed_steps * dy;
                    if (i < 0 || j < 0 || i >= size.x || j >= size.y || color_at(pattern, i, j) != color) continue;
                    const float other = bounded(AT(samples, i, j), 1e12f);
                    if (is_bad(other, on_sensor(i, j, origin, axes), runs, rows, marked)) continue;
                    const float distance = (float)steps * (line < 2 ? 1.0f : M_SQRT2_F);
                    if (n % 2) {
                        behind = other;
                        to_behind = distance;
                    } else {
                        ahead = other;
                        to_ahead = distance;
                    }
                }
                const float span = to_ahead + to_behind;
                if (to_ahead > 0.0f && to_behind > 0.0f) {
                    // Their difference as a share of their level, with a floor for noise.
                    const float unlike = fabs(ahead - behind) / (fabs(ahead) + fabs(behind) + 1e-6f) + 0.01f;
                    const float weight = 1.0f / (span * span * unlike * unlike);
                    sum += weight * (ahead * to_behind + behind * to_ahead) / span;
                    weights += weight;
                } else if (span > 0.0f) {
                    lone_sum += (ahead + behind) / span;
                    lone_weights += 1.0f / span;
                }
            }
            if (weights > 0.0f) value = sum / weights;
            else if (lone_weights > 0.0f) value = lone_sum / lone_weights;
        }
        AT(out, x, y) = value;
    }
}
