// Rebuilds a pixel's clipped channels. The channels that did not clip give its brightness and so its detail, and the
// grid of `highlight_colors.cl` gives its colour.

// Of green over the higher of the other two.
#define CLEARLY_GREEN 1.3f
// In a blue highlight, green is at least this far on the way from red to blue.
#define SKY_GREEN 0.35f

// For each channel, from 0 where it is sound to 1 where it has clipped.
INLINE float4 doubts_of(float4 light, float4 ceiling) {
    const float4 share = (light / ceiling - TRUSTED) * (1.0f / (SATURATED - TRUSTED));
    return (float4)(saturated(share.x), saturated(share.y), saturated(share.z), 0.0f);
}

INLINE float sum_of_colors(float4 v) { return v.x + v.y + v.z; }

// A clipped channel was at least as bright as it reads, so it is only ever raised.
INLINE float4 rebuilt(float4 light, float4 doubts, float4 color) {
    const float4 trust = 1.0f - doubts;
    const float measured = sum_of_colors(trust * light) / higher(sum_of_colors(trust * color), 1e-6f);
    const float4 guess = color * higher(measured, highest(doubts * light / color));
    const float red = fma(doubts.x, higher(guess.x - light.x, 0.0f), light.x);
    const float blue = fma(doubts.z, higher(guess.z - light.z, 0.0f), light.z);
    // Too little green is magenta or violet, which is what clipping and a lens's fringes leave, and hardly ever true.
    const float least_green = fma(SKY_GREEN, higher(blue - red, 0.0f), lower(red, blue));
    // Too much is as glaring on a white thing, so only clearly green surroundings allow more than the other two have.
    const float greenness = color.y / higher(color.x, color.z);
    const float allowed = lower(greenness, fma(greenness - CLEARLY_GREEN, 3.0f, 1.0f));
    const float green = lower(higher(guess.y, least_green), higher(red, blue) * higher(allowed, 1.0f));
    return (float4)(red, fma(doubts.y, higher(green - light.y, 0.0f), light.y), blue, 1.0f);
}
