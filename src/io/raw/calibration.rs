//! How a camera sees colours, in the terms of the DNG specification.

use super::{HsvTable, ProfileLook};
use crate::io::matrix::{self, Matrix64};

#[derive(Clone, PartialEq, Debug)]
pub struct Calibration {
    /// Up to three, in the file's order. A monochrome sensor has none.
    pub lights: Vec<CalibrationLight>,
    /// The gains that the camera has applied to its samples already.
    pub analog_balance: [f64; 3],
    pub as_shot: AsShot,
    /// Of the profile, where the file gives one.
    pub name: Option<String>,
    pub look: ProfileLook,
}

impl Default for Calibration {
    fn default() -> Self {
        Self {
            lights: Vec::new(),
            analog_balance: [1.0; 3],
            as_shot: AsShot::Unknown,
            name: None,
            look: ProfileLook::default(),
        }
    }
}

/// What the colours come from, in words.
impl std::fmt::Display for Calibration {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: ", self.name.as_deref().unwrap_or("The camera's own"))?;
        match self.lights.len() {
            0 => f.write_str("no matrix")?,
            1 => f.write_str("a matrix for one light")?,
            count => write!(f, "matrices for {count} lights")?,
        }
        let parts = [
            (self.lights.iter().any(|light| light.hue_map.is_some()), "a hue and saturation map"),
            (self.look.gain_tables.is_some(), "local tone mapping"),
            (self.look.table.is_some(), "a look table"),
            (!self.look.tone_curve.is_empty(), "a tone curve"),
        ];
        for (_, part) in parts.iter().filter(|(is_there, _)| *is_there) {
            write!(f, ", {part}")?;
        }
        Ok(())
    }
}

/// The camera, measured under one light.
#[derive(Clone, PartialEq, Debug)]
pub struct CalibrationLight {
    /// As EXIF numbers light sources: 17 is A, and 21 is D65.
    pub illuminant: u16,
    /// From XYZ to the colours of a reference camera of this model.
    pub color_matrix: Matrix64,
    /// From the reference camera's white-balanced colours to XYZ under D50.
    pub forward_matrix: Option<Matrix64>,
    /// From the reference camera's colours to this camera's.
    pub camera_calibration: Matrix64,
    /// Corrects what the matrices leave wrong.
    pub hue_map: Option<HsvTable>,
}

impl CalibrationLight {
    pub fn new(illuminant: u16, color_matrix: Matrix64) -> Self {
        Self { illuminant, color_matrix, forward_matrix: None, camera_calibration: matrix::IDENTITY, hue_map: None }
    }
}

/// The white balance that the photo was taken with.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum AsShot {
    /// The samples of a grey, with green at 1.
    Neutral([f64; 3]),
    /// The chromaticity of the light.
    WhiteXy([f64; 2]),
    Unknown,
}
