//! Colour spaces that a curve and a matrix describe.

use std::sync::{Arc, LazyLock};

use super::icc;
use super::matrix::{self, Matrix, Matrix64, Primaries};
use super::transfer::{self, Curve};
use crate::io::error::Result;

/// How stored values map to linear light with sRGB primaries: through the curve, then the matrix.
#[derive(Clone, Debug)]
pub struct ColorSpace {
    pub curve: Curve,
    /// `None` for sRGB's own primaries.
    pub to_srgb: Option<Matrix>,
    name: String,
    pub(super) origin: Origin,
}

/// Where a space came from, which decides what an export in it embeds.
#[derive(Clone, Debug)]
pub(super) enum Origin {
    /// An RGB profile, which is embedded unchanged.
    Profile(Arc<[u8]>),
    /// The sRGB or the linear curve, from which a profile is made.
    Formula,
    /// A power curve, from which a profile is made.
    Gamma(f32),
    /// HDR, scene-linear or grey: only the primaries suit an ordinary RGB file.
    PrimariesOnly,
    /// Converted from CMYK or through a lookup table.
    Converted,
}

const ADOBE_GAMMA: f32 = 563.0 / 256.0;

impl ColorSpace {
    pub fn srgb() -> Self {
        Self::new("sRGB", Curve::Srgb, matrix::IDENTITY, Origin::Formula)
    }

    /// The working space itself.
    pub fn linear_srgb() -> Self {
        Self::srgb().linear()
    }

    pub fn linear_rec_2020() -> Self {
        Self::new("Linear Rec. 2020", Curve::Linear, from_primaries(matrix::REC_2020), Origin::Formula)
    }

