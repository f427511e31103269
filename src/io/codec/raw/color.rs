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

/// `main` is the first directory.
pub fn from_dng(main: &Directory, notes: &mut Vec<String>) -> Calibration {
    let (profile, damaged) = Calibration::from_profile_tags(main);
    notes.extend(damaged.iter().map(|part| format!("The {part} of this file's profile is damaged, and is left out.")));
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
        let analog_balance = balance([red, green, blue]).unwrap_or([1.0; 3]);
        return Calibration { lights, analog_balance, as_shot: AsShot::Neutral([1.0; 3]), ..Calibration::default() };
    }
    Calibration { lights, as_shot: neutral([red, green, blue].map(f64::recip)), ..Calibration::default() }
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
