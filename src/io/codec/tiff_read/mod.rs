//! TIFF in: which of a file's images is the photo, and what its samples mean.
//!
//! The `tiff` crate reads too few of the layouts that people have, so the strips and tiles are put together here.
//! Each compression method is a crate's.

mod chunks;
pub mod codes;
mod compression;
mod fax;
mod photometric;
mod rows;

use self::chunks::Layout;
use self::codes::*;
use super::Decoded;
use crate::io::Metadata;
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::ifd::{Directory, Reader, tag};
use crate::io::orientation::Orientation;

pub use chunks::check_extents;
#[cfg(feature = "raw")]
pub use chunks::extents;
pub use compression::unpack_bits;

const OLD_SUBFILE_TYPE: u16 = 255;
/// More sub-directories than a pyramid has levels.
const MAX_CHILDREN: usize = 64;

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let reader = Reader::new(file).ok_or(Cause::Truncated)?;
    let first_offset = reader.chain().next().ok_or(Cause::Truncated)?;
    let first = reader.directory(first_offset).ok_or(Cause::Truncated)?;
    let offset = find_photo(&reader)?;
    let image = reader.directory(offset).ok_or(Cause::Truncated)?;
    if reader.is_cut_short(first_offset) || reader.is_cut_short(offset) {
        return Err(Cause::Truncated);
    }
    let layout = Layout::new(&image, reader.big_endian)?;
    check_extents(&image, file.len() as u64)?;

    let colors = color_channels(layout.photometric)?;
    if layout.channels < colors {
        return Err(Cause::unsupported(format_args!("TIFF with {} channels of this kind", layout.channels)));
    }
    let alpha = find_alpha(&image, colors, layout.channels);
    let wanted: Vec<usize> = (0..colors).chain(alpha.map(|alpha| alpha.channel)).collect();
    let mut raster = chunks::read(file, &image, &layout, &wanted)?;

    match layout.photometric {
        WHITE_IS_ZERO => raster.invert_channels(1),
        PALETTE => raster = photometric::look_up_palette(&raster, &image, layout.bits)?,
        YCBCR => photometric::ycbcr_to_rgb(&mut raster, &image, layout.bits),
        CIE_LAB => photometric::shift_signed_lab(&mut raster, layout.bits)?,
        _ => {}
    }
    if alpha.is_some_and(|alpha| alpha.is_premultiplied) {
        raster.unpremultiply();
    }

    // A file that starts with its thumbnail describes the photo there.
    let icc = image.bytes(tag::ICC).or(first.bytes(tag::ICC)).map(<[u8]>::to_vec);
    let color_tag = match layout.photometric {
        CMYK => Tag::Cmyk(icc),
        CIE_LAB | ICC_LAB => Tag::Lab { white: photometric::white_point(&image) },
        _ => Tag::from_icc(icc),
    };
    let mut decoded = Decoded::new(raster, color_tag, Metadata::from_file(file));
    if !first.fields.contains_key(&tag::ORIENTATION)
        && let Some(orientation) = image.number(tag::ORIENTATION)
    {
        decoded.orientation = Orientation::from_exif(orientation);
    }
    let later_pages = reader.chain().skip(1).filter(|&page| page != offset && is_full_size(&reader, page));
    Ok(decoded.first_of(1 + later_pages.count(), "pages"))
}

/// The colours of a RAW file's grey, RGB or YCbCr preview.
#[cfg(feature = "raw")]
pub fn decode_preview(file: &[u8], image: &Directory) -> Result<crate::io::Raster> {
    let layout = Layout::new(image, file.starts_with(b"MM"))?;
    let colors = color_channels(layout.photometric)?;
    if layout.channels < colors {
        return Err(Cause::damaged("its preview lacks a channel"));
    }
    let mut raster = chunks::read(file, image, &layout, &(0..colors).collect::<Vec<_>>())?;
    if layout.photometric == YCBCR {
        photometric::ycbcr_to_rgb(&mut raster, image, layout.bits);
    }
    Ok(raster)
}

/// The offset of the first image that is no thumbnail, or else of the largest one.
fn find_photo(reader: &Reader) -> Result<u64> {
    let pixels = |offset: u64| {
        let side = |tag| reader.number(offset, tag).unwrap_or(0);
        side(tag::WIDTH).saturating_mul(side(tag::HEIGHT))
    };
    let mut largest: Option<u64> = None;
    for page in reader.chain() {
        let mut best = page;
        let children = reader.directory(page).ok_or(Cause::Truncated)?.numbers(tag::SUB_DIRECTORIES);
        for child in children.into_iter().take(MAX_CHILDREN) {
            // A thumbnail must not stand in for a photo that has been cut off.
            if !is_full_size(reader, page) && reader.is_cut_short(child) {
                return Err(Cause::Truncated);
            }
            if pixels(child) > pixels(best) {
                best = child;
            }
        }
        if is_full_size(reader, best) {
            return Ok(best);
        }
        if largest.is_none_or(|largest| pixels(best) > pixels(largest)) {
            largest = Some(best);
        }
    }
    largest.ok_or(Cause::Truncated)
}

/// Whether an image is not marked as a thumbnail, a level of a pyramid or a mask.
fn is_full_size(reader: &Reader, offset: u64) -> bool {
    const REDUCED_OR_MASK: u64 = 0b101;
    const OLD_REDUCED: u64 = 2;
    reader.number(offset, tag::SUBFILE_TYPE).unwrap_or(0) & REDUCED_OR_MASK == 0
        && reader.number(offset, OLD_SUBFILE_TYPE) != Some(OLD_REDUCED)
}

fn color_channels(photometric: u64) -> Result<usize> {
    match photometric {
        WHITE_IS_ZERO | BLACK_IS_ZERO | PALETTE => Ok(1),
        RGB | YCBCR | CIE_LAB | ICC_LAB => Ok(3),
        CMYK => Ok(4),
        other => Err(Cause::unsupported(format_args!("TIFF with photometric interpretation {other}"))),
    }
}

#[derive(Clone, Copy)]
struct Alpha {
    channel: usize,
    is_premultiplied: bool,
}

/// The first extra channel that is marked as alpha. Old files do not mark theirs.
fn find_alpha(image: &Directory, colors: usize, channels: usize) -> Option<Alpha> {
    let mut meanings = image.numbers(tag::EXTRA_SAMPLES);
    if meanings.is_empty() {
        meanings.push(STRAIGHT);
    }
    let (channel, meaning) =
        (colors..channels).zip(meanings).find(|(_, meaning)| matches!(*meaning, PREMULTIPLIED | STRAIGHT))?;
    Some(Alpha { channel, is_premultiplied: meaning == PREMULTIPLIED })
}
