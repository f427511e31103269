// name: duotone
// help: Prints the photo in two inks.
// encoding: encoded
// reach: point
// param: shadows min=0 max=360 default=230 unit=° help=The hue of the dark ink.
// param: highlights min=0 max=360 default=40 unit=° help=The hue of the light ink.
// param: amount min=0 max=100 default=50 unit=% help=How strong the inks are.

// A colour less its own grey.
float3 ink(float hue) { return cos(radians(hue - (float3)(0.0f, 120.0f, 240.0f))); }

float4 filter(Image image, int x, int y, Params p) {
    const float4 v = pixel_at(image, x, y);
    const float grey = clamp(dot(v.xyz, (float3)(0.2126f, 0.7152f, 0.0722f)), 0.0f, 1.0f);
    const float3 tint = mix(ink(p.shadows), ink(p.highlights), grey);
    return (float4)(grey + tint * grey * (1.0f - grey) * p.amount / 100.0f, v.w);
}
