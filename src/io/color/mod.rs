//! What a file's samples mean as colours.

mod convert;
mod icc;
pub mod matrix;
mod space;
mod transfer;

use moxcms::DataColorSpace;

pub(super) use icc::is_ours as is_our_profile;
pub use matrix::Matrix;
pub use space::ColorSpace;
pub use transfer::{CURVE_LEN, Curve};

use super::Raster;

/// What a file says about its colours.
#[derive(Default)]
pub(super) enum Tag {
    #[default]
    Untagged,
    Icc(Vec<u8>),
    /// The code points of ITU-T H.273.
    Cicp {
        primaries: u16,
        transfer: u16,
    },
    Space(ColorSpace),
    /// The raster holds four inks and perhaps alpha, with full scale for full ink. The profile is optional.
    Cmyk(Option<Vec<u8>>),
}

impl Tag {
    pub fn from_icc(profile: Option<Vec<u8>>) -> Self {
        profile.map_or(Self::Untagged, Self::Icc)
    }
}

/// Finds the samples' space, converting them only if they have none. A tag that cannot be used gets a note.
pub(super) fn interpret(raster: Raster, tag: Tag, notes: &mut Vec<String>) -> (Raster, ColorSpace) {
    let mut assume_srgb = |problem: &str| {
        notes.push(format!("{problem}, so sRGB is assumed."));
        ColorSpace::srgb()
    };
    let (mut raster, space) = match tag {
        Tag::Untagged => (raster, ColorSpace::srgb()),
        Tag::Space(space) => (raster, space),
        Tag::Cicp { primaries, transfer } => {
            let unknown = || assume_srgb(&format!("The colour tag (CICP {primaries}/{transfer}) is not supported"));
            (raster, ColorSpace::from_cicp(primaries, transfer).unwrap_or_else(unknown))
        }
        Tag::Icc(bytes) => match with_profile(&raster, &bytes) {
            Ok((converted, space)) => (converted.unwrap_or(raster), space),
            Err(problem) => (raster, assume_srgb(problem)),
        },
        Tag::Cmyk(bytes) => {
            let profile = bytes.as_deref().and_then(icc::parse).filter(|p| p.color_space == DataColorSpace::Cmyk);
            profile.and_then(|profile| convert::through_table(&raster, 4, &profile)).unwrap_or_else(|| {
                let problem = if bytes.is_some() { "a damaged or unsuitable" } else { "no" };
                notes.push(format!("This CMYK image has {problem} colour profile, so its colours are approximate."));
                (convert::plain_cmyk(&raster), ColorSpace::srgb())
            })
        }
    };
    let space = convert::linearize_floats(&mut raster, space);
    (raster, space)
}

fn with_profile(raster: &Raster, bytes: &[u8]) -> Result<(Option<Raster>, ColorSpace), &'static str> {
    const DAMAGED: &str = "The colour profile is damaged";
    let profile = icc::parse(bytes).ok_or(DAMAGED)?;
    let space = match profile.color_space {
        DataColorSpace::Gray if raster.channels < 3 => icc::grey_space(&profile),
        DataColorSpace::Rgb => {
            let hdr = icc::hdr_space(&profile);
            if hdr.is_none()
                && raster.channels >= 3
                && icc::has_lookup_table(&profile)
                && let Some((converted, space)) = convert::through_table(raster, 3, &profile)
            {
                return Ok((Some(converted), space));
            }
            hdr.or_else(|| icc::rgb_space(&profile, bytes))
        }
        _ => return Err("The colour profile is for another kind of image"),
    };
    Ok((None, space.ok_or(DAMAGED)?))
}
