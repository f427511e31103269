// Looks up, bilinearly, the weight at each pixel's place in the photo. `scale` takes a place to the weights' pixels.
KERNEL mask_placed(OUTPUT(float), INPUT(float, places), INPUT(float, weights), float4 scale, int2 size) {
    EACH_PIXEL(x, y) {
        const float across = PART(places, x, y, 2, 0) * scale.x, down = PART(places, x, y, 2, 1) * scale.y;
        // Counted from the centre of the pixel before the first, so that truncating rounds down.
        const float u = lower(higher(across, 0.0f), size.x) + 0.5f, v = lower(higher(down, 0.0f), size.y) + 0.5f;
        const int i = (int)u, j = (int)v;
        const float a = CLAMPED(weights, i - 1, j - 1), b = CLAMPED(weights, i, j - 1);
        const float c = CLAMPED(weights, i - 1, j), d = CLAMPED(weights, i, j);
        const float above = fma(u - i, b - a, a), below = fma(u - i, d - c, c);
        // A border that a step has added is no part of the photo.
        const bool is_inside = across > -0.25f && down > -0.25f && across < size.x + 0.25f && down < size.y + 0.25f;
        AT(out, x, y) = is_inside ? fma(v - j, below - above, above) : 0.0f;
    }
}
