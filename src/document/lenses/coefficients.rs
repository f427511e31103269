//! A profile as the `lens-profile` step stores it, from a DNG's own corrections or from Lensfun's measurements.

use crate::filters::geometry::lens_profile;
use crate::filters::geometry::photo_circle::PhotoCircle;
use crate::filters::{Rows, Value};
use crate::io::LensOpcodes;
use crate::io::lensfun::Measured;
use crate::plan::{Point, RADIAL_TERMS, Size};
use crate::recipe::Step;

/// The step's parameters of these names. Each is empty if that is not corrected.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coefficients {
    pub bends: Rows,
    pub color_bends: Rows,
    pub gain: Rows,
}

impl Coefficients {
    pub fn from_opcodes(opcodes: &LensOpcodes, size: Size) -> Self {
        let photo = PhotoCircle::of(size);
        let circle = |centre: Point, radius: f64| {
            [centre[0] - photo.middle[0], centre[1] - photo.middle[1], radius].map(|pixels| pixels / photo.radius)
        };
        let mut coefficients = Self::default();
        if let Some(warp) = &opcodes.warp {
            let rows = warp.planes.map(|plane| {
                let [k0, k1, k2, k3] = plane.radial;
                bend_row(circle(warp.center, warp.radius), &[k0, 0.0, k1, 0.0, k2, 0.0, k3], plane.tangential)
            });
            let count = if rows.iter().all(|row| *row == rows[0]) { 1 } else { 3 };
            coefficients.bends = rows.into_iter().take(count).collect();
        }
        if let Some(vignette) = &opcodes.vignette {
            coefficients.gain =
                gain_rows(circle(vignette.center, vignette.radius), vignette.gains, 1.0, vignette.after_warp);
        }
        coefficients
    }

    pub fn from_lensfun(measured: &Measured) -> Self {
        let [x, y] = measured.centre;
        let row = |terms: &[f64]| bend_row([x, y, measured.radius], terms, [0.0; 2]);
        let mut coefficients = Self::default();
        if let Some(terms) = measured.distortion {
            coefficients.bends = [row(&terms)].into_iter().collect();
        }
        if let Some([red, blue]) = measured.fringes {
            coefficients.color_bends = [row(&red), row(&[1.0]), row(&blue)].into_iter().collect();
        }
        if let Some([k1, k2, k3]) = measured.vignetting {
            coefficients.gain = gain_rows([x, y, measured.vignetting_radius], [k1, k2, k3, 0.0, 0.0], -1.0, false);
        }
        coefficients
    }

    pub fn store_in(&self, step: &mut Step) -> Result<(), String> {
        step.set("bends", Value::Rows(self.bends.clone()))?;
        step.set("color-bends", Value::Rows(self.color_bends.clone()))?;
        step.set("gain", Value::Rows(self.gain.clone()))
    }

    /// False for those of damaged data, which no lens has.
    pub fn are_in_range(&self) -> bool {
        self.store_in(&mut Step::new(&lens_profile::FILTER)).is_ok()
    }

    pub fn corrects_fringes(&self) -> bool {
        self.bends.len() > 1 || self.color_bends.iter().any(|row| *row != self.color_bends[0])
    }

    /// What it corrects, in words.
    pub fn corrections(&self) -> Vec<&'static str> {
        let all = [
            ("distortion", !self.bends.is_empty()),
            ("colour fringes", self.corrects_fringes()),
            ("vignetting", !self.gain.is_empty()),
        ];
        all.into_iter().filter(|(_, is_corrected)| *is_corrected).map(|(name, _)| name).collect()
    }
}

fn bend_row(circle: [f64; 3], radial: &[f64], tangential: [f64; 2]) -> Vec<f64> {
    let radial = (0..RADIAL_TERMS).map(|power| radial.get(power).copied().unwrap_or(0.0));
    circle.into_iter().chain(radial).chain(tangential).map(rounded).collect()
}

fn gain_rows(circle: [f64; 3], terms: [f64; 5], power: f64, follows_distortion: bool) -> Rows {
    let row: Vec<f64> =
        circle.into_iter().chain(terms).chain([power, follows_distortion.into()]).map(rounded).collect();
    [row].into_iter().collect()
}

/// Short enough to read in a sidecar, and still right to a ten-thousandth of a pixel. Adding 0 turns -0 into 0.
pub fn rounded(value: f64) -> f64 {
    (value * 1e8).round() / 1e8 + 0.0
}
