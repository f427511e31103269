//! JPEG in, through libjpeg-turbo.

use std::borrow::Cow;

use turbojpeg::{Colorspace, Decompressor, Image, PixelFormat, ScalingFactor};

use super::Decoded;
use super::jpeg_segment::{self as segment, APP0, APP14, EOI, SOI, Segments};
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::metadata::Exif;
use crate::io::raster::check_dimensions;
use crate::io::{ColorSpace, Depth, Metadata, Raster};

/// Encoders write about ten scans. Thousands would take minutes to decode.
const MAX_SCANS: u32 = 500;

/// libjpeg's warnings that leave every pixel decoded. Phones write files that cause both.
const STRAY_BYTES: &str = "extraneous bytes before marker 0xd9";
const ODD_SCAN_HEADER: &str = "Invalid SOS parameters for sequential JPEG";

pub fn decode(file: &[u8]) -> Result<Decoded> {
    decode_reduced(file, u32::MAX)
}

/// The stored size and the metadata, without decoding a pixel.
pub fn header(file: &[u8]) -> Result<((u32, u32), Metadata)> {
    let segments = Segments::parse(file)?;
    Ok((check_frame(&segments)?, segments.metadata()))
}

/// At down to an eighth of the size, as long as the long edge keeps `long_edge` pixels.
pub fn decode_reduced(file: &[u8], long_edge: u32) -> Result<Decoded> {
    let segments = Segments::parse(file)?;
    let (width, height) = check_frame(&segments)?;

    let mut decoder = Decompressor::new().map_err(cause)?;
    let mut stream = Cow::Borrowed(file);
    if decoder.read_header(file).is_err() {
        // Any warning stops the reading of a header, even one about a segment that does not matter.
        stream = Cow::Owned(essentials(&segments));
        decoder = Decompressor::new().map_err(cause)?;
    }
    decoder.set_scan_limit(MAX_SCANS).map_err(cause)?;
    let header = decoder.read_header(&stream).map_err(cause)?;
    // Huffman coding spends at least a bit on each block.
    if !header.is_arithmetic && segments.data.len() * 8 < width as usize * height as usize / 64 {
        return Err(Cause::Truncated);
    }
    let format = match header.colorspace {
        Colorspace::Gray => PixelFormat::GRAY,
        Colorspace::CMYK | Colorspace::YCCK => PixelFormat::CMYK,
        _ => PixelFormat::RGB,
    };

    let fits = |divisor: &u32| !header.is_lossless && width.max(height) / divisor >= long_edge;
    let divisor = [8, 4, 2].into_iter().find(fits).unwrap_or(1);
    decoder.set_scaling_factor(ScalingFactor::new(1, divisor as usize)).map_err(cause)?;
    let (width, height) = (width.div_ceil(divisor), height.div_ceil(divisor));

    let mut raster = Raster::zeroed(width, height, format.size() as u8, Depth::U8);
    let pitch = raster.row_bytes();
    let pixels = raster.samples.bytes_mut();
    let image = Image { pixels, width: width as usize, pitch, height: height as usize, format };
    let mut notes = Vec::new();
    match decoder.decompress(&stream, image) {
        Ok(()) => {}
        // Only the first warning is reported, so it can hide a missing end.
        Err(_) if !segments.data.windows(2).any(|pair| pair == [0xFF, EOI]) => return Err(Cause::Truncated),
        Err(warning) if warning.to_string().contains(ODD_SCAN_HEADER) => {}
        Err(warning) if warning.to_string().contains(STRAY_BYTES) => {
            notes.push("The file has stray bytes after its image data, which can be a sign of damage.".to_owned());
        }
        Err(error) => return Err(cause(error)),
    }

    let metadata = segments.metadata();
    let tag = match segments.icc() {
        icc if format == PixelFormat::CMYK => {
            // JPEG stores inks inverted, as Photoshop first did.
            raster.samples.bytes_mut().iter_mut().for_each(|ink| *ink = !*ink);
            Tag::Cmyk(icc)
        }
        None if metadata.exif.as_ref().is_some_and(Exif::says_adobe_rgb) => Tag::Space(ColorSpace::adobe_rgb()),
        icc => Tag::from_icc(icc),
    };
    Ok(Decoded { notes, ..Decoded::new(raster, tag, metadata) })
}

fn check_frame(segments: &Segments) -> Result<(u32, u32)> {
    let frame = segments
        .list
        .iter()
        .find(|(marker, _)| matches!(marker, 0xC0..=0xC3 | 0xC5..=0xC7 | 0xC9..=0xCB | 0xCD..=0xCF));
    let Some(&(_, &[bits, h1, h0, w1, w0, ..])) = frame else { return Err(Cause::damaged("it has no frame header")) };
    if bits != 8 {
        return Err(Cause::unsupported(format_args!("JPEG with {bits} bits a sample")));
    }
    check_dimensions(u16::from_be_bytes([w1, w0]).into(), u16::from_be_bytes([h1, h0]).into())
}

/// The file with only the segments that decoding needs.
fn essentials(segments: &Segments) -> Vec<u8> {
    let mut file = vec![0xFF, SOI];
    for &(marker, payload) in segments.list.iter().filter(|(marker, _)| *marker < APP0 || *marker == APP14) {
        segment::write(&mut file, marker, &[payload]);
    }
    file.extend_from_slice(segments.data);
    file
}

fn cause(error: turbojpeg::Error) -> Cause {
    match error {
        turbojpeg::Error::TurboJpegError(text) if text.contains("Premature end of JPEG file") => Cause::Truncated,
        turbojpeg::Error::TurboJpegError(text) => Cause::damaged(text),
        error => Cause::damaged(error),
    }
}
