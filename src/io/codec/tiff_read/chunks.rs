//! From a TIFF's strips or tiles, which are both called chunks here, to a raster.

use std::borrow::Cow;

use rayon::prelude::*;

use super::codes::{UNSIGNED, YCBCR};
use super::compression::{self, ChunkSize, Compression};
use super::rows::{self, RowFormat};
use crate::io::Raster;
use crate::io::error::{Cause, Result};
use crate::io::ifd::{Directory, tag};
use crate::io::raster::check_dimensions;

const TILE_WIDTH: u16 = 322;
const TILE_HEIGHT: u16 = 323;
const TILE_OFFSETS: u16 = 324;
const TILE_BYTE_COUNTS: u16 = 325;
const PREDICTOR: u16 = 317;
const YCBCR_SUBSAMPLING: u16 = 530;

const SEPARATE_PLANES: u64 = 2;
const MAX_CHANNELS: u64 = 64;

/// How an image's samples lie in its chunks.
pub struct Layout {
    pub photometric: u64,
    pub channels: usize,
    pub bits: usize,
    width: usize,
    height: usize,
    chunk_width: usize,
    chunk_height: usize,
    /// Each channel has chunks of its own.
    is_planar: bool,
    /// The width and height of the block of pixels that shares one Cb and one Cr, unless that is one pixel.
    subsampling: Option<[usize; 2]>,
    compression: Compression,
    row_format: RowFormat,
}

impl Layout {
    pub fn new(image: &Directory, big_endian: bool) -> Result<Self> {
        let required = |tag| image.number(tag).ok_or(Cause::damaged(format_args!("TIFF tag {tag} is missing")));
        let (width, height) = check_dimensions(required(tag::WIDTH)?, required(tag::HEIGHT)?)?;
        let (chunk_width, chunk_height) = match image.number(TILE_WIDTH) {
            Some(tile_width) => check_dimensions(tile_width, required(TILE_HEIGHT)?)?,
            None => {
                let rows = image.number(tag::ROWS_PER_STRIP).filter(|rows| (1..height.into()).contains(rows));
                (width, rows.map_or(height, |rows| rows as u32))
            }
        };

        let channels = image.number(tag::SAMPLES_PER_PIXEL).unwrap_or(1);
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(Cause::unsupported(format_args!("TIFF with {channels} channels")));
        }
        let bits = same_for_all_channels(image, tag::BITS_PER_SAMPLE, channels)?.unwrap_or(1);
        let sample_format = same_for_all_channels(image, tag::SAMPLE_FORMAT, channels)?.unwrap_or(UNSIGNED);
        let compression = Compression::new(image)?;
        let predictor = if compression.allows_predictor() { image.number(PREDICTOR) } else { None };
        let row_format = RowFormat::new(sample_format, bits, predictor, big_endian)?;

        let photometric = required(tag::PHOTOMETRIC)?;
        let is_planar = image.number(tag::PLANAR) == Some(SEPARATE_PLANES);
        // JPEG subsamples within its own stream.
        let is_subsampled_here = photometric == YCBCR && (is_planar || !compression.is_jpeg());
        let subsampling = if is_subsampled_here { subsampling(image)? } else { None };
        if subsampling.is_some() && (is_planar || bits != 8 || channels != 3 || row_format.has_predictor()) {
            return Err(Cause::unsupported("subsampled YCbCr TIFF in planes, with a predictor, alpha or 16 bits"));
        }
        Ok(Self {
            photometric,
            channels: channels as usize,
            bits: bits as usize,
            width: width as usize,
            height: height as usize,
            chunk_width: chunk_width as usize,
            chunk_height: chunk_height as usize,
            is_planar,
            subsampling,
            compression,
            row_format,
        })
    }

    fn chunk_channels(&self) -> usize {
        if self.is_planar { 1 } else { self.channels }
    }

    /// Each row starts on a whole byte.
    fn chunk_row_bytes(&self) -> usize {
        (self.chunk_width * self.chunk_channels() * self.bits).div_ceil(8)
    }

    /// The first `rows` rows of a chunk.
    fn expand<'a>(&self, stored: &'a [u8], rows: usize) -> Result<Cow<'a, [u8]>> {
        let len = match self.subsampling {
            Some([across, down]) => self.chunk_width.div_ceil(across) * rows.div_ceil(down) * (across * down + 2),
            None => self.chunk_row_bytes() * rows,
        };
        let size = ChunkSize {
            width: self.chunk_width,
            full_height: self.chunk_height,
            rows,
            channels: self.chunk_channels(),
            bits: self.bits,
            len,
        };
        let bytes = compression::decompress(&self.compression, stored, &size)?;
        Ok(match self.subsampling {
            Some(block) => rows::repeat_chroma(&bytes, block, self.chunk_width, rows).into(),
            None => bytes,
        })
    }
}

fn same_for_all_channels(image: &Directory, tag: u16, channels: u64) -> Result<Option<u64>> {
    let first = image.number(tag);
    if image.numbers(tag).into_iter().take(channels as usize).any(|value| Some(value) != first) {
        return Err(Cause::unsupported("TIFF whose channels differ in depth"));
    }
    Ok(first)
}

