// help: Fades the photo towards grey.
// encoding: encoded
// reach: point
// param: amount min=0 max=1 default=0.7 help=How far it fades.

float4 filter(Image image, int x, int y, Params p) {
    float4 v = pixel_at(image, x, y);
    float grey = (v.x + v.y + v.z) / 3.0f;
    return mix(v, (float4)grey, p.amount);
}
