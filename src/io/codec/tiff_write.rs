//! TIFF out: deflated strips on all cores, with the EXIF tags in the file's own directory.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;

use super::EncoderInput;
use super::tiff_read::codes::{FLOAT, RGB, STRAIGHT, UNSIGNED};
use crate::io::error::Result;
use crate::io::ifd::{Directory, Writer, kind, tag};
use crate::io::metadata::{Exif, Resolution};
use crate::io::{Samples, own_export};

const STRIP_BYTES: usize = 256 << 10;
const LEVEL: Compression = Compression::new(2);
/// Leaves room below 4 GiB for the directory and the metadata.
const BIG_TIFF_FROM: u64 = 4_000_000_000;

const PREDICTOR: u16 = 317;
const DIFFERENCES: u64 = 2;
const FLOAT_DIFFERENCES: u64 = 3;
const DEFLATE: u64 = 8;

pub fn encode(export: &EncoderInput) -> Result<Vec<u8>> {
    encode_with(export, |_| {})
}

/// `adjust` has the last word on the tags.
pub fn encode_with(export: &EncoderInput, adjust: impl FnOnce(&mut Directory)) -> Result<Vec<u8>> {
    let raster = export.raster;
    let channels = usize::from(raster.channels);
    let height = raster.height as usize;
    let strip_rows = STRIP_BYTES.div_ceil(raster.row_bytes());
    let strip = |top: usize| {
        export.check_cancel()?;
        let mut encoder = ZlibEncoder::new(Vec::new(), LEVEL);
        for y in top..height.min(top + strip_rows) {
            encoder.write_all(&predict(&raster.samples, y * raster.row_len()..(y + 1) * raster.row_len(), channels))?;
        }
        Ok(encoder.finish()?)
    };
    let strips: Vec<_> = (0..height).into_par_iter().step_by(strip_rows).map(strip).collect::<Result<_>>()?;

    let lengths: Vec<u64> = strips.iter().map(|strip| strip.len() as u64).collect();
    let mut writer = Writer::new(lengths.iter().sum::<u64>() >= BIG_TIFF_FROM);
    let offsets: Vec<u64> = strips.into_iter().map(|strip| writer.append(&strip)).collect();

    let (sample_format, predictor) =
        if matches!(raster.samples, Samples::F32(_)) { (FLOAT, FLOAT_DIFFERENCES) } else { (UNSIGNED, DIFFERENCES) };
    let mut main = metadata_tags(export);
    main.set(tag::WIDTH, kind::LONG, &[raster.width.into()]);
    main.set(tag::HEIGHT, kind::LONG, &[raster.height.into()]);
    main.set(tag::BITS_PER_SAMPLE, kind::SHORT, &vec![raster.samples.depth().bits().into(); channels]);
    main.set(tag::SAMPLE_FORMAT, kind::SHORT, &vec![sample_format; channels]);
    main.set(tag::SAMPLES_PER_PIXEL, kind::SHORT, &[channels as u64]);
    main.set(tag::PHOTOMETRIC, kind::SHORT, &[RGB]);
    main.set(tag::PLANAR, kind::SHORT, &[1]);
    main.set(tag::COMPRESSION, kind::SHORT, &[DEFLATE]);
    main.set(PREDICTOR, kind::SHORT, &[predictor]);
    main.set(tag::ROWS_PER_STRIP, kind::LONG, &[strip_rows.min(height) as u64]);
    main.set(tag::STRIP_OFFSETS, writer.offset_kind(), &offsets);
    main.set(tag::STRIP_BYTE_COUNTS, writer.offset_kind(), &lengths);
    main.set_bytes(tag::ICC, kind::UNDEFINED, &export.icc);
    if raster.has_alpha() {
        main.set(tag::EXTRA_SAMPLES, kind::SHORT, &[STRAIGHT]);
    }
    adjust(&mut main);
    Ok(writer.finish(&main))
}

fn metadata_tags(export: &EncoderInput) -> Directory {
    let metadata = &export.metadata;
    let mut main = metadata.exif.as_ref().map(Exif::to_directory).unwrap_or_default();
    // The standard requires one.
    metadata.resolution.unwrap_or(Resolution::PLACEHOLDER).set_tags(&mut main);
    if let Some(xmp) = metadata.xmp.to_packet() {
        main.set_bytes(tag::XMP, kind::BYTE, xmp.as_bytes());
    }
    if let Some(mut iptc) = metadata.iptc.to_bytes() {
        // By custom the records are filed as longs.
        iptc.resize(iptc.len().next_multiple_of(4), 0);
        main.set_bytes(tag::IPTC, kind::LONG, &iptc);
    }
    if own_export::needs_mark(&export.icc) {
        main.set_bytes(tag::SOFTWARE, kind::ASCII, &[own_export::MARK.as_bytes(), &[0]].concat());
    }
    main
}

/// One row as differences from the pixel to the left. Floats are first split into planes of bytes, high to low.
fn predict(samples: &Samples, row: std::ops::Range<usize>, channels: usize) -> Vec<u8> {
    fn differences<T: Copy>(row: &[T], channels: usize, minus: impl Fn(T, T) -> T) -> Vec<T> {
        let rest = row[channels..].iter().zip(row).map(|(&value, &left)| minus(value, left));
        row[..channels].iter().copied().chain(rest).collect()
    }
    match samples {
        Samples::U8(values) => differences(&values[row], channels, u8::wrapping_sub),
        Samples::U16(values) => {
            differences(&values[row], channels, u16::wrapping_sub).into_iter().flat_map(u16::to_le_bytes).collect()
        }
        Samples::F32(values) => {
            let planes =
                [0, 1, 2, 3].map(|i| values[row.clone()].iter().map(|v| v.to_be_bytes()[i]).collect::<Vec<_>>());
            differences(&planes.concat(), channels, u8::wrapping_sub)
        }
    }
}
