//! A RAW file's colour calibration, from a DNG's tags or from rawler's table of cameras.

use rawler::RawImage;

use crate::io::color::matrix::{self, Matrix64};
use crate::io::ifd::Directory;
use crate::io::{AsShot, Calibration, CalibrationLight, Mosaic};

const ANALOG_BALANCE: u16 = 50727;
const AS_SHOT_NEUTRAL: u16 = 50728;
const AS_SHOT_WHITE_XY: u16 = 50729;
const BASELINE_EXPOSURE: u16 = 50730;
const CAMERA_SIGNATURE: u16 = 50931;
const PROFILE_SIGNATURE: u16 = 50932;

/// The tags of one light.
struct LightTags {
    illuminant: u16,
    color_matrix: u16,
    forward_matrix: u16,
    camera_calibration: u16,
}

const LIGHTS: [LightTags; 3] = [
    LightTags { illuminant: 50778, color_matrix: 50721, forward_matrix: 50964, camera_calibration: 50723 },
    LightTags { illuminant: 50779, color_matrix: 50722, forward_matrix: 50965, camera_calibration: 50724 },
    LightTags { illuminant: 52529, color_matrix: 52531, forward_matrix: 52532, camera_calibration: 52530 },
];

const STANDARD_A: u16 = 17;
const D65: u16 = 21;
/// D65, D55, D75, daylight, flash and D50.
const DAYLIGHTS: [u16; 6] = [D65, 20, 22, 1, 4, 23];

/// `main` is the first directory.
pub fn from_dng(main: &Directory) -> Calibration {
    // A calibration holds only for the matrices that it was measured against.
    let is_calibrated = main.bytes(CAMERA_SIGNATURE) == main.bytes(PROFILE_SIGNATURE);
    let light = |tags: &LightTags| {
        let own_calibration = if is_calibrated { usable_matrix(&main.reals(tags.camera_calibration)) } else { None };
        Some(CalibrationLight {
            illuminant: main.number(tags.illuminant).map_or(D65, |code| code as u16),
            color_matrix: usable_matrix(&main.reals(tags.color_matrix))?,
            forward_matrix: usable_matrix(&main.reals(tags.forward_matrix)),
            camera_calibration: own_calibration.unwrap_or(matrix::IDENTITY),
        })
    };
    let as_shot = match (&main.reals(AS_SHOT_NEUTRAL)[..], &main.reals(AS_SHOT_WHITE_XY)[..]) {
        (&[red, green, blue], _) => neutral([red, green, blue]),
        (_, &[x, y]) if x > 0.0 && y > 0.0 && x + y < 1.0 => AsShot::WhiteXy([x, y]),
        _ => AsShot::Unknown,
    };
    let analog_balance = main.reals(ANALOG_BALANCE).try_into().ok().filter(|&gains| balance(gains).is_some());
    Calibration {
        lights: LIGHTS.iter().filter_map(light).collect(),
        analog_balance: analog_balance.unwrap_or([1.0; 3]),
        as_shot,
    }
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
        return Calibration { lights, analog_balance, as_shot: AsShot::Neutral([1.0; 3]) };
    }
    Calibration { lights, analog_balance: [1.0; 3], as_shot: neutral([red, green, blue].map(f64::recip)) }
}

pub fn lights_of(camera: &rawler::decoders::Camera) -> Vec<CalibrationLight> {
    let mut lights = Vec::new();
    for (&illuminant, numbers) in &camera.color_matrix {
        let numbers: Vec<f64> = numbers.iter().copied().map(f64::from).collect();
        if let Some(color_matrix) = usable_matrix(&numbers) {
            lights.push(CalibrationLight {
                illuminant: illuminant as u16,
                color_matrix,
                forward_matrix: None,
                camera_calibration: matrix::IDENTITY,
            });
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
    let (to_srgb, daylight) = from_xyz.and_then(under_daylight).unwrap_or_else(|| {
        notes.push("There is no colour matrix for this camera, so its colours are approximate.".to_owned());
        (matrix::IDENTITY, [1.0; 3])
    });
    let grey = match calibration.as_shot {
        AsShot::Neutral(grey) => Some(grey),
        AsShot::WhiteXy(white) => from_xyz.map(|from_xyz| matrix::apply(from_xyz, matrix::xyz(white))),
        AsShot::Unknown => None,
    };
    let white_balance = grey.and_then(|grey| balance(grey.map(f64::recip))).unwrap_or_else(|| {
        notes.push("The file has no white balance, so daylight is assumed.".to_owned());
        daylight
    });
    mosaic.to_srgb = matrix::narrow(to_srgb);
    mosaic.white_balance = white_balance.map(|gain| gain as f32);
    mosaic.calibration = calibration;
}

/// The matrix from balanced colours to sRGB, and the gains that balance D65.
fn under_daylight(from_xyz: Matrix64) -> Option<(Matrix64, [f64; 3])> {
    let working_to_own = matrix::multiply(from_xyz, matrix::to_xyz(matrix::SRGB));
    let white = matrix::apply(working_to_own, [1.0; 3]);
    let to_srgb = matrix::invert([0, 1, 2].map(|row| working_to_own[row].map(|v| v / white[row])));
    let gains = balance(white.map(f64::recip))?;
    matrix::is_usable(to_srgb).then_some((to_srgb, gains))
}

fn usable_matrix(numbers: &[f64]) -> Option<Matrix64> {
    let rows: Matrix64 = *numbers.as_chunks().0.first_chunk()?;
    matrix::is_usable(rows).then_some(rows)
}

fn neutral(grey: [f64; 3]) -> AsShot {
    balance(grey).map_or(AsShot::Unknown, AsShot::Neutral)
}

/// With green at 1, if that is plausible.
fn balance(gains: [f64; 3]) -> Option<[f64; 3]> {
    let gains = gains.map(|gain| gain / gains[1]);
    gains.iter().all(|gain| (0.01..100.0).contains(gain)).then_some(gains)
}
