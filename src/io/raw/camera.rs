//! How a camera sees colours under any light: the model of the DNG specification's chapter 6.
//!
//! A camera is measured under up to three lights. For a light between two of them, each matrix is interpolated by the
//! inverse of the temperature. A *neutral* is what the camera records of a grey, with green at 1.

use super::temperature::{Illuminant, kelvin_of_source};
use crate::io::matrix::{self, D50_XYZ, D65, Matrix64, SRGB, diagonal};
use crate::io::{CalibrationLight, HsvTable, Mosaic};

/// Keeps the gains finite for a light that the camera's matrix puts outside what it can see.
const LEAST_RESPONSE: f64 = 0.02;

pub struct CameraModel {
    /// At least one, from the warmest light to the bluest.
    measured: Vec<Measured>,
    analog_balance: [f64; 3],
}

struct Measured {
    kelvin: f64,
    light: CalibrationLight,
}

/// The two measurements around a temperature.
struct Between<'a> {
    warmer: &'a CalibrationLight,
    bluer: &'a CalibrationLight,
    bluer_share: f64,
}

impl Between<'_> {
    fn mix(&self, warmer: f64, bluer: f64) -> f64 {
        warmer + self.bluer_share * (bluer - warmer)
    }

    fn matrix(&self, warmer: Matrix64, bluer: Matrix64) -> Matrix64 {
        [0, 1, 2].map(|row| [0, 1, 2].map(|column| self.mix(warmer[row][column], bluer[row][column])))
    }

    /// If only one light has it, that one serves.
    fn forward_matrix(&self) -> Option<Matrix64> {
        let [warmer, bluer] = [self.warmer, self.bluer].map(|light| light.forward_matrix.map(keeping_white));
        Some(self.matrix(warmer.or(bluer)?, bluer.or(warmer)?))
    }
}

impl CameraModel {
    /// As its own file describes it.
    pub fn of(sensor: &Mosaic) -> Self {
        Self::measured_as(sensor, &sensor.calibration.lights)
    }

    /// As a profile describes it.
    pub fn measured_as(sensor: &Mosaic, lights: &[CalibrationLight]) -> Self {
        let Some(first) = lights.first() else { return Self::unmeasured(sensor) };
        let with_kelvin = |light: &CalibrationLight| {
            Some(Measured { kelvin: kelvin_of_source(light.illuminant)?, light: light.clone() })
        };
        let mut measured: Vec<Measured> = lights.iter().filter_map(with_kelvin).collect();
        measured.sort_by(|a, b| a.kelvin.total_cmp(&b.kelvin));
        measured.dedup_by_key(|measured| measured.kelvin);
        if measured.is_empty() {
            measured.push(Measured { kelvin: 6500.0, light: first.clone() });
        }
        Self { measured, analog_balance: sensor.calibration.analog_balance }
    }

    /// Without a matrix, the light as shot is taken to have been D65.
    fn unmeasured(sensor: &Mosaic) -> Self {
        let to_xyz = matrix::multiply(matrix::to_xyz(SRGB), matrix::widen(sensor.to_srgb));
        let light = CalibrationLight::new(0, matrix::invert(to_xyz));
        let analog_balance = sensor.white_balance.map(|gain| 1.0 / f64::from(gain));
        Self { measured: vec![Measured { kelvin: 6500.0, light }], analog_balance }
    }

