//! The corrections that a DNG gives for its lens.
//!
//! Centres and radii are in pixels of the upright, cropped photo with square pixels, from its top left corner. For a
//! place `p`, the formulas below take `d = (p - center) / radius` and `r² = |d|²`.

#[derive(Clone, PartialEq, Debug, Default)]
pub struct LensOpcodes {
    pub warp: Option<RectilinearWarp>,
    pub vignette: Option<RadialVignette>,
}

/// Distortion and lateral colour.
#[derive(Clone, PartialEq, Debug)]
pub struct RectilinearWarp {
    pub center: [f64; 2],
    pub radius: f64,
    /// Red, green and blue.
    pub planes: [WarpPlane; 3],
}

/// The corrected place `d` comes from `d (k0 + k1 r² + k2 r⁴ + k3 r⁶)`, moved by
/// `(2 t0 dx dy + t1 (r² + 2 dx²), 2 t1 dx dy + t0 (r² + 2 dy²))`.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct WarpPlane {
    pub radial: [f64; 4],
    pub tangential: [f64; 2],
}

/// Light is multiplied by `1 + g0 r² + g1 r⁴ + … + g4 r¹⁰`.
#[derive(Clone, PartialEq, Debug)]
pub struct RadialVignette {
    pub center: [f64; 2],
    pub radius: f64,
    pub gains: [f64; 5],
    /// Whether `p` is a place in the corrected photo, and not on the sensor.
    pub after_warp: bool,
}
