//! How a camera sees colours, in the terms of the DNG specification.

use crate::io::matrix::Matrix64;

#[derive(Clone, PartialEq, Debug)]
pub struct Calibration {
    /// Up to three, in the file's order. A monochrome sensor has none.
    pub lights: Vec<CalibrationLight>,
    /// The gains that the camera has applied to its samples already.
    pub analog_balance: [f64; 3],
    pub as_shot: AsShot,
}

impl Default for Calibration {
    fn default() -> Self {
        Self { lights: Vec::new(), analog_balance: [1.0; 3], as_shot: AsShot::Unknown }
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
