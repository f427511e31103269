// From a scene's light to a picture's: an S-curve whose shoulder nears 1 and never passes it. The curve moves the
// highest and the lowest channel, and the third keeps its place between them. So hue stays, and highlights pale.

// Cameras expose a mid grey to about a tenth of the sensor's range.
#define SCENE_GREY 0.1f
#define PICTURE_GREY 0.183f
// White to the last bit, and small enough to square.
#define BRIGHTEST 1e6f

// What light of at least 0 is multiplied by. On logarithmic axes the slope is 1 + `steepness` at mid grey, and eases
// to 1 in the shadows, which keeps their detail. It needs no power function, so it vectorizes.
INLINE float look_gain(float light, float steepness) {
    const float swing = steepness * (light - SCENE_GREY) / (light + SCENE_GREY);
    const float gain = (PICTURE_GREY / SCENE_GREY) * (1.0f + swing) / (1.0f - swing), raised = gain * light;
    return gain / sqrt(fma(raised, raised, 1.0f));
}

INLINE float4 look(float4 v, float exposure, float steepness, float saturation) {
    const float grey = (1.0f - saturation) * luminance(v);
    const float4 scene = (float4)(bounded(fma(saturation, v.x, grey) * exposure, BRIGHTEST),
                                  bounded(fma(saturation, v.y, grey) * exposure, BRIGHTEST),
                                  bounded(fma(saturation, v.z, grey) * exposure, BRIGHTEST), v.w);
    const float high = highest(scene), low = lowest(scene);
    // A channel below zero is a colour outside sRGB. It is scaled with the highest, so that it stays that colour.
    const float top = high * look_gain(higher(high, 0.0f), steepness);
    return spanning(scene, low * look_gain(low < 0.0f ? higher(high, 0.0f) : low, steepness), top);
}