    fn between(&self, kelvin: f64) -> Between<'_> {
        let above = self.measured.partition_point(|measured| measured.kelvin < kelvin);
        let warmer = &self.measured[above.saturating_sub(1)];
        let bluer = &self.measured[above.min(self.measured.len() - 1)];
        let span = warmer.kelvin.recip() - bluer.kelvin.recip();
        let bluer_share = if span > 0.0 { (warmer.kelvin.recip() - kelvin.recip()) / span } else { 0.0 };
        Between { warmer: &warmer.light, bluer: &bluer.light, bluer_share }
    }

    /// From the colours of the reference camera of this model to those that this one stores.
    fn individual(&self, between: &Between<'_>) -> Matrix64 {
        let calibration = between.matrix(between.warmer.camera_calibration, between.bluer.camera_calibration);
        matrix::multiply(diagonal(self.analog_balance), calibration)
    }

    /// From XYZ to what the camera stores, under a light of this temperature.
    fn response(&self, kelvin: f64) -> Matrix64 {
        let between = self.between(kelvin);
        let reference = between.matrix(between.warmer.color_matrix, between.bluer.color_matrix);
        matrix::multiply(self.individual(&between), reference)
    }

    /// Under the light that has this XYZ.
    pub fn neutral_of(&self, white: [f64; 3]) -> [f64; 3] {
        relative_to_green(matrix::apply(self.response(Illuminant::nearest_to(white).kelvin), white))
    }

    /// The matrix depends on the light and the light on the matrix, so each is improved in turn.
    pub fn light_of(&self, neutral: [f64; 3]) -> Illuminant {
        let mut light = Illuminant { kelvin: 5000.0, tint: 0.0 };
        for _ in 0..30 {
            let next = Illuminant::nearest_to(matrix::apply(matrix::invert(self.response(light.kelvin)), neutral));
            let has_settled = (next.kelvin - light.kelvin).abs() < 0.01;
            light = next;
            if has_settled {
                break;
            }
        }
        light
    }

    /// From camera colours that have been divided by `neutral` to linear sRGB. `None` if the matrices cancel there.
    pub fn to_srgb(&self, neutral: [f64; 3]) -> Option<Matrix64> {
        let light = self.light_of(neutral);
        let between = self.between(light.kelvin);
        let to_xyz = match between.forward_matrix() {
            Some(forward) => {
                let to_reference = matrix::multiply(matrix::invert(self.individual(&between)), diagonal(neutral));
                let reference_neutral = matrix::apply(to_reference, [1.0; 3]);
                matrix::multiply(forward, matrix::multiply(diagonal(reference_neutral.map(f64::recip)), to_reference))
            }
            None => {
                // A lone matrix is right only under its own light, and balanced colours are nearest to those there.
                let white = if self.measured.len() == 1 { matrix::xyz(D65) } else { light.xyz() };
                let response = self.response(light.kelvin);
                matrix::multiply(matrix::invert(response), diagonal(relative_to_green(matrix::apply(response, white))))
            }
        };
        Some(matrix::to_srgb(to_xyz)).filter(|&to_srgb| matrix::is_usable(to_srgb))
    }

    /// The profile's correction of what its matrix leaves wrong.
    pub fn hue_map(&self, neutral: [f64; 3]) -> Option<HsvTable> {
        let between = self.between(self.light_of(neutral).kelvin);
        let [Some(warmer), Some(bluer)] = [&between.warmer.hue_map, &between.bluer.hue_map] else {
            return self.measured.iter().find_map(|measured| measured.light.hue_map.clone());
        };
        let pairs = warmer.entries.iter().zip(&*bluer.entries);
        let entries = pairs.map(|(&warmer, &bluer)| between.mix(warmer.into(), bluer.into()) as f32).collect();
        Some(HsvTable { entries, ..*warmer })
    }
}

/// As a neutral.
pub fn relative_to_green(color: [f64; 3]) -> [f64; 3] {
    color.map(|channel| (channel / color[1].max(f64::MIN_POSITIVE)).clamp(LEAST_RESPONSE, LEAST_RESPONSE.recip()))
}

/// A forward matrix that takes grey to D50 exactly, which the rounding in a file spoils.
fn keeping_white(forward: Matrix64) -> Matrix64 {
    let white = matrix::apply(forward, [1.0; 3]);
    matrix::multiply(diagonal([0, 1, 2].map(|c| D50_XYZ[c] / white[c])), forward)
}