fn subsampling(image: &Directory) -> Result<Option<[usize; 2]>> {
    match image.numbers(YCBCR_SUBSAMPLING)[..] {
        [] => Ok(Some([2, 2])),
        [1, 1] => Ok(None),
        [across @ (1 | 2 | 4), down @ (1 | 2 | 4)] => Ok(Some([across as usize, down as usize])),
        _ => Err(Cause::damaged("its YCbCr subsampling is not valid")),
    }
}

/// Checks that every strip or tile lies within the file.
pub fn check_extents(image: &Directory, file_len: u64) -> Result<()> {
    if let (Some(width), Some(height)) = (image.number(TILE_WIDTH), image.number(TILE_HEIGHT)) {
        check_dimensions(width, height)?;
    }
    let (offsets, lengths) = extents(image);
    if offsets.into_iter().zip(lengths).any(|(offset, len)| offset.saturating_add(len) > file_len) {
        return Err(Cause::Truncated);
    }
    Ok(())
}

/// The offsets of the chunks, and their lengths. Some writers file tiles under the tags for strips.
pub fn extents(image: &Directory) -> (Vec<u64>, Vec<u64>) {
    if image.fields.contains_key(&TILE_OFFSETS) {
        (image.numbers(TILE_OFFSETS), image.numbers(TILE_BYTE_COUNTS))
    } else {
        (image.numbers(tag::STRIP_OFFSETS), image.numbers(tag::STRIP_BYTE_COUNTS))
    }
}

/// The `wanted` channels, in that order.
pub fn read(file: &[u8], image: &Directory, layout: &Layout, wanted: &[usize]) -> Result<Raster> {
    let (offsets, lengths) = extents(image);
    let columns = layout.width.div_ceil(layout.chunk_width);
    let bands = layout.height.div_ceil(layout.chunk_height);
    if offsets.len() < columns * bands * (layout.channels / layout.chunk_channels()) {
        return Err(Cause::damaged("it has too few strips or tiles for its size"));
    }
    let stored_chunk = |plane: usize, band: usize, column: usize| {
        let index = (plane * bands + band) * columns + column;
        let rest = file.get(offsets[index] as usize..).ok_or(Cause::Truncated)?;
        // Old files may leave the lengths out.
        lengths.get(index).map_or(Some(rest), |&len| rest.get(..len as usize)).ok_or(Cause::Truncated)
    };

    let depth = layout.row_format.depth();
    let mut raster = Raster::try_zeroed(layout.width as u32, layout.height as u32, wanted.len() as u8, depth)?;
    let row_bytes = raster.row_bytes();
    let pixel_bytes = wanted.len() * depth.bytes();
    let planes = planes(layout, wanted);
    let band_bytes = row_bytes * layout.chunk_height;
    raster.samples.bytes_mut().par_chunks_mut(band_bytes).enumerate().try_for_each(|(band, band_rows)| {
        let mut samples = Vec::new();
        for plane in &planes {
            for column in 0..columns {
                let chunk = layout.expand(stored_chunk(plane.index, band, column)?, band_rows.len() / row_bytes)?;
                let stored_rows = chunk.chunks_exact(layout.chunk_row_bytes());
                for (row, stored_row) in band_rows.chunks_exact_mut(row_bytes).zip(stored_rows) {
                    layout.row_format.read(stored_row, layout.chunk_width, layout.chunk_channels(), &mut samples);
                    let pixels = &mut row[column * layout.chunk_width * pixel_bytes..];
                    plane.copy(&samples, layout.chunk_channels(), pixels, wanted.len(), depth.bytes());
                }
            }
        }
        Ok::<(), Cause>(())
    })?;
    Ok(raster)
}

/// A set of chunks that covers the image, and where its channels go.
struct Plane {
    index: usize,
    /// Pairs of a channel in the chunk and one in the raster.
    routes: Vec<(usize, usize)>,
}

fn planes(layout: &Layout, wanted: &[usize]) -> Vec<Plane> {
    let routes = wanted.iter().copied().zip(0..);
    if layout.is_planar {
        routes.map(|(from, to)| Plane { index: from, routes: vec![(0, to)] }).collect()
    } else {
        vec![Plane { index: 0, routes: routes.collect() }]
    }
}

impl Plane {
    /// Stops at the end of the shorter row, since a tile may overhang the image.
    fn copy(&self, from: &[u8], from_channels: usize, to: &mut [u8], to_channels: usize, sample_bytes: usize) {
        if from_channels == to_channels {
            let len = from.len().min(to.len());
            to[..len].copy_from_slice(&from[..len]);
            return;
        }
        match sample_bytes {
            1 => self.route::<1>(from, from_channels, to, to_channels),
            2 => self.route::<2>(from, from_channels, to, to_channels),
            _ => self.route::<4>(from, from_channels, to, to_channels),
        }
    }

    fn route<const N: usize>(&self, from: &[u8], from_channels: usize, to: &mut [u8], to_channels: usize) {
        let stored_pixels = from.as_chunks::<N>().0.chunks_exact(from_channels);
        for (pixel, stored) in to.as_chunks_mut::<N>().0.chunks_exact_mut(to_channels).zip(stored_pixels) {
            for &(from, to) in &self.routes {
                pixel[to] = stored[from];
            }
        }
    }
}
