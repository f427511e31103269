//! TIFF in. The `tiff` crate decompresses; what the samples mean is worked out here.

use std::borrow::Cow;
use std::io::Cursor;

use rayon::prelude::*;
use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder, Limits};

use super::Decoded;
use crate::io::color::Tag;
use crate::io::error::{Cause, Result};
use crate::io::ifd::{Directory, Reader, tag};
use crate::io::raster::{BATCH, Sample, check_dimensions, each_depth};
use crate::io::{Depth, Metadata, Raster, Samples};

const COLOR_MAP: u16 = 320;
const TILE_WIDTH: u16 = 322;
const TILE_HEIGHT: u16 = 323;
const TILE_OFFSETS: u16 = 324;
const TILE_BYTE_COUNTS: u16 = 325;

const WHITE_IS_ZERO: u64 = 0;
const BLACK_IS_ZERO: u64 = 1;
pub const RGB: u64 = 2;
const PALETTE: u64 = 3;
const CMYK: u64 = 5;
const YCBCR: u64 = 6;

pub const UNSIGNED: u64 = 1;
pub const FLOAT: u64 = 3;
const PREMULTIPLIED: u64 = 1;
pub const STRAIGHT: u64 = 2;
const MAX_SAMPLES: u64 = 16;

pub fn decode(file: &[u8]) -> Result<Decoded> {
    let reader = Reader::new(file).ok_or(Cause::Truncated)?;
    let offset = reader.chain().next().ok_or(Cause::Truncated)?;
    let main = reader.directory(offset).ok_or(Cause::Truncated)?;
    let required = |tag| main.number(tag).ok_or(Cause::damaged(format_args!("TIFF tag {tag} is missing")));
    let (width, height) = check_dimensions(required(tag::WIDTH)?, required(tag::HEIGHT)?)?;
    check_extents(&main, file.len() as u64)?;
    if reader.is_cut_short(offset) {
        return Err(Cause::Truncated);
    }

    let photometric = required(tag::PHOTOMETRIC)?;
    let colors = match photometric {
        WHITE_IS_ZERO | BLACK_IS_ZERO | PALETTE => 1,
        RGB | YCBCR => 3,
        CMYK => 4,
        8..=10 => return Err(Cause::unsupported("TIFF in Lab colour")),
        other => return Err(Cause::unsupported(format_args!("TIFF with photometric interpretation {other}"))),
    };
    let stored = main.number(tag::SAMPLES_PER_PIXEL).unwrap_or(1);
    if !(colors..=MAX_SAMPLES).contains(&stored) {
        return Err(Cause::unsupported(format_args!("TIFF with {stored} channels of this kind")));
    }
    let extra = main.number(tag::EXTRA_SAMPLES);
    let has_alpha = stored > colors && matches!(extra, None | Some(PREMULTIPLIED | STRAIGHT));

    // The crate refuses palettes, and drops or inverts extra channels. As plain bands, all come through.
    let mut plain = Cow::Borrowed(file);
    if photometric == PALETTE || (stored > colors && !(has_alpha && stored == colors + 1 && colors > 1)) {
        let field = reader.locate(offset, tag::PHOTOMETRIC).ok_or(Cause::Truncated)?;
        let value = &mut plain.to_mut()[field];
        value.fill(0);
        value[if reader.big_endian { value.len() - 1 } else { 0 }] = BLACK_IS_ZERO as u8;
    }
    let mut raster = read_samples(&plain, &main, width, height, stored as u8)?;
    raster = gather(raster, (colors + u64::from(has_alpha)) as u8, main.number(tag::PLANAR) == Some(2));

    match photometric {
        PALETTE => raster = look_up(&raster, &main)?,
        YCBCR => each_depth!(&mut raster.samples, values => ycbcr_to_rgb(values, raster.channels.into())),
        WHITE_IS_ZERO if stored > 1 => {
            each_depth!(&mut raster.samples, values => invert(values, raster.channels.into()))
        }
        _ => {}
    }
    if has_alpha && extra == Some(PREMULTIPLIED) {
        raster.unpremultiply();
    }

    let icc = main.bytes(tag::ICC).map(<[u8]>::to_vec);
    let tag = if photometric == CMYK { Tag::Cmyk(icc) } else { Tag::from_icc(icc) };
    // Thumbnails and the levels of a pyramid are not pages.
    let is_page = |&offset: &u64| reader.number(offset, tag::SUBFILE_TYPE).unwrap_or(0) & 0b101 == 0;
    let pages = 1 + reader.chain().skip(1).filter(is_page).count();
    Ok(Decoded::new(raster, tag, Metadata::from_file(file)).first_of(pages, "pages"))
}

