//! Tests of the module as its callers see it, and the steps that they share.

mod bad_input;
#[cfg(feature = "raw")]
mod cameras;
mod color;
mod exr;
mod formats;
mod metadata;
mod photos;
mod psd;
#[cfg(feature = "raw")]
mod raw;
mod tiff;
mod writes;

use std::sync::atomic::AtomicBool;

use super::raster::{Sample, each_depth};
use super::*;

/// Files in the formats that are read but not written. `tests/fixtures/formats/make.py` makes them.
macro_rules! fixture {
    ($name:literal) => {
        &include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/formats/", $name))[..]
    };
}
use fixture;

fn encoding(format: Format, depth: Depth) -> FileOptions {
    FileOptions {
        format,
        depth,
        quality: 95,
        // A lossy one takes only two colour spaces.
        lossless: format == Format::JpegXl,
        ..FileOptions::new(format)
    }
}

fn encode_from(source: &Source, raster: &Raster, encoding: &FileOptions) -> Vec<u8> {
    save::encode(raster, encoding, source, &AtomicBool::new(false)).unwrap()
}

fn encode(raster: &Raster, encoding: &FileOptions) -> Vec<u8> {
    encode_from(&Source::from_raster(raster.clone()), raster, encoding)
}

#[track_caller]
fn decode(file: &[u8]) -> Source {
    open::decode(file).unwrap()
}

#[track_caller]
fn refusal(file: &[u8]) -> String {
    open::decode(file).map(|source| (source.raster.width, source.raster.height)).unwrap_err().to_string()
}

fn units(raster: &Raster) -> Vec<f32> {
    each_depth!(&raster.samples, values => values.iter().map(|value| value.to_unit()).collect())
}

/// The mean difference, in 8-bit levels.
#[track_caller]
fn distance(a: &Raster, b: &Raster) -> f32 {
    assert_eq!((a.width, a.height, a.channels), (b.width, b.height, b.channels));
    let (a, b) = (units(a), units(b));
    a.iter().zip(&b).map(|(a, b)| (a - b).abs()).sum::<f32>() / a.len() as f32 * 255.0
}

/// A stored colour as linear sRGB.
fn to_linear(space: &ColorSpace, stored: [f64; 3]) -> [f64; 3] {
    let linear = [0, 1, 2].map(|c| match (&space.curve, stored[c]) {
        (Curve::Linear, x) => x,
        (Curve::Srgb, x @ ..=0.04045) => x / 12.92,
        (Curve::Srgb, x) => ((x + 0.055) / 1.055).powf(2.4),
        (Curve::Table(table), x) => table[c * CURVE_LEN + (x * 65535.0).round() as usize].into(),
    });
    space.to_srgb.map_or(linear, |m| m.map(|row| row.iter().zip(linear).map(|(&m, v)| f64::from(m) * v).sum()))
}

/// The colour of a pixel of an RGB photo, as linear sRGB.
fn light_at(source: &Source, pixel: usize) -> [f64; 3] {
    let stored = &units(&source.raster)[pixel * usize::from(source.raster.channels)..];
    to_linear(&source.space, [0, 1, 2].map(|color| stored[color].into()))
}

#[track_caller]
fn assert_near(found: [f64; 3], expected: [f64; 3], tolerance: f64) {
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance), "{found:?} is not {expected:?}");
}

fn contains(file: &[u8], part: &[u8]) -> bool {
    file.windows(part.len()).any(|window| window == part)
}

#[track_caller]
fn position(file: &[u8], part: &[u8]) -> usize {
    file.windows(part.len()).position(|window| window == part).unwrap()
}