    /// The inverse of `to_srgb`.
    pub fn working_to_own(&self) -> Option<Matrix> {
        self.to_srgb.map(|m| matrix::narrow(matrix::invert(matrix::widen(m))))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_srgb(&self) -> bool {
        self.curve == Curve::Srgb && self.to_srgb.is_none()
    }

    /// Whether full scale is far brighter than white, as with PQ and HLG.
    pub(in crate::io) fn is_hdr(&self) -> bool {
        matches!(&self.curve, Curve::Table(tables) if tables.last().is_some_and(|&peak| peak > 2.0))
    }

    pub(super) fn new(name: &str, curve: Curve, to_srgb: Matrix64, origin: Origin) -> Self {
        // Snapping to the standard primaries lets a photo go out in its own space with its values unchanged.
        let standard = [matrix::DISPLAY_P3, matrix::ADOBE_RGB, matrix::PROPHOTO, matrix::REC_2020].map(from_primaries);
        let to_srgb = standard.into_iter().find(|&m| matrix::is_close(m, to_srgb)).unwrap_or(to_srgb);
        let to_srgb = (!matrix::is_close(to_srgb, matrix::IDENTITY)).then(|| matrix::narrow(to_srgb));
        Self { curve, to_srgb, name: name.to_owned(), origin }
    }

    fn with_gamma(name: &str, gamma: f32, primaries: Primaries) -> Self {
        Self::new(name, Curve::from_fn(|_, x| x.powf(gamma.into())), from_primaries(primaries), Origin::Gamma(gamma))
    }

    pub fn display_p3() -> Self {
        Self::new("Display P3", Curve::Srgb, from_primaries(matrix::DISPLAY_P3), Origin::Formula)
    }

    pub(in crate::io) fn adobe_rgb() -> Self {
        static SPACE: LazyLock<ColorSpace> =
            LazyLock::new(|| ColorSpace::with_gamma("Adobe RGB (1998) compatible", ADOBE_GAMMA, matrix::ADOBE_RGB));
        SPACE.clone()
    }

    pub(in crate::io) fn prophoto() -> Self {
        static SPACE: LazyLock<ColorSpace> =
            LazyLock::new(|| ColorSpace::with_gamma("ProPhoto RGB", 1.8, matrix::PROPHOTO));
        SPACE.clone()
    }

    /// Scene-linear light, as in OpenEXR. Gives nothing for primaries that span no gamut.
    pub(in crate::io) fn scene_linear(primaries: Primaries) -> Option<Self> {
        let space = Self::from_chromaticities(primaries, None)?.linear();
        Some(Self { origin: Origin::PrimariesOnly, ..space })
    }

    /// With a power curve, or else with sRGB's. Gives nothing for primaries that span no gamut.
    pub(in crate::io) fn from_chromaticities(primaries: Primaries, gamma: Option<f32>) -> Option<Self> {
        if !matrix::is_usable(from_primaries(primaries)) {
            return None;
        }
        let plain = Self::new("", Curve::Srgb, from_primaries(primaries), Origin::Formula);
        let name = plain.primaries_name();
        Some(match gamma {
            Some(gamma) => Self::with_gamma(&format!("{name}, gamma {gamma:.2}"), gamma, primaries),
            None => Self { name: name.to_owned(), ..plain },
        })
    }

    /// From the code points of ITU-T H.273. Gives nothing for codes that are not for photos.
    pub(super) fn from_cicp(primaries: u16, transfer: u16) -> Option<Self> {
        use matrix::D65;
        const C: [f64; 2] = [0.310, 0.316];
        let [red, green, blue, _] = matrix::DISPLAY_P3;
        let primaries = match primaries {
            1 | 2 => matrix::SRGB,
            4 => [[0.67, 0.33], [0.21, 0.71], [0.14, 0.08], C],
            5 => [[0.64, 0.33], [0.29, 0.60], [0.15, 0.06], D65],
            6 | 7 => [[0.630, 0.340], [0.310, 0.595], [0.155, 0.070], D65],
            8 => [[0.681, 0.319], [0.243, 0.692], [0.145, 0.049], C],
            9 => matrix::REC_2020,
            11 => [red, green, blue, [0.314, 0.351]],
            12 => matrix::DISPLAY_P3,
            22 => [[0.630, 0.340], [0.295, 0.605], [0.155, 0.077], D65],
            _ => return None,
        };
        let gamma = |gamma: f32| (Curve::from_fn(|_, x| x.powf(gamma.into())), Origin::Gamma(gamma));
        let ((curve, origin), suffix) = match transfer {
            // Video's camera curves are shown with the sRGB curve, as browsers show them.
            1 | 2 | 6 | 7 | 13..=15 => ((Curve::Srgb, Origin::Formula), ""),
            4 => (gamma(2.2), ", gamma 2.2"),
            5 => (gamma(2.8), ", gamma 2.8"),
            8 => ((Curve::Linear, Origin::Formula), ", linear"),
            16 => ((Curve::from_fn(|_, x| transfer::pq(x)), Origin::PrimariesOnly), ", PQ"),
            18 => ((Curve::from_fn(|_, x| transfer::hlg(x)), Origin::PrimariesOnly), ", HLG"),
            _ => return None,
        };
        let space = Self::new("", curve, from_primaries(primaries), origin);
        Some(Self { name: format!("{}{suffix}", space.primaries_name()), ..space })
    }

    /// The same primaries without a curve.
    pub(in crate::io) fn linear(self) -> Self {
        if self.curve == Curve::Linear {
            return self;
        }
        Self {
            curve: Curve::Linear,
            name: format!("Linear {}", self.primaries_name()),
            origin: Origin::Formula,
            ..self
        }
    }

    /// This space, or the nearest that an RGB file can be in.
    pub(in crate::io) fn for_export(&self) -> Self {
        match self.origin {
            Origin::Profile(_) | Origin::Formula | Origin::Gamma(_) => self.clone(),
            Origin::PrimariesOnly => Self::new(self.primaries_name(), Curve::Srgb, self.matrix(), Origin::Formula),
            Origin::Converted => Self::adobe_rgb(),
        }
    }

    /// The profile to embed.
    pub(in crate::io) fn icc(&self) -> Result<Vec<u8>> {
        let parameters = match self.origin {
            Origin::Profile(ref bytes) => return Ok(bytes.to_vec()),
            Origin::Gamma(gamma) => vec![gamma],
            _ if self.curve == Curve::Linear => vec![1.0],
            _ => icc::SRGB_PARAMETERS.to_vec(),
        };
        icc::encode(&self.name, self.matrix(), parameters)
    }

    pub(in crate::io) fn primaries(&self) -> Primaries {
        if let Some((_, primaries)) = self.standard() {
            return primaries;
        }
        let columns = matrix::transpose(matrix::multiply(matrix::to_xyz(matrix::SRGB), self.matrix()));
        let [red, green, blue] = columns.map(|[x, y, z]| [x / (x + y + z), y / (x + y + z)]);
        [red, green, blue, matrix::D65]
    }

    fn matrix(&self) -> Matrix64 {
        self.to_srgb.map_or(matrix::IDENTITY, matrix::widen)
    }

    fn has(&self, primaries: Primaries) -> bool {
        matrix::is_close(self.matrix(), from_primaries(primaries))
    }

    fn standard(&self) -> Option<(&'static str, Primaries)> {
        let known = [
            ("sRGB", matrix::SRGB),
            ("Display P3", matrix::DISPLAY_P3),
            ("Adobe RGB", matrix::ADOBE_RGB),
            ("ProPhoto RGB", matrix::PROPHOTO),
            ("Rec. 2020", matrix::REC_2020),
        ];
        known.into_iter().find(|&(_, primaries)| self.has(primaries))
    }

    fn primaries_name(&self) -> &'static str {
        self.standard().map_or("RGB", |(name, _)| name)
    }
}

pub(super) fn from_primaries(primaries: Primaries) -> Matrix64 {
    matrix::to_srgb(matrix::to_xyz(primaries))
}
