// Reflects a place about the input's edge pixel, so that -1 reads 1. What one reflection leaves outside is clamped.
INLINE int reflected(int i, int start, int end) {
    const int last = end - 1 - start, from_start = abs(i - start);
    return most(least(from_start, 2 * last - from_start), 0);
}

// Both count from the corner of the input's buffer.
#define REFLECTED_COLUMN(name, px) reflected(px, name##_box.x, name##_box.z)
#define REFLECTED_ROW(name, py) reflected(py, name##_box.y, name##_box.w)
