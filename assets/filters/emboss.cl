// name: emboss
// help: Lights the photo from the side, as if its bright parts stood out.
// encoding: linear
// reach: 1
// param: angle min=0 max=360 default=135 unit=° help=Where the light comes from.
// param: depth min=0 max=10 default=3 help=How high the relief is.

float height(Image image, int x, int y) {
    const float4 v = pixel_at(image, x, y);
    return sqrt(max(dot(v.xyz, (float3)(0.2126f, 0.7152f, 0.0722f)), 0.0f));
}

float4 filter(Image image, int x, int y, Params p) {
    const float across = height(image, x - 1, y) - height(image, x + 1, y);
    const float up = height(image, x, y + 1) - height(image, x, y - 1);
    const float facing = across * cos(radians(p.angle)) + up * sin(radians(p.angle));
    // A draft's pixels are further apart, so the same difference is a gentler slope.
    return pixel_at(image, x, y) * exp2(p.depth * facing * image.scale);
}
