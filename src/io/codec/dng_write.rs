//! DNG out: a linear one of floats, whose "camera" sees the primaries of Rec. 2020.

use super::raw_probe::DNG_VERSION;
use super::{EncoderInput, tiff_write};
use crate::io::error::Result;
use crate::io::ifd::{kind, tag};
use crate::io::matrix;

const BACKWARD_VERSION: u16 = 50707;
const UNIQUE_CAMERA_MODEL: u16 = 50708;
const WHITE_LEVEL: u16 = 50717;
const COLOR_MATRIX: u16 = 50721;
const AS_SHOT_NEUTRAL: u16 = 50728;
const BASELINE_EXPOSURE: u16 = 50730;
const CALIBRATION_ILLUMINANT: u16 = 50778;
const DEFAULT_BLACK_RENDER: u16 = 51110;
const LINEAR_RAW: u64 = 34892;
const D65: u64 = 21;

/// The raster has three channels up to 1, and is to be shown this many stops brighter.
pub fn encode(export: &EncoderInput, baseline_stops: i32) -> Result<Vec<u8>> {
    let ratio = |value: f64| [u64::from((value * 1e6).round() as i32 as u32), 1_000_000];
    let from_xyz = matrix::invert(matrix::to_xyz(matrix::REC_2020));
    tiff_write::encode_with(export, |main| {
        main.fields.remove(&tag::ICC);
        // Floats came with version 1.4.
        main.set(DNG_VERSION, kind::BYTE, &[1, 4, 0, 0]);
        main.set(BACKWARD_VERSION, kind::BYTE, &[1, 4, 0, 0]);
        main.set_bytes(UNIQUE_CAMERA_MODEL, kind::ASCII, b"Darkslide merge\0");
        main.set(tag::SUBFILE_TYPE, kind::LONG, &[0]);
        main.set(tag::ORIENTATION, kind::SHORT, &[1]);
        main.set(tag::PHOTOMETRIC, kind::SHORT, &[LINEAR_RAW]);
        main.set(WHITE_LEVEL, kind::SHORT, &[1; 3]);
        main.set(
            COLOR_MATRIX,
            kind::SIGNED_RATIONAL,
            &from_xyz.as_flattened().iter().copied().flat_map(ratio).collect::<Vec<_>>(),
        );
        main.set(CALIBRATION_ILLUMINANT, kind::SHORT, &[D65]);
        main.set(AS_SHOT_NEUTRAL, kind::RATIONAL, &[1; 6]);
        main.set(BASELINE_EXPOSURE, kind::SIGNED_RATIONAL, &ratio(baseline_stops.into()));
        main.set(DEFAULT_BLACK_RENDER, kind::LONG, &[1]);
    })
}
