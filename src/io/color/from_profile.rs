//! From an ICC profile to a curve and a matrix.

use std::path::Path;

use moxcms::{ColorProfile, DataColorSpace, ToneReprCurve};

use super::space::{ColorSpace, Origin};
use super::transfer::{self, Curve};
use super::{icc, matrix};
use crate::io::error::{Cause, Error};
use crate::io::read_limited;

const MAX_PROFILE_LEN: u64 = 64 << 20;

impl ColorSpace {
    /// Reads a display's profile.
    pub fn from_icc_file(path: &Path) -> Result<Self, Error> {
        let read = || {
            let (profile, bytes) = read_file(path)?;
            rgb_space(&profile, &bytes)
                .ok_or(Cause::other("a display profile must be RGB, with a matrix and tone curves"))
        };
        read().map_err(|cause| Error::reading(path, cause))
    }
}

/// The profile in a file, and its bytes.
pub fn read_file(path: &Path) -> Result<(ColorProfile, Vec<u8>), Cause> {
    let bytes = read_limited(path, MAX_PROFILE_LEN)?;
    let profile = icc::parse(&bytes).ok_or(Cause::other("it is not an ICC profile, or it is damaged"))?;
    Ok((profile, bytes))
}

/// PQ and HLG, which a profile can name but its curves can only approximate.
pub fn hdr_space(profile: &ColorProfile) -> Option<ColorSpace> {
    let cicp = profile.cicp?;
    match cicp.transfer_characteristics as u16 {
        transfer @ (16 | 18) => ColorSpace::from_cicp(cicp.color_primaries as u16, transfer),
        _ => None,
    }
}

pub fn rgb_space(profile: &ColorProfile, bytes: &[u8]) -> Option<ColorSpace> {
    if profile.color_space != DataColorSpace::Rgb {
        return None;
    }
    let colorants = [profile.red_colorant, profile.green_colorant, profile.blue_colorant].map(|c| [c.x, c.y, c.z]);
    let to_srgb = matrix::to_srgb(matrix::transpose(colorants));
    if !matrix::is_usable(to_srgb) {
        return None;
    }
    let curve = curve([profile.red_trc.as_ref()?, profile.green_trc.as_ref()?, profile.blue_trc.as_ref()?])?;
    Some(ColorSpace::new(&icc::name(profile), curve, to_srgb, Origin::Profile(bytes.into())))
}

pub fn grey_space(profile: &ColorProfile) -> Option<ColorSpace> {
    let tone = profile.gray_trc.as_ref()?;
    let curve = if profile.pcs == DataColorSpace::Lab {
        // The curve then gives CIE lightness, not luminance.
        Curve::from_fn(|_, x| transfer::lab_decode((evaluate(tone, x) + 0.16) / 1.16).max(0.0))
    } else {
        curve([tone; 3])?
    };
    Some(ColorSpace::new(&icc::name(profile), curve, matrix::IDENTITY, Origin::PrimariesOnly))
}

fn curve(tones: [&ToneReprCurve; 3]) -> Option<Curve> {
    let rises = |tone| evaluate(tone, 1.0) > evaluate(tone, 0.0);
    tones.into_iter().all(rises).then(|| Curve::from_fn(|channel, x| evaluate(tones[channel], x)))
}

/// In double precision, which the darkest entries of a 16-bit table need.
fn evaluate(tone: &ToneReprCurve, x: f64) -> f64 {
    let y = match tone {
        ToneReprCurve::Lut(points) => match points[..] {
            [] => x,
            [gamma] => x.powf(f64::from(gamma) / 256.0),
            _ => {
                let position = x * (points.len() - 1) as f64;
                let i = (position as usize).min(points.len() - 2);
                let (low, high) = (f64::from(points[i]), f64::from(points[i + 1]));
                (low + (high - low) * (position - i as f64)) / 65535.0
            }
        },
        ToneReprCurve::Parametric(parameters) => {
            let [g, a, b, c, d, e, f] = std::array::from_fn(|i| parameters.get(i).map_or(0.0, |&p| f64::from(p)));
            let power = || (a * x + b).max(0.0).powf(g);
            match parameters.len() {
                1 => x.powf(g),
                3 | 4 => power() + c,
                _ if x >= d => power() + e,
                _ => c * x + f,
            }
        }
    };
    if y.is_nan() { 0.0 } else { y.clamp(0.0, 1.0) }
}
