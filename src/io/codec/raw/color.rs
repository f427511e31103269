//! A RAW file's colour calibration, from a DNG's tags or from rawler's table of cameras.

use rawler::RawImage;

use crate::io::color::matrix::{self, Matrix64};
use crate::io::ifd::Directory;
use crate::io::raw::usable_matrix;
use crate::io::{AsShot, Calibration, CalibrationLight, CameraModel, Mosaic};

const ANALOG_BALANCE: u16 = 50727;
const AS_SHOT_NEUTRAL: u16 = 50728;
const AS_SHOT_WHITE_XY: u16 = 50729;
const BASELINE_EXPOSURE: u16 = 50730;

const STANDARD_A: u16 = 17;
const D65: u16 = 21;
/// D65, D55, D75, daylight, flash and D50.
const DAYLIGHTS: [u16; 6] = [D65, 20, 22, 1, 4, 23];

/// Over green's. No light needs more, and rawler gives 60 for the red of a Kodak Z981.
const MOST_GAIN: f64 = 20.0;

/// `main` is the first directory.
pub fn from_dng(main: &Directory, notes: &mut Vec<String>) -> Calibration {
    let (profile, damaged) = Calibration::from_profile_tags(main);
    notes.extend(
        damaged.iter().map(|part| format!("The {part} of this file's profile is not usable, and is left out.")),
    );
    let as_shot = match (&main.reals(AS_SHOT_NEUTRAL)[..], &main.reals(AS_SHOT_WHITE_XY)[..]) {
        (&[red, green, blue], _) => neutral([red, green, blue]),
        (_, &[x, y]) if x > 0.0 && y > 0.0 && x + y < 1.0 => AsShot::WhiteXy([x, y]),
        _ => AsShot::Unknown,
    };
    let analog_balance = main.reals(ANALOG_BALANCE).try_into().ok().filter(|&gains| balance(gains).is_some());
    Calibration { analog_balance: analog_balance.unwrap_or([1.0; 3]), as_shot, ..profile }
}

pub fn baseline_ev(main: &Directory) -> f32 {
    main.reals(BASELINE_EXPOSURE).first().filter(|ev| ev.abs() <= 16.0).map_or(0.0, |&ev| ev as f32)
}

pub fn from_camera(image: &RawImage) -> Calibration {
    let lights = lights_of(&image.camera);
    let [red, green, blue, _] = image.wb_coeffs.map(f64::from);
    // The Nikon D1 balances its samples before it stores them, and states the gains all the same.
    if image.model == "NIKON D1" {
        return balanced_already(lights, [red, green, blue]);
    }
    // Sony's smaller RAW sizes are balanced too, and rawler does not say by which gains.
    if image.cpp == 3 && [red, green, blue] == [1.0; 3] {
        let daylight = lights.iter().find(|light| light.illuminant == D65);
        let grey = daylight.map_or([1.0; 3], |light| matrix::apply(light.color_matrix, matrix::xyz(matrix::D65)));
        return balanced_already(lights, grey.map(f64::recip));
    }
    let is_misread = red.max(blue) > MOST_GAIN * green;
    let as_shot = if is_misread { AsShot::Unknown } else { neutral([red, green, blue].map(f64::recip)) };
    Calibration { lights, as_shot, ..Calibration::default() }
}

/// For samples that the camera has multiplied by these gains.
fn balanced_already(lights: Vec<CalibrationLight>, gains: [f64; 3]) -> Calibration {
    let analog_balance = balance(gains).unwrap_or([1.0; 3]);
    Calibration { lights, analog_balance, as_shot: AsShot::Neutral([1.0; 3]), ..Calibration::default() }
}

pub fn lights_of(camera: &rawler::decoders::Camera) -> Vec<CalibrationLight> {
    let mut lights = Vec::new();
    for (&illuminant, numbers) in &camera.color_matrix {
        let numbers: Vec<f64> = numbers.iter().copied().map(f64::from).collect();
        if let Some(color_matrix) = usable_matrix(&numbers) {
            lights.push(CalibrationLight::new(illuminant as u16, color_matrix));
        }
    }
    lights.sort_by_key(|light| light.illuminant);
    lights
}

