//! PNG out, on all cores.
//!
//! Bands of rows are deflated separately and flushed to a byte boundary, so that they join into one stream.

use std::borrow::Cow;
use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use png::{BitDepth, ColorType, Encoder, Info, chunk};
use rayon::prelude::*;

use super::Export;
use super::png_read::XMP_KEYWORD;
use crate::io::error::{Cause, Result};
use crate::io::{Depth, Raster, Samples};

const BAND_BYTES: usize = 1 << 20;
/// On photos, higher levels take several times as long to save about a hundredth.
const LEVEL: Compression = Compression::new(3);
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5E];
const LAST_EMPTY_BLOCK: [u8; 2] = [0x03, 0x00];
const PAETH: u8 = 4;

pub fn encode(export: &Export) -> Result<Vec<u8>> {
    let raster = export.raster;
    let mut info = Info::with_size(raster.width, raster.height);
    info.color_type = if raster.has_alpha() { ColorType::Rgba } else { ColorType::Rgb };
    info.bit_depth = if raster.samples.depth() == Depth::U16 { BitDepth::Sixteen } else { BitDepth::Eight };
    info.icc_profile = Some(Cow::Borrowed(&export.icc));
    info.exif_metadata = export.metadata.exif.as_ref().map(|exif| exif.to_block().into());

    let mut file = Vec::new();
    let mut writer = Encoder::with_info(&mut file, info).and_then(Encoder::write_header).map_err(Cause::other)?;
    let mut write = |name, parts: &[&[u8]]| writer.write_chunk(name, &parts.concat()).map_err(Cause::other);
    if let Some(xmp) = &export.metadata.xmp {
        write(chunk::iTXt, &[XMP_KEYWORD.as_bytes(), &[0; 5], xmp])?;
    }

    let (height, band_rows) = (raster.height as usize, BAND_BYTES.div_ceil(raster.row_bytes()));
    let tops: Vec<usize> = (0..height).step_by(band_rows).collect();
    let mut checksum = simd_adler32::Adler32::new();
    let mut header = &ZLIB_HEADER[..];
    // The checksum runs through the bands in order, so only a few are held at a time.
    for tops in tops.chunks(4 * rayon::current_num_threads()) {
        export.check_cancel()?;
        let band = |&top: &usize| {
            let filtered = filter(raster, top..height.min(top + band_rows));
            Ok((deflate(&filtered)?, filtered))
        };
        for (deflated, filtered) in tops.par_iter().map(band).collect::<Result<Vec<_>>>()? {
            checksum.write(&filtered);
            write(chunk::IDAT, &[std::mem::take(&mut header), &deflated])?;
        }
    }
    write(chunk::IDAT, &[&LAST_EMPTY_BLOCK, &checksum.finish().to_be_bytes()])?;
    writer.finish().map_err(Cause::other)?;
    Ok(file)
}

fn deflate(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), LEVEL);
    encoder.write_all(bytes)?;
    Ok(encoder.flush_finish()?)
}

/// Paeth's filter on every row: on photos it is the one that an adaptive choice nearly always makes.
fn filter(raster: &Raster, rows: std::ops::Range<usize>) -> Vec<u8> {
    let (len, pixel) = (raster.row_len(), raster.row_bytes() / raster.width as usize);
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
    let mut above = rows.start.checked_sub(1).map_or_else(|| vec![0; pixel + raster.row_bytes()], padded);
    for row in rows.map(padded) {
        filtered.push(PAETH);
        let neighbours = row.iter().zip(&above[pixel..]).zip(&above);
        filtered.extend(row[pixel..].iter().zip(neighbours).map(|(x, ((a, b), c))| x.wrapping_sub(paeth(*a, *b, *c))));
        above = row;
    }
    filtered
}

fn paeth(left: u8, above: u8, corner: u8) -> u8 {
    let (across, down) = (i16::from(above) - i16::from(corner), i16::from(left) - i16::from(corner));
    let (to_left, to_above, to_corner) = (across.abs(), down.abs(), (across + down).abs());
    let other = if to_above <= to_corner { above } else { corner };
    if to_left <= to_above.min(to_corner) { left } else { other }
}
