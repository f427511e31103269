//! PNG in.

use std::borrow::Cow;
use std::io::Cursor;

use png::{BitDepth, Decoder, DecodingError, Info, Limits, Transformations};

use super::Decoded;
use crate::io::color::{Tag, matrix};
use crate::io::error::{Cause, Result};
use crate::io::raster::check_dimensions;
use crate::io::{ColorSpace, Depth, Metadata, Raster, Samples};

/// For the decoder's own buffers and for each text chunk, not for the pixels.
const MAX_CHUNK: usize = 128 << 20;
const END_CHUNK: &[u8] = b"\0\0\0\0IEND\xAE\x42\x60\x82";

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let mut decoder = Decoder::new_with_limits(Cursor::new(with_end_chunk(file)), Limits { bytes: MAX_CHUNK });
    decoder.set_transformations(Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(cause)?;
    let (width, height) = check_dimensions(header.width.into(), header.height.into())?;

    let mut reader = decoder.read_info().map_err(cause)?;
    let (color, bits) = reader.output_color_type();
    let depth = if bits == BitDepth::Sixteen { Depth::U16 } else { Depth::U8 };
    let mut raster = Raster::try_zeroed(width, height, color.samples() as u8, depth)?;
    let frame = reader.next_frame(raster.samples.bytes_mut()).map_err(cause)?;
    if (frame.width, frame.height) != (width, height) {
        return Err(Cause::damaged("its first frame does not fill the image"));
    }
    if let Samples::U16(values) = &mut raster.samples {
        for value in values {
            *value = u16::from_be(*value);
        }
    }
    // Metadata may follow the pixels.
    reader.finish().map_err(cause)?;

    let info = reader.info();
    if info.coding_independent_code_points.is_some_and(|cicp| !cicp.is_video_full_range_image) {
        expand_video_range(&mut raster);
    }
    let frames = info.animation_control.map_or(1, |animation| animation.num_frames as usize);
    Ok(Decoded::new(raster, color_tag(file, info), Metadata::from_file(file)).first_of(frames, "frames"))
}

/// The rest of the file from the start of each chunk, and from the end of the last whole one.
fn chunk_starts(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(file.get(8..), |rest| rest.get(12 + u32::from_be_bytes(*rest.first_chunk()?) as usize..))
}

fn has_chunk(file: &[u8], name: &[u8; 4]) -> bool {
    chunk_starts(file).any(|chunk| chunk.get(4..8) == Some(name))
}

/// Completes a file that stops where its IEND chunk belongs. The decoder still finds out if pixels are missing.
fn with_end_chunk(file: &[u8]) -> Cow<'_, [u8]> {
    let is_whole = chunk_starts(file).any(|chunk| chunk.starts_with(END_CHUNK));
    match chunk_starts(file).last().and_then(|rest| END_CHUNK.strip_prefix(rest)) {
        Some(missing) if !is_whole && has_chunk(file, b"IDAT") => [file, missing].concat().into(),
        _ => file.into(),
    }
}

/// The first of cICP, iCCP, sRGB, and gAMA with cHRM, as the specification orders them.
fn color_tag(file: &[u8], info: &Info) -> Tag {
    if let Some(cicp) = info.coding_independent_code_points {
        return Tag::Cicp { primaries: cicp.color_primaries.into(), transfer: cicp.transfer_function.into() };
    }
    if let Some(icc) = &info.icc_profile {
        return Tag::Icc(icc.to_vec());
    }
    // The decoder passes over a profile that it cannot inflate.
    if has_chunk(file, b"iCCP") {
        return Tag::Unusable("The colour profile is damaged");
    }
    if info.srgb.is_some() {
        return Tag::Untagged;
    }

    let primaries = info.chrm_chunk.map_or(matrix::SRGB, |stated| {
        let points = [stated.red, stated.green, stated.blue, stated.white];
        points.map(|(x, y)| [x.into_value().into(), y.into_value().into()])
    });
    let has_srgb_primaries = ColorSpace::from_chromaticities(primaries, None).is_some_and(|space| space.is_srgb());
    let gamma = match info.gama_chunk.map(|stated| 1.0 / stated.into_value()) {
        // This is how programs have long said sRGB.
        Some(2.17..2.23) if has_srgb_primaries => None,
        Some(gamma) if !(0.1..=10.0).contains(&gamma) => return Tag::Unusable("The gamma is not valid"),
        gamma => gamma,
    };
    ColorSpace::from_chromaticities(primaries, gamma)
        .map_or(Tag::Unusable("The chromaticities are not valid"), Tag::Space)
}

/// Video's range has black at 16 and white at 235, or at 256 times those in 16 bits.
fn expand_video_range(raster: &mut Raster) {
    let full_scale = if raster.samples.depth() == Depth::U8 { 255.0 } else { 65535.0 / 256.0 };
    raster.map_channels(raster.color_channels(), |value| (value * full_scale - 16.0) / (235.0 - 16.0));
}

fn cause(error: DecodingError) -> Cause {
    match error {
        DecodingError::IoError(error) => Cause::from_stream(error),
        error => Cause::damaged(error),
    }
}
