//! PNG out, on all cores.
//!
//! Bands of rows are deflated separately and flushed to a byte boundary, so that they join into one stream.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use png::chunk::{self, ChunkType};
use png::{BitDepth, ColorType, Encoder, Info, PixelDimensions, Unit, Writer};
use rayon::prelude::*;

use super::EncoderInput;
use crate::io::error::{Cause, Result};
use crate::io::metadata::container::png::{Text, XMP_KEYWORD};
use crate::io::{Depth, Raster, Samples, own_export};

const BAND_BYTES: usize = 1 << 20;
/// On photos, higher levels take several times as long to save about a hundredth.
const LEVEL: Compression = Compression::new(3);
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5E];
const LAST_EMPTY_BLOCK: [u8; 2] = [0x03, 0x00];
const PAETH: u8 = 4;

pub fn encode(export: &EncoderInput) -> Result<Vec<u8>> {
    let raster = export.raster;
    let mut info = Info::with_size(raster.width, raster.height);
    info.color_type = if raster.has_alpha() { ColorType::Rgba } else { ColorType::Rgb };
    info.bit_depth = if raster.samples.depth() == Depth::U16 { BitDepth::Sixteen } else { BitDepth::Eight };
    info.icc_profile = Some(Cow::Borrowed(&export.icc));
    info.exif_metadata = export.metadata.exif.as_ref().map(|exif| exif.to_block().into());
    if let Some([xppu, yppu]) = export.metadata.resolution.map(|resolution| resolution.to_per_metre()) {
        info.pixel_dims = Some(PixelDimensions { xppu, yppu, unit: Unit::Meter });
    }

    let mut file = Vec::new();
    let mut writer = Encoder::with_info(&mut file, info).and_then(Encoder::write_header).map_err(Cause::other)?;
    if let Some(xmp) = export.metadata.xmp.to_packet() {
        write_unicode_text(&mut writer, XMP_KEYWORD.as_bytes(), &xmp)?;
    }
    for text in export.metadata.png_texts() {
        write_text(&mut writer, &text)?;
    }
    if own_export::needs_mark(&export.icc) {
        write_chunk(&mut writer, ChunkType(own_export::PNG_CHUNK), &[own_export::MARK.as_bytes()])?;
    }
    write_pixels(&mut writer, export)?;
    writer.finish().map_err(Cause::other)?;
    Ok(file)
}

fn write_chunk(writer: &mut Writer<impl Write>, name: ChunkType, parts: &[&[u8]]) -> Result<()> {
    writer.write_chunk(name, &parts.concat()).map_err(Cause::other)
}

fn write_text(writer: &mut Writer<impl Write>, Text { keyword, text }: &Text) -> Result<()> {
    // A keyword is 1 to 79 printable characters of Latin-1.
    let latin_1 = |c: char| if c.is_control() { b'?' } else { u8::try_from(c).unwrap_or(b'?') };
    let keyword: Vec<u8> = keyword.chars().take(79).map(latin_1).collect();
    if keyword.is_empty() {
        return Ok(());
    }
    let text = text.replace(|c: char| c.is_control() && c != '\n', "");
    if text.is_ascii() {
        write_chunk(writer, chunk::tEXt, &[&keyword, &[0], text.as_bytes()])
    } else {
        write_unicode_text(writer, &keyword, &text)
    }
}

fn write_unicode_text(writer: &mut Writer<impl Write>, keyword: &[u8], text: &str) -> Result<()> {
    // The keyword's end, no compression, no language and no translated keyword.
    write_chunk(writer, chunk::iTXt, &[keyword, &[0; 5], text.as_bytes()])
}

fn write_pixels(writer: &mut Writer<impl Write>, export: &EncoderInput) -> Result<()> {
    let raster = export.raster;
    let height = raster.height as usize;
    let band_rows = BAND_BYTES.div_ceil(raster.row_bytes());
    let compress_band = |&top: &usize| {
        let filtered = filter(raster, top..height.min(top + band_rows));
        Ok((deflate(&filtered)?, filtered))
    };
    let tops: Vec<usize> = (0..height).step_by(band_rows).collect();
    let mut checksum = simd_adler32::Adler32::new();
    let mut header = &ZLIB_HEADER[..];
    // The checksum runs through the bands in order, so only a few are held at a time.
    for tops in tops.chunks(4 * rayon::current_num_threads()) {
        export.check_cancel()?;
        for (deflated, filtered) in tops.par_iter().map(compress_band).collect::<Result<Vec<_>>>()? {
            checksum.write(&filtered);
            write_chunk(writer, chunk::IDAT, &[header, &deflated])?;
            header = &[];
        }
    }
    write_chunk(writer, chunk::IDAT, &[&LAST_EMPTY_BLOCK, &checksum.finish().to_be_bytes()])
}

fn deflate(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), LEVEL);
    encoder.write_all(bytes)?;
    Ok(encoder.flush_finish()?)
}

/// Paeth's filter on every row: on photos it is the one that an adaptive choice nearly always makes.
fn filter(raster: &Raster, rows: Range<usize>) -> Vec<u8> {
    let len = raster.row_len();
    let pixel = raster.row_bytes() / raster.width as usize;
    // Each row starts with a pixel of zeros, which is what the filter takes to lie left of the image.
    let padded = |y: usize| {
        let mut row = vec![0; pixel];
        match &raster.samples {
            Samples::U16(values) => row.extend(values[y * len..][..len].iter().flat_map(|value| value.to_be_bytes())),
            samples => row.extend_from_slice(&samples.bytes()[y * len..][..len]),
        }
        row
    };
    let mut filtered = Vec::with_capacity(rows.len() * (raster.row_bytes() + 1));
    let mut above = if rows.start == 0 { vec![0; pixel + raster.row_bytes()] } else { padded(rows.start - 1) };
    for row in rows.map(padded) {
        filtered.push(PAETH);
        let neighbours = row.iter().zip(&above[pixel..]).zip(&above);
        filtered.extend(
            row[pixel..]
                .iter()
                .zip(neighbours)
                .map(|(byte, ((&left, &above), &corner))| byte.wrapping_sub(paeth(left, above, corner))),
        );
        above = row;
    }
    filtered
}

fn paeth(left: u8, above: u8, corner: u8) -> u8 {
    // How far each neighbour is from the estimate `left + above - corner`.
    let across = i16::from(above) - i16::from(corner);
    let down = i16::from(left) - i16::from(corner);
    let to_left = across.abs();
    let to_above = down.abs();
    let to_corner = (across + down).abs();
    let other = if to_above <= to_corner { above } else { corner };
    if to_left <= to_above.min(to_corner) { left } else { other }
}
