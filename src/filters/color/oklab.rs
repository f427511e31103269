//! Björn Ottosson's Oklab on the host, for making tables and for telling a picked colour's hue.

use std::sync::LazyLock;

use crate::io::matrix::{self, Matrix64};

const TO_CONES: Matrix64 = [
    [0.4122214708, 0.5363325363, 0.0514459929],
    [0.2119034982, 0.6806995451, 0.1073969566],
    [0.0883024619, 0.2817188376, 0.6299787005],
];
/// From the cube roots of the cones.
const TO_LAB: Matrix64 = [
    [0.2104542553, 0.7936177850, -0.0040720468],
    [1.9779984951, -2.4285922050, 0.4505937099],
    [0.0259040371, 0.7827717662, -0.8086757660],
];
static FROM_CONES: LazyLock<Matrix64> = LazyLock::new(|| matrix::invert(TO_CONES));
static FROM_LAB: LazyLock<Matrix64> = LazyLock::new(|| matrix::invert(TO_LAB));

/// A colour in Oklab's polar form.
#[derive(Clone, Copy, Debug)]
pub struct Oklch {
    pub lightness: f64,
    pub chroma: f64,
    /// In degrees, from 0 to 360.
    pub hue: f64,
}

impl Oklch {
    pub fn from_linear_srgb(color: [f64; 3]) -> Self {
        let [lightness, a, b] = matrix::apply(TO_LAB, matrix::apply(TO_CONES, color).map(f64::cbrt));
        Self { lightness, chroma: a.hypot(b), hue: b.atan2(a).to_degrees().rem_euclid(360.0) }
    }

    pub fn to_linear_srgb(self) -> [f64; 3] {
        let (sine, cosine) = self.hue.to_radians().sin_cos();
        let roots = matrix::apply(*FROM_LAB, [self.lightness, self.chroma * cosine, self.chroma * sine]);
        matrix::apply(*FROM_CONES, roots.map(|root| root.powi(3)))
    }
}

/// The degrees between two hues, the short way round.
pub fn hue_distance(a: f64, b: f64) -> f64 {
    ((a - b + 180.0).rem_euclid(360.0) - 180.0).abs()
}
