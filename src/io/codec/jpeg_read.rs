//! JPEG in, through libjpeg-turbo.

use std::borrow::Cow;

use turbojpeg::{Colorspace, Decompressor, Image, PixelFormat, ScalingFactor};

use super::Decoded;
use super::jpeg_scans::{Scans, is_frame_header};
use super::jpeg_segment::{self as segment, APP0, APP14, EOI, SOI, Segments};
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::metadata::Exif;
use crate::io::raster::{check_dimensions, check_inflation};
use crate::io::{ColorSpace, Depth, Metadata, Raster};

/// Encoders write about ten scans. Thousands would take minutes to decode.
const MAX_SCANS: u32 = 500;

/// libjpeg's warnings that leave every pixel decoded. Phones and webcams write files that cause both.
const STRAY_BYTES: &str = "extraneous bytes before marker 0xd";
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
    let (mut raster, notes) = decompress_leniently(file, &segments, long_edge)?;
    let metadata = segments.metadata();
    let tag = match segments.icc() {
        icc if raster.channels == 4 => {
            // JPEG stores inks inverted, as Photoshop first did.
            raster.invert_channels(4);
            Tag::Cmyk(icc)
        }
        None if metadata.exif.as_ref().is_some_and(Exif::says_adobe_rgb) => Tag::Space(ColorSpace::adobe_rgb()),
        icc => Tag::from_icc(icc),
    };
    Ok(Decoded { notes, ..Decoded::new(raster, tag, metadata) })
}

/// The components as they are stored, for a container that says itself what they mean. `check_size` sees the width and
/// the height first.
pub fn decode_components(file: &[u8], check_size: impl FnOnce(u32, u32) -> Result<()>) -> Result<Raster> {
    const NO_COLOR_TRANSFORM: &[u8] = b"Adobe\0\x64\0\0\0\0\0";
    let mut segments = Segments::parse(file)?;
    let (width, height) = check_frame(&segments)?;
    check_size(width, height)?;
    segments.list.retain(|&(marker, _)| marker != APP14);
    segments.list.insert(0, (APP14, NO_COLOR_TRANSFORM));
    Ok(decompress_leniently(&essentials(&segments), &segments, u32::MAX)?.0)
}

/// Passes over the faults that cost no pixel. Gives any notes about them.
fn decompress_leniently(file: &[u8], segments: &Segments, long_edge: u32) -> Result<(Raster, Vec<String>)> {
    let Attempt { raster, complaint } = decompress(file, segments, long_edge)?;
    let Some(complaint) = complaint else { return Ok((raster, Vec::new())) };

    // Only the first warning is reported, so it can hide a missing end.
    let scans = Scans::find(file);
    if !scans.has_end_marker {
        drop(raster);
        return Ok((decompress_without_end_marker(file, segments, &scans, long_edge)?, Vec::new()));
    }
    let text = complaint.to_string();
    if text.contains(ODD_SCAN_HEADER) {
        Ok((raster, Vec::new()))
    } else if text.contains(STRAY_BYTES) && scans.are_all_present() {
        let note = "The file has stray bytes in its image data, which can be a sign of damage.";
        Ok((raster, vec![note.to_owned()]))
    } else {
        Err(cause(complaint))
    }
}

/// The file is whole if, with the marker added, the decoder finds every bit that it needs.
fn decompress_without_end_marker(file: &[u8], segments: &Segments, scans: &Scans, long_edge: u32) -> Result<Raster> {
    // An interrupted copy leaves zeros, which would decode as pixels. A few may be real.
    let zeros = file.iter().rev().take_while(|&&byte| byte == 0).count();
    let data = if zeros > 4 { &file[..file.len() - zeros] } else { file };
    // Arithmetic coding may leave out its last bytes, so its decoder does not miss any.
    let is_arithmetic = segments.list.iter().any(|&(marker, _)| is_frame_header(marker) && marker > 0xC8);
    if is_arithmetic || !scans.are_all_present() {
        return Err(Cause::Truncated);
    }
    let completed = [data, &[0xFF, EOI]].concat();
    match decompress(&completed, &Segments::parse(&completed)?, long_edge)? {
        Attempt { raster, complaint: None } => Ok(raster),
        _ => Err(Cause::Truncated),
    }
}

/// What libjpeg made of a file, and its first warning or its error.
struct Attempt {
    raster: Raster,
    complaint: Option<turbojpeg::Error>,
}

fn decompress(file: &[u8], segments: &Segments, long_edge: u32) -> Result<Attempt> {
    let (width, height) = check_frame(segments)?;
    let mut decoder = Decompressor::new().map_err(cause)?;
    let mut stream = Cow::Borrowed(file);
    if decoder.read_header(file).is_err() {
        // Any warning stops the reading of a header, even one about a segment that does not matter.
        stream = Cow::Owned(essentials(segments));
        decoder = Decompressor::new().map_err(cause)?;
    }
    decoder.set_scan_limit(MAX_SCANS).map_err(cause)?;
    let header = decoder.read_header(&stream).map_err(cause)?;
    if header.is_arithmetic {
        check_inflation(width, height, file.len())?;
    } else if segments.data.len() * 8 < width as usize * height as usize / 64 {
        // Huffman coding spends at least a bit on each block.
        return Err(Cause::Truncated);
    }
    let format = match header.colorspace {
        Colorspace::Gray => PixelFormat::GRAY,
        Colorspace::CMYK | Colorspace::YCCK => PixelFormat::CMYK,
        _ => PixelFormat::RGB,
    };

    let is_large_enough = |divisor: &u32| !header.is_lossless && width.max(height) / divisor >= long_edge;
    let divisor = [8, 4, 2].into_iter().find(is_large_enough).unwrap_or(1);
    decoder.set_scaling_factor(ScalingFactor::new(1, divisor as usize)).map_err(cause)?;
    let width = width.div_ceil(divisor);
    let height = height.div_ceil(divisor);

    let mut raster = Raster::try_zeroed(width, height, format.size() as u8, Depth::U8)?;
    let pitch = raster.row_bytes();
    let pixels = raster.samples.bytes_mut();
    let image = Image { pixels, width: width as usize, pitch, height: height as usize, format };
    let complaint = decoder.decompress(&stream, image).err();
    Ok(Attempt { raster, complaint })
}

fn check_frame(segments: &Segments) -> Result<(u32, u32)> {
    let frame = segments.list.iter().find(|&&(marker, _)| is_frame_header(marker));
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