/// Gives the mosaic its calibration, its matrix to sRGB and its white balance.
pub fn calibrate(mosaic: &mut Mosaic, calibration: Calibration, notes: &mut Vec<String>) {
    // The matrix measured nearest to daylight serves any light once the white is balanced.
    let rank = |light: &&CalibrationLight| {
        let order = DAYLIGHTS.iter().position(|&daylight| daylight == light.illuminant);
        (order.unwrap_or(if light.illuminant == STANDARD_A { 7 } else { 6 }), light.illuminant)
    };
    let from_xyz = calibration.lights.iter().rev().min_by_key(rank).map(|light| light.color_matrix);
    let to_srgb = from_xyz.and_then(under_daylight).unwrap_or_else(|| {
        notes.push("There is no colour matrix for this camera, so its colours are approximate.".to_owned());
        matrix::IDENTITY
    });
    mosaic.to_srgb = matrix::narrow(to_srgb);
    mosaic.calibration = calibration;
    let grey_under = |white| CameraModel::of(mosaic).neutral_of(matrix::xyz(white));
    let grey = match mosaic.calibration.as_shot {
        AsShot::Neutral(grey) => grey,
        AsShot::WhiteXy(white) => grey_under(white),
        AsShot::Unknown => {
            notes.push("The file has no white balance, so daylight is assumed.".to_owned());
            grey_under(matrix::D65)
        }
    };
    mosaic.white_balance = grey.map(|channel| channel.recip() as f32);
}

/// The matrix from balanced colours to sRGB.
fn under_daylight(from_xyz: Matrix64) -> Option<Matrix64> {
    let working_to_own = matrix::multiply(from_xyz, matrix::to_xyz(matrix::SRGB));
    let white = matrix::apply(working_to_own, [1.0; 3]);
    let to_srgb = matrix::invert([0, 1, 2].map(|row| working_to_own[row].map(|v| v / white[row])));
    (balance(white).is_some() && matrix::is_usable(to_srgb)).then_some(to_srgb)
}

fn neutral(grey: [f64; 3]) -> AsShot {
    balance(grey).map_or(AsShot::Unknown, AsShot::Neutral)
}

/// With green at 1, if that is plausible.
fn balance(gains: [f64; 3]) -> Option<[f64; 3]> {
    let gains = gains.map(|gain| gain / gains[1]);
    gains.iter().all(|gain| (0.01..100.0).contains(gain)).then_some(gains)
}

#[cfg(test)]
mod tests {
    use rawler::pixarray::PixU16;
    use rawler::rawimage::{RawPhotometricInterpretation, WhiteLevel};

    use super::*;
    use crate::io::Illuminant;

    /// With three channels.
    fn sony_with_gains([red, green, blue]: [f32; 3]) -> Mosaic {
        let mut cameras = rawler::global_loader().get_cameras().values();
        let camera = cameras.find(|camera| camera.model == "ILCE-7M4").unwrap().clone();
        let camera = rawler::decoders::Camera { active_area: None, crop_area: None, ..camera };
        let photometric = RawPhotometricInterpretation::LinearRaw;
        let white = Some(WhiteLevel::new([15360; 3]));
        let gains = [red, green, blue, f32::NAN];
        let image = RawImage::new(camera, PixU16::new(3, 1), 3, gains, photometric, None, white, false);
        let mut mosaic = Mosaic::default();
        calibrate(&mut mosaic, from_camera(&image), &mut Vec::new());
        mosaic
    }

    #[test]
    fn samples_that_are_balanced_already_get_the_matrix_and_the_temperature_of_daylight() {
        let mosaic = sony_with_gains([1.0; 3]);
        let camera = CameraModel::of(&mosaic);
        let Illuminant { kelvin, tint } = camera.light_of([1.0; 3]);
        assert!((kelvin - 6504.0).abs() < 20.0 && (tint - 9.6).abs() < 0.5, "{kelvin} K and {tint}");
        assert!(matrix::is_close(camera.to_srgb([1.0; 3]).unwrap(), matrix::widen(mosaic.to_srgb)));
    }

    #[test]
    fn gains_that_no_light_needs_give_way_to_daylight() {
        assert_eq!(sony_with_gains([60.6, 1.0, 15.7]).calibration.as_shot, AsShot::Unknown);
        assert_eq!(sony_with_gains([1.0, 1.0, 8.0]).white_balance, [1.0, 1.0, 8.0]);
    }
}
