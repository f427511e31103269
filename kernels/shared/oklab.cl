// Björn Ottosson's Oklab, from and to linear sRGB. Colours outside sRGB, and brighter than white, pass through.

INLINE float cube_root(float v) { return signed_like(power(higher(fabs(v), 1e-24f), 1.0f / 3.0f), v); }
INLINE float cubed(float v) {
    const float root = bounded(v, 1e9f);
    return root * root * root;
}

// The rows are written on differences from green, so that a grey has exactly no chroma and comes back as a grey.
INLINE float4 to_oklab(float4 v) {
    const float r = v.x - v.y, b = v.z - v.y;
    const float l = cube_root(fma(r, 0.4122214708f, fma(b, 0.0514459929f, v.y)));
    const float m = cube_root(fma(r, 0.2119034982f, fma(b, 0.1073969566f, v.y)));
    const float s = cube_root(fma(r, 0.0883024619f, fma(b, 0.6299787005f, v.y)));
    return (float4)(fma(l - m, 0.2104542553f, fma(s - m, -0.0040720468f, m)),
                    fma(l - m, 1.9779984951f, (s - m) * 0.4505937099f),
                    fma(l - m, 0.0259040371f, (s - m) * -0.8086757660f), v.w);
}

INLINE float4 from_oklab(float lightness, float a, float b, float alpha) {
    const float m = cubed(fma(a, -0.1055613458f, fma(b, -0.0638541728f, lightness)));
    const float l = cubed(fma(a, 0.3963377774f, fma(b, 0.2158037573f, lightness))) - m;
    const float s = cubed(fma(a, -0.0894841775f, fma(b, -1.2914855480f, lightness))) - m;
    return (float4)(fma(l, 4.0767416621f, fma(s, 0.2309699292f, m)), fma(l, -1.2684380046f, fma(s, -0.3413193965f, m)),
                    fma(l, -0.0041960863f, fma(s, 1.7076147010f, m)), alpha);
}

INLINE float chroma_of(float4 lab) { return quick_sqrt(fma(lab.y, lab.y, lab.z * lab.z)); }

// Chroma for each unit of lightness, which exposure does not change. Near black it is mostly noise, and fades.
INLINE float purity_of(float4 lab) { return quick_quotient(chroma_of(lab), fabs(lab.x) + 0.05f); }
