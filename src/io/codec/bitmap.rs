//! GIF, BMP, PNM, TGA and Radiance HDR in, through `image`.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::gif::GifDecoder;
use image::codecs::hdr::HdrDecoder;
use image::codecs::pnm::PnmDecoder;
use image::codecs::tga::TgaDecoder;
use image::{ImageDecoder, ImageError, Limits};

use super::Decoded;
use crate::io::color::Tag;
use crate::io::color::matrix::{self, Primaries};
use crate::io::error::{Cause, Result};
use crate::io::raster::{check_dimensions, check_inflation};
use crate::io::{ColorSpace, Depth, Metadata, Raster};

const TGA_FOOTER: &[u8] = b"TRUEVISION-XFILE.\0";

pub fn decode_gif(file: &[u8]) -> Result<Decoded> {
    let decoder = GifDecoder::new(Cursor::new(file)).map_err(cause)?;
    check_size(decoder.dimensions(), file)?;
    let frames = count_gif_frames(file)?;
    Ok(decode(decoder, file)?.first_of(frames, "frames"))
}

pub fn decode_bmp(file: &[u8]) -> Result<Decoded> {
    let decoded = decode(BmpDecoder::new(Cursor::new(file)).map_err(cause)?, file)?;
    Ok(Decoded { tag: Tag::from_icc(bmp_profile(file).map(<[u8]>::to_vec)), ..decoded })
}

pub fn decode_pnm(file: &[u8]) -> Result<Decoded> {
    decode(PnmDecoder::new(Cursor::new(file)).map_err(cause)?, file)
}

pub fn decode_tga(file: &[u8]) -> Result<Decoded> {
    let mut decoded = decode(TgaDecoder::new(Cursor::new(file)).map_err(cause)?, file)?;
    let raster = &mut decoded.raster;
    if raster.has_alpha() {
        let channels = usize::from(raster.channels);
        let is_blank = raster.samples.bytes().chunks_exact(channels).all(|pixel| pixel[channels - 1] == 0);
        match tga_alpha_type(file) {
            Some(4) => raster.unpremultiply(),
            Some(3) => {}
            // Many writers leave the spare byte of a 32-bit pixel at 0.
            _ if is_blank => {
                for pixel in raster.samples.bytes_mut().chunks_exact_mut(channels) {
                    pixel[channels - 1] = u8::MAX;
                }
            }
            _ => {}
        }
    }
    Ok(decoded)
}

/// The stored values are opened as they are. `EXPOSURE` in the header only records how they were scaled.
pub fn decode_radiance(file: &[u8]) -> Result<Decoded> {
    // The strict decoder refuses the signature "#?RGBE".
    let decoder = HdrDecoder::with_strictness(Cursor::new(file), false).map_err(cause)?;
    let header = decoder.metadata().custom_attributes;
    let stated = header.iter().find(|(name, _)| name.trim() == "PRIMARIES").and_then(|(_, text)| parse_primaries(text));
    let space = stated.and_then(ColorSpace::scene_linear).or_else(|| ColorSpace::scene_linear(matrix::SRGB));
    Ok(Decoded { tag: space.map_or(Tag::Untagged, Tag::Space), ..decode(decoder, file)? })
}

/// TGA has no signature, so every field of its header must make sense.
pub fn is_tga(head: &[u8]) -> bool {
    let Some(header) = head.first_chunk::<18>() else { return false };
    let [_, has_palette, image_type, _, _, _, _, palette_bits, .., pixel_bits, flags] = *header;
    let is_known_kind = match (image_type, has_palette) {
        (1 | 9, 1) => matches!(palette_bits, 15 | 16 | 24 | 32) && matches!(pixel_bits, 8 | 16),
        (2 | 10, 0 | 1) => matches!(pixel_bits, 15 | 16 | 24 | 32),
        (3 | 11, 0) => matches!(pixel_bits, 8 | 16),
        _ => false,
    };
    let has_pixels = header[12..14] != [0, 0] && header[14..16] != [0, 0];
    is_known_kind && has_pixels && flags & 0xC0 == 0 && flags & 0x0F <= 8
}

/// Two letters alone would match text, so a number, a comment or a PAM keyword must follow.
pub fn is_pnm(head: &[u8]) -> bool {
    match head {
        [b'P', b'1'..=b'6', space, rest @ ..] if space.is_ascii_whitespace() => {
            matches!(rest.trim_ascii_start(), [b'0'..=b'9' | b'#', ..])
        }
        _ => head.starts_with(b"P7\n"),
    }
}

fn decode(mut decoder: impl ImageDecoder, file: &[u8]) -> Result<Decoded> {
    decoder.set_limits(Limits::no_limits()).map_err(cause)?;
    let (width, height) = decoder.dimensions();
    check_size((width, height), file)?;
    let tag = Tag::from_icc(decoder.icc_profile().map_err(cause)?);
    let xmp = decoder.xmp_metadata().map_err(cause)?;
    let metadata = Metadata::from_file(file).or(Metadata::from_blocks(None, xmp.as_deref()));

    let color = decoder.color_type();
    let depth = match color.bytes_per_pixel() / color.channel_count() {
        1 => Depth::U8,
        2 => Depth::U16,
        _ => Depth::F32,
    };
    let mut raster = Raster::try_zeroed(width, height, color.channel_count(), depth)?;
    decoder.read_image(raster.samples.bytes_mut()).map_err(cause)?;
    Ok(Decoded::new(raster, tag, metadata))
}

fn check_size((width, height): (u32, u32), file: &[u8]) -> Result<()> {
    check_dimensions(width.into(), height.into())?;
    check_inflation(width, height, file.len())
}

/// Walks the frames without decompressing them.
fn count_gif_frames(file: &[u8]) -> Result<usize> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    let mut decoder = options.read_info(file).map_err(Cause::damaged)?;
    let mut frames = 0;
    loop {
        match decoder.next_frame_info() {
            Ok(Some(frame)) => check_size((frame.width.max(1).into(), frame.height.max(1).into()), file)?,
            Ok(None) => return Ok(frames),
            // Some writers end after a whole frame, without the trailer.
            Err(_) if frames > 0 && file.ends_with(&[0]) && !file.ends_with(&[0; 4]) => return Ok(frames),
            Err(error) => return Err(Cause::damaged(error)),
        }
        frames += 1;
    }
}

/// The profile that a version 5 header points to.
fn bmp_profile(file: &[u8]) -> Option<&[u8]> {
    let header = file.get(14..)?;
    let number = |at: usize| Some(u32::from_le_bytes(*header.get(at..)?.first_chunk()?) as usize);
    if number(0)? < 124 || header.get(56..60)? != b"DEBM" {
        return None;
    }
    header.get(number(112)?..)?.get(..number(116)?)
}

/// What the extension area of TGA 2.0 says of alpha: 3 is straight, and 4 premultiplied.
fn tga_alpha_type(file: &[u8]) -> Option<u8> {
    let offsets = file.strip_suffix(TGA_FOOTER)?.last_chunk::<8>()?;
    match u32::from_le_bytes(*offsets.first_chunk()?) {
        0 => None,
        extension => file.get(extension as usize + 494).copied(),
    }
}

fn parse_primaries(text: &str) -> Option<Primaries> {
    let numbers: Vec<f64> = text.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    numbers.as_chunks().0.try_into().ok()
}

fn cause(error: ImageError) -> Cause {
    match error {
        ImageError::IoError(error) => Cause::from_stream(error),
        ImageError::Unsupported(error) => Cause::other(error),
        error => Cause::damaged(error),
    }
}
