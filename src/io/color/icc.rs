//! Reading and writing ICC profiles.

use moxcms::{ColorProfile, LocalizableString, Matrix3d, ParsingOptions, ProfileText, ToneReprCurve, Xyzd};

use super::matrix::{self, Matrix64};
use crate::io::error::{Cause, Result};
use crate::io::unwind;

/// The sRGB curve in the ICC's parametric form.
pub const SRGB_PARAMETERS: [f32; 5] = [2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045];

/// A fixed date makes the same export give the same bytes.
const CREATED: [u16; 6] = [2026, 1, 1, 0, 0, 0];
const CREATED_AT: std::ops::Range<usize> = 24..36;
const COPYRIGHT: &str = "No copyright, use freely";

/// Whether [`encode`] made this profile.
pub fn is_ours(bytes: &[u8]) -> bool {
    let copyright: Vec<u8> = COPYRIGHT.encode_utf16().flat_map(u16::to_be_bytes).collect();
    bytes.get(CREATED_AT) == Some(CREATED.map(u16::to_be_bytes).as_flattened())
        && bytes.windows(copyright.len()).any(|text| text == copyright)
}

pub fn parse(bytes: &[u8]) -> Option<ColorProfile> {
    // Press profiles and finely sampled curves exceed the parser's defaults.
    let options =
        ParsingOptions { max_profile_size: 64 << 20, max_allowed_clut_size: 32 << 20, max_allowed_trc_size: 1 << 18 };
    unwind::catch(|| ColorProfile::new_from_slice_with_options(bytes, options)).ok()?.ok()
}

pub fn name(profile: &ColorProfile) -> String {
    let text = match &profile.description {
        Some(ProfileText::PlainString(text)) => text,
        Some(ProfileText::Description(text)) => &text.ascii_string,
        Some(ProfileText::Localizable(texts)) => {
            texts.iter().find(|text| text.language == "en").or(texts.first()).map_or("", |text| &text.value)
        }
        None => "",
    };
    let text: String = text.chars().filter(|c| !c.is_control()).take(80).collect();
    if text.trim().is_empty() { "Unnamed profile".to_owned() } else { text.trim().to_owned() }
}

pub fn has_lookup_table(profile: &ColorProfile) -> bool {
    profile.lut_a_to_b_colorimetric.is_some() || profile.lut_a_to_b_perceptual.is_some()
}

/// A version 4 display profile with one parametric curve for all channels.
pub fn build(name: &str, to_srgb: Matrix64, parameters: Vec<f32>) -> ColorProfile {
    let text = |text: &str| {
        Some(ProfileText::Localizable(vec![LocalizableString::new("en".into(), "US".into(), text.into())]))
    };
    let xyz = |[x, y, z]: [f64; 3]| Xyzd { x, y, z };
    let adaptation = matrix::adapt(matrix::xyz(matrix::D65), matrix::D50_XYZ);
    let colorants = matrix::multiply(adaptation, matrix::multiply(matrix::to_xyz(matrix::SRGB), to_srgb));

    let mut profile = ColorProfile::new_srgb();
    let [red, green, blue] = matrix::transpose(colorants).map(xyz);
    profile.red_colorant = red;
    profile.green_colorant = green;
    profile.blue_colorant = blue;
    for tone in [&mut profile.red_trc, &mut profile.green_trc, &mut profile.blue_trc] {
        *tone = Some(ToneReprCurve::Parametric(parameters.clone()));
    }
    profile.media_white_point = Some(xyz(matrix::D50_XYZ));
    profile.chromatic_adaptation = Some(Matrix3d { v: adaptation });
    profile.cicp = None;
    profile.description = text(name);
    profile.copyright = text(COPYRIGHT);
    profile
}

pub fn encode(name: &str, to_srgb: Matrix64, parameters: Vec<f32>) -> Result<Vec<u8>> {
    let mut bytes = align_tags(&build(name, to_srgb, parameters).encode().map_err(Cause::other)?);
    bytes[CREATED_AT].copy_from_slice(CREATED.map(u16::to_be_bytes).as_flattened());
    // Readers insist that the white is D50 to the bit.
    bytes[68..80].copy_from_slice([0xF6D6u32, 0x1_0000, 0xD32D].map(u32::to_be_bytes).as_flattened());

    let len = bytes.len() as u32;
    bytes[..4].copy_from_slice(&len.to_be_bytes());
    Ok(bytes)
}

/// The standard puts each tag on a multiple of four bytes, and libpng checks. moxcms does not pad its texts.
fn align_tags(profile: &[u8]) -> Vec<u8> {
    const TABLE: usize = 132;
    const ENTRY: usize = 12;
    let number = |at: usize| profile[at..at + 4].iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
    let mut aligned = profile[..TABLE + ENTRY * number(TABLE - 4)].to_vec();
    for entry in (TABLE..aligned.len()).step_by(ENTRY) {
        let offset = aligned.len() as u32;
        aligned[entry + 4..entry + 8].copy_from_slice(&offset.to_be_bytes());
        aligned.extend_from_slice(&profile[number(entry + 4)..][..number(entry + 8)]);
        aligned.resize(aligned.len().next_multiple_of(4), 0);
    }
    aligned
}