/// Checks that every strip or tile lies within the file.
pub fn check_extents(directory: &Directory, file_len: u64) -> Result<()> {
    if let (Some(width), Some(height)) = (directory.number(TILE_WIDTH), directory.number(TILE_HEIGHT)) {
        check_dimensions(width, height)?;
    }
    for (offsets, lengths) in [(tag::STRIP_OFFSETS, tag::STRIP_BYTE_COUNTS), (TILE_OFFSETS, TILE_BYTE_COUNTS)] {
        let mut extents = directory.numbers(offsets).into_iter().zip(directory.numbers(lengths));
        if extents.any(|(offset, len)| offset.saturating_add(len) > file_len) {
            return Err(Cause::Truncated);
        }
    }
    Ok(())
}

/// Every stored channel, in the file's own arrangement.
fn read_samples(file: &[u8], main: &Directory, width: u32, height: u32, channels: u8) -> Result<Raster> {
    let bits = main.number(tag::BITS_PER_SAMPLE).unwrap_or(1) as usize;
    let format = main.number(tag::SAMPLE_FORMAT).unwrap_or(UNSIGNED);
    let (planes, interleaved) = if main.number(tag::PLANAR) == Some(2) { (channels, 1) } else { (1, channels) };
    let row_len = width as usize * usize::from(interleaved);
    let row_bytes = row_len.saturating_mul(bits).div_ceil(8);
    let read = |buffer: &mut [u8]| decompress(file, buffer, planes.into(), bits * usize::from(interleaved));
    let direct = |depth| {
        let mut samples = Raster::zeroed(width, height, channels, depth).samples;
        read(samples.bytes_mut()).map(|()| samples)
    };
    let bytes = || {
        let mut bytes = vec![0; row_bytes * height as usize * usize::from(planes)];
        read(&mut bytes).map(|()| bytes)
    };

    let samples = match (format, bits) {
        (UNSIGNED, 8) => direct(Depth::U8)?,
        (UNSIGNED, 16) => direct(Depth::U16)?,
        (FLOAT, 32) => direct(Depth::F32)?,
        (UNSIGNED, 1 | 2 | 4) => {
            let max = (1 << bits) - 1;
            let unpack = |row: &[u8], i: usize| (row[i * bits / 8] >> (8 - bits - i * bits % 8) & max) * (255 / max);
            Samples::U8(bytes()?.chunks(row_bytes).flat_map(|row| (0..row_len).map(move |i| unpack(row, i))).collect())
        }
        (UNSIGNED, 32) => floats(&bytes()?, |b| u32::from_ne_bytes(b) as f32 / u32::MAX as f32),
        (FLOAT, 16) => floats(&bytes()?, |b| exr::prelude::f16::from_ne_bytes(b).to_f32()),
        (FLOAT, 64) => floats(&bytes()?, |b| f64::from_ne_bytes(b) as f32),
        (UNSIGNED | FLOAT, _) => return Err(Cause::unsupported(format_args!("TIFF with {bits} bits a sample"))),
        _ => return Err(Cause::unsupported("TIFF with signed or complex samples")),
    };
    Ok(Raster { width, height, channels, samples })
}

fn floats<const N: usize>(bytes: &[u8], convert: impl Fn([u8; N]) -> f32) -> Samples {
    Samples::F32(bytes.as_chunks().0.iter().copied().map(convert).collect())
}

