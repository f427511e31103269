//! GIF and BMP in, through `image`.

use std::io::Cursor;

use image::codecs::bmp::BmpDecoder;
use image::codecs::gif::GifDecoder;
use image::{ImageDecoder, ImageError, Limits};

use super::Decoded;
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::raster::check_dimensions;
use crate::io::{Depth, Metadata, Raster};

pub fn decode_gif(file: &[u8]) -> Result<Decoded> {
    let decoder = GifDecoder::new(Cursor::new(file)).map_err(cause)?;
    let (width, height) = decoder.dimensions();
    check_dimensions(width.into(), height.into())?;
    let frames = count_frames(file)?;
    Ok(decode(decoder)?.first_of(frames, "frames"))
}

pub fn decode_bmp(file: &[u8]) -> Result<Decoded> {
    let mut decoded = decode(BmpDecoder::new(Cursor::new(file)).map_err(cause)?)?;
    decoded.tag = Tag::from_icc(bmp_profile(file).map(<[u8]>::to_vec));
    Ok(decoded)
}

fn decode(mut decoder: impl ImageDecoder) -> Result<Decoded> {
    decoder.set_limits(Limits::no_limits()).map_err(cause)?;
    let (width, height) = decoder.dimensions();
    check_dimensions(width.into(), height.into())?;
    let tag = Tag::from_icc(decoder.icc_profile().map_err(cause)?);
    let metadata = Metadata::from_blocks(None, decoder.xmp_metadata().map_err(cause)?.as_deref());
    let mut raster = Raster::zeroed(width, height, decoder.color_type().channel_count(), Depth::U8);
    decoder.read_image(raster.samples.bytes_mut()).map_err(cause)?;
    Ok(Decoded::new(raster, tag, metadata))
}

/// Walks the frames without decompressing them.
fn count_frames(file: &[u8]) -> Result<usize> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    let mut decoder = options.read_info(file).map_err(Cause::damaged)?;
    let mut frames = 0;
    loop {
        match decoder.next_frame_info() {
            Ok(Some(frame)) => check_dimensions(frame.width.max(1).into(), frame.height.max(1).into())?,
            Ok(None) => return Ok(frames),
            // Some writers end after a whole frame, without the trailer.
            Err(_) if frames > 0 && file.ends_with(&[0]) => return Ok(frames),
            Err(error) => return Err(Cause::damaged(error)),
        };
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

fn cause(error: ImageError) -> Cause {
    match error {
        ImageError::IoError(error) => Cause::from_stream(error),
        ImageError::Unsupported(error) => Cause::other(error),
        error => Cause::damaged(error),
    }
}
