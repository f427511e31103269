// The camera's colours in another space.
INLINE float4 camera_color(float4 v, float4 red, float4 green, float4 blue) {
    return (float4)(matrix_row(v, red), matrix_row(v, green), matrix_row(v, blue), 1.0f);
}
