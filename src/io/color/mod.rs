//! What a file's samples mean as colours.

mod convert;
mod from_profile;
mod icc;
pub mod matrix;
mod peak;
mod proof;
mod space;
mod transfer;

use moxcms::DataColorSpace;

pub(super) use convert::{from_linear_srgb, to_srgb_bytes};
pub(super) use icc::is_ours as is_our_profile;
pub use matrix::Matrix;
pub use proof::{DeviceGamut, Intent, PROOF_GRID, ProofOptions};
pub use space::ColorSpace;
pub(super) use transfer::WHITE_NITS;
pub use transfer::{CURVE_LEN, Curve, srgb_decode, srgb_encode};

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
    /// A statement that makes no sense, such as "The chromaticities are not valid".
    Unusable(&'static str),
    /// The raster holds four inks and perhaps alpha, with full scale for full ink. The profile is optional.
    Cmyk(Option<Vec<u8>>),
    /// Full scale is 0 to 100 for L*, and -128 to 127 for a* and b*. The white is XYZ.
    Lab {
        white: [f64; 3],
    },
}

impl Tag {
    pub fn from_icc(profile: Option<Vec<u8>>) -> Self {
        profile.map_or(Self::Untagged, Self::Icc)
    }

    /// The space, if a curve and a matrix describe it.
    pub fn rgb_space(&self) -> Option<ColorSpace> {
        match self {
            Self::Untagged => Some(ColorSpace::srgb()),
            Self::Icc(bytes) => {
                let profile = icc::parse(bytes)?;
                from_profile::hdr_space(&profile).or_else(|| from_profile::rgb_space(&profile, bytes))
            }
            Self::Cicp { primaries, transfer } => ColorSpace::from_cicp(*primaries, *transfer),
            Self::Space(space) => Some(space.clone()),
            Self::Unusable(_) | Self::Cmyk(_) | Self::Lab { .. } => None,
        }
    }
}

/// Finds the samples' space, converting them only if they have none. A tag that cannot be used gets a note.
pub(super) fn interpret(raster: Raster, tag: Tag, notes: &mut Vec<String>) -> (Raster, ColorSpace) {
    let (mut raster, space) = match tag {
        Tag::Untagged => (raster, ColorSpace::srgb()),
        Tag::Space(space) => (raster, space),
        Tag::Unusable(problem) => (raster, assume_srgb(problem, notes)),
        Tag::Cicp { primaries, transfer } => {
            let problem = format!("The colour tag (CICP {primaries}/{transfer}) is not supported");
            (raster, ColorSpace::from_cicp(primaries, transfer).unwrap_or_else(|| assume_srgb(&problem, notes)))
        }
        Tag::Icc(bytes) => interpret_profile(raster, &bytes, notes),
        Tag::Cmyk(bytes) => interpret_inks(&raster, bytes.as_deref(), notes),
        Tag::Lab { white } => convert::from_lab(&raster, white),
    };
    let space = convert::linearize_floats(&mut raster, space);
    (raster, space)
}

fn assume_srgb(problem: &str, notes: &mut Vec<String>) -> ColorSpace {
    notes.push(format!("{problem}, so sRGB is assumed."));
    ColorSpace::srgb()
}

fn interpret_profile(raster: Raster, bytes: &[u8], notes: &mut Vec<String>) -> (Raster, ColorSpace) {
    const DAMAGED: &str = "The colour profile is damaged";
    let Some(profile) = icc::parse(bytes) else { return (raster, assume_srgb(DAMAGED, notes)) };
    let is_grey = raster.color_channels() == 1;
    let space = match profile.color_space {
        DataColorSpace::Gray if is_grey => from_profile::grey_space(&profile),
        DataColorSpace::Rgb => {
            let hdr = from_profile::hdr_space(&profile);
            let needs_table = hdr.is_none() && !is_grey && icc::has_lookup_table(&profile);
            if needs_table && let Some(converted) = convert::through_table(&raster, 3, &profile) {
                return converted;
            }
            hdr.or_else(|| from_profile::rgb_space(&profile, bytes))
        }
        _ => return (raster, assume_srgb("The colour profile is for another kind of image", notes)),
    };
    (raster, space.unwrap_or_else(|| assume_srgb(DAMAGED, notes)))
}

fn interpret_inks(raster: &Raster, bytes: Option<&[u8]>, notes: &mut Vec<String>) -> (Raster, ColorSpace) {
    if let Some(profile) = bytes.and_then(icc::parse)
        && profile.color_space == DataColorSpace::Cmyk
        && let Some(converted) = convert::through_table(raster, 4, &profile)
    {
        return converted;
    }
    let problem = if bytes.is_some() { "a damaged or unsuitable" } else { "no" };
    notes.push(format!("This CMYK image has {problem} colour profile, so its colours are approximate."));
    (convert::plain_cmyk(raster), ColorSpace::srgb())
}
