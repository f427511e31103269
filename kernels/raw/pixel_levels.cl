// Levels and balances a sensor that records every channel at every pixel, and rebuilds what clipped.
KERNEL pixel_levels(OUTPUT(float4), INPUT(STORED, stored), INPUT(float, colors), SENSOR_PARAMS, float color_scale,
                    int rebuilds, float4 limit) {
    EACH_PIXEL_IN_TURN(x, y) {
        float4 light = pixel_at(THE_SENSOR, x, y);
        if (rebuilds && highest(light - TRUSTED * ceiling) > 0.0f)
            light = rebuilt(light, doubts_of(light, ceiling), bilinear(colors, colors_box, x, y, color_scale));
        AT(out, x, y) = (float4)(lower(light.x, limit.x), lower(light.y, limit.y), lower(light.z, limit.z), 1.0f);
    }
}