/// Fills `buffer`, which is `planes` images with `pixel_bits` to a pixel, from the file's strips or tiles.
fn decompress(file: &[u8], buffer: &mut [u8], planes: usize, pixel_bits: usize) -> Result<()> {
    let open =
        || Decoder::new(Cursor::new(file)).map(|decoder| decoder.with_limits(Limits::unlimited())).map_err(cause);
    let mut decoder = open()?;
    if decoder.image_buffer_layout().map_err(cause)?.complete_len != buffer.len() {
        return Err(Cause::damaged("its tags contradict each other"));
    }
    let bytes_in = |pixels: u32| (pixels as usize * pixel_bits).div_ceil(8);
    let (width, _) = decoder.dimensions().map_err(cause)?;
    let (chunk_width, chunk_height) = decoder.chunk_dimensions();
    let (row_bytes, across) = (bytes_in(width), width.div_ceil(chunk_width));
    let has_tiles = decoder.get_chunk_type() == ChunkType::Tile;

    // Tiles are placed here, because the crate misplaces the last row of them in every plane but the first.
    let read_band = |decoder: &mut Decoder<_>, number: u32, band: &mut [u8]| {
        if !has_tiles {
            return decoder.read_chunk_bytes(number, band);
        }
        let mut tile = vec![0; bytes_in(chunk_width) * chunk_height as usize];
        for column in 0..across {
            decoder.read_chunk_bytes(number * across + column, &mut tile)?;
            let len = bytes_in(decoder.chunk_data_dimensions(number * across + column).0);
            for (out, row) in band.chunks_exact_mut(row_bytes).zip(tile.chunks_exact(len)) {
                out[bytes_in(column * chunk_width)..][..len].copy_from_slice(row);
            }
        }
        Ok(())
    };
    let planes = buffer.chunks_mut(buffer.len() / planes);
    let mut bands: Vec<_> =
        (0..).zip(planes.flat_map(|plane| plane.chunks_mut(row_bytes * chunk_height as usize))).collect();
    // Each share of the bands gets a decoder of its own.
    let share = bands.len().div_ceil(2 * rayon::current_num_threads());
    bands.par_chunks_mut(share).try_for_each(|bands| {
        let mut decoder = open()?;
        bands.iter_mut().try_for_each(|(number, band)| read_band(&mut decoder, *number, band)).map_err(cause)
    })
}

/// Interleaves the first `keep` channels.
fn gather(raster: Raster, keep: u8, planar: bool) -> Raster {
    fn pick<T: Sample>(values: &[T], stored: usize, keep: usize, planar: bool) -> Samples {
        let pixels = values.len() / stored;
        let (pixel_step, channel_step) = if planar { (1, pixels) } else { (stored, 1) };
        let mut kept = vec![T::default(); pixels * keep];
        kept.par_chunks_exact_mut(keep).with_min_len(BATCH).enumerate().for_each(|(i, pixel)| {
            pixel.iter_mut().enumerate().for_each(|(c, value)| *value = values[i * pixel_step + c * channel_step]);
        });
        T::wrap(kept)
    }
    if keep == raster.channels && (keep == 1 || !planar) {
        return raster;
    }
    let samples = each_depth!(&raster.samples, values => pick(values, raster.channels.into(), keep.into(), planar));
    Raster { channels: keep, samples, ..raster }
}

fn look_up(raster: &Raster, main: &Directory) -> Result<Raster> {
    let Samples::U8(values) = &raster.samples else {
        return Err(Cause::unsupported("a TIFF palette of over 256 colours"));
    };
    let (map, entries) = (main.numbers(COLOR_MAP), 1 << main.number(tag::BITS_PER_SAMPLE).unwrap_or(1));
    if map.len() != 3 * entries {
        return Err(Cause::damaged("its palette has the wrong length"));
    }
    // Some writers put 8-bit values in the 16-bit entries.
    let shift = if map.iter().all(|&value| value < 256) { 0 } else { 8 };
    let samples = values.chunks_exact(raster.channels.into()).flat_map(|pixel| {
        let index = usize::from(pixel[0]) / (255 / (entries - 1));
        [0, 1, 2].map(|c| (map[c * entries + index] >> shift) as u8).into_iter().chain(pixel.get(1).copied())
    });
    Ok(Raster { channels: raster.channels + 2, samples: Samples::U8(samples.collect()), ..*raster })
}

/// With JPEG's coefficients and range, which are also TIFF's defaults.
fn ycbcr_to_rgb<T: Sample>(values: &mut [T], channels: usize) {
    let middle = T::from_unit(0.5).to_unit();
    values.par_chunks_exact_mut(channels).with_min_len(BATCH).for_each(|pixel| {
        let (y, cb, cr) = (pixel[0].to_unit(), pixel[1].to_unit() - middle, pixel[2].to_unit() - middle);
        pixel[..3]
            .copy_from_slice(&[y + 1.402 * cr, y - 0.344136 * cb - 0.714136 * cr, y + 1.772 * cb].map(T::from_unit));
    });
}

fn invert<T: Sample>(values: &mut [T], channels: usize) {
    values.iter_mut().step_by(channels).for_each(|grey| *grey = T::from_unit(1.0 - grey.to_unit()));
}

fn cause(error: TiffError) -> Cause {
    match error {
        TiffError::IoError(error) => Cause::from_stream(error),
        TiffError::UnsupportedError(what) => Cause::other(format_args!("this kind of TIFF cannot be read: {what}")),
        error => Cause::damaged(error),
    }
}
