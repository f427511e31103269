//! A DNG's samples as they are stored, from its strips or tiles, which are both called chunks here.

use std::borrow::Cow;
use std::io::Read;

use rawler::bits::Endian;
use rawler::decompressors::Decompressor;
use rawler::decompressors::packed::PackedDecompressor;
use rayon::prelude::*;

use super::lossless_jpeg::LosslessJpeg;
use crate::io::codec::jpeg_read;
use crate::io::codec::tiff_read::codes::FLOAT;
use crate::io::codec::tiff_read::extents;
use crate::io::error::{Cause, Result};
use crate::io::ifd::{Directory, tag};
use crate::io::raster::{Sample, check_inflation};
use crate::io::{MAX_PIXELS, Samples};

const PREDICTOR: u16 = 317;
const TILE_WIDTH: u16 = 322;
const TILE_HEIGHT: u16 = 323;
const ROW_INTERLEAVE: u16 = 50975;
const COLUMN_INTERLEAVE: u16 = 52547;
const SEPARATE_PLANES: u64 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Compression {
    None,
    LosslessJpeg,
    Deflate,
    LossyJpeg,
    JpegXl,
}

/// How each sample is stored.
pub struct Coding {
    /// 1 or 3.
    pub channels: usize,
    pub bits: u32,
    pub is_float: bool,
    compression: Compression,
    predictor: u64,
}

impl Coding {
    pub fn new(image: &Directory) -> Result<Self> {
        let compression = match image.number(tag::COMPRESSION).unwrap_or(1) {
            1 => Compression::None,
            7 => Compression::LosslessJpeg,
            8 | 32946 => Compression::Deflate,
            34892 => Compression::LossyJpeg,
            52546 => Compression::JpegXl,
            9 => return Err(Cause::unsupported("GoPro's VC-5 compression")),
            other => return Err(Cause::unsupported(format_args!("DNG with compression {other}"))),
        };
        let channels = match image.number(tag::SAMPLES_PER_PIXEL).unwrap_or(1) {
            channels @ (1 | 3) => channels as usize,
            4 => return Err(Cause::unsupported("a sensor with four colours")),
            other => return Err(Cause::unsupported(format_args!("a sensor with {other} channels"))),
        };
        let is_float = image.number(tag::SAMPLE_FORMAT) == Some(FLOAT);
        let bits = image.number(tag::BITS_PER_SAMPLE).unwrap_or(0);
        let is_known = match compression {
            Compression::LosslessJpeg => !is_float && (1..=16).contains(&bits),
            Compression::LossyJpeg => !is_float && bits == 8,
            _ if is_float => matches!(bits, 16 | 24 | 32),
            _ => (1..=32).contains(&bits),
        };
        if !is_known {
            return Err(Cause::unsupported(format_args!("DNG with {bits} bits a sample in this coding")));
        }
        let predictor = if compression == Compression::Deflate { image.number(PREDICTOR).unwrap_or(1) } else { 1 };
        if !matches!((is_float, predictor), (_, 1) | (false, 2 | 34892 | 34893) | (true, 3 | 34894 | 34895)) {
            return Err(Cause::unsupported(format_args!("DNG with predictor {predictor}")));
        }
        Ok(Self { channels, bits: bits as u32, is_float, compression, predictor })
    }

    /// Other samples are held as floats.
    pub fn fits_16_bits(&self) -> bool {
        !self.is_float && self.bits <= 16
    }
}

/// The whole readout, with the channels of each pixel together.
pub fn read(file: &[u8], image: &Directory, coding: &Coding) -> Result<Samples> {
    let side = |tag| image.number(tag).unwrap_or(0) as usize;
    let width = side(tag::WIDTH);
    let height = side(tag::HEIGHT);
    let is_planar = image.number(tag::PLANAR) == Some(SEPARATE_PLANES);
    let (chunk_width, chunk_height) = match (side(TILE_WIDTH), side(TILE_HEIGHT), side(tag::ROWS_PER_STRIP)) {
        (tile_width @ 1.., tile_height @ 1.., _) => (tile_width, tile_height),
        (_, _, rows @ 1..) => (width, rows.min(height)),
        _ => (width, height),
    };
    check_inflation(chunk_width as u32, chunk_height as u32, file.len())?;
    let (offsets, lengths) = extents(image);
    let chunk = |(offset, len): (u64, u64)| file.get(offset as usize..)?.get(..len as usize);
    let chunks = Chunks {
        coding,
        list: offsets.into_iter().zip(lengths).map(chunk).collect::<Option<_>>().ok_or(Cause::Truncated)?,
        big_endian: file.starts_with(b"MM"),
        width,
        height,
        chunk_width,
        chunk_height,
        chunk_channels: if is_planar { 1 } else { coding.channels },
        interleave: [side(COLUMN_INTERLEAVE).clamp(1, width), side(ROW_INTERLEAVE).clamp(1, height)],
    };
    if coding.fits_16_bits() { chunks.assemble(Chunks::decode_16_bits) } else { chunks.assemble(Chunks::decode_wide) }
}

struct Chunks<'a> {
    coding: &'a Coding,
    list: Vec<&'a [u8]>,
    big_endian: bool,
    width: usize,
    height: usize,
    chunk_width: usize,
    chunk_height: usize,
    chunk_channels: usize,
    /// The image is stored as this many fields across and down, each with every so many of its columns and rows.
    interleave: [usize; 2],
}

impl Chunks<'_> {
    /// `decode` fills whole rows of one chunk.
    fn assemble<T: Sample>(&self, decode: impl Fn(&Self, &[u8], &mut [T]) -> Result<()> + Sync) -> Result<Samples> {
        let channels = self.coding.channels;
        let row_len = self.width * channels;
        let columns = self.width.div_ceil(self.chunk_width);
        let bands = self.height.div_ceil(self.chunk_height);
        let planes = channels / self.chunk_channels;
        if self.list.len() < columns * bands * planes {
            return Err(Cause::damaged("some of its strips or tiles are missing"));
        }
        let mut values: Vec<T> = bytemuck::try_zeroed_vec(row_len * self.height).map_err(|()| Cause::OutOfMemory)?;
        values.par_chunks_mut(row_len * self.chunk_height).enumerate().try_for_each(|(band, rows)| {
            if self.line_len() == row_len && self.chunk_width == self.width {
                return decode(self, self.list[band], rows);
            }
            let mut chunk = vec![T::default(); rows.len() / row_len * self.line_len()];
            for plane in 0..planes {
                for column in 0..columns {
                    decode(self, self.list[(plane * bands + band) * columns + column], &mut chunk)?;
                    self.place(&chunk, rows, column * self.chunk_width * channels + plane);
                }
            }
            Ok(())
        })?;
        Ok(T::wrap(if self.interleave == [1, 1] { values } else { self.merge_fields(&values) }))
    }

    /// Copies a chunk into the image's `rows`, from the sample `start` of each.
    fn place<T: Copy>(&self, chunk: &[T], rows: &mut [T], start: usize) {
        let channels = self.coding.channels;
        for (row, line) in rows.chunks_exact_mut(self.width * channels).zip(chunk.chunks_exact(self.line_len())) {
            let row = &mut row[start..];
            if self.chunk_channels == channels {
                let len = row.len().min(line.len());
                row[..len].copy_from_slice(&line[..len]);
            } else {
                for (value, &stored) in row.iter_mut().step_by(channels).zip(line) {
                    *value = stored;
                }
            }
        }
    }

    fn merge_fields<T: Sample>(&self, fields: &[T]) -> Vec<T> {
        let channels = self.coding.channels;
        // The first fields are one longer, where the length does not divide.
        let stored = |i: usize, length: usize, count: usize| {
            let field = i % count;
            field * (length / count) + field.min(length % count) + i / count
        };
        let mut values = vec![T::default(); fields.len()];
        values.par_chunks_exact_mut(self.width * channels).enumerate().for_each(|(y, row)| {
            let row_start = stored(y, self.height, self.interleave[1]) * self.width;
            for (x, pixel) in row.chunks_exact_mut(channels).enumerate() {
                let start = (row_start + stored(x, self.width, self.interleave[0])) * channels;
                pixel.copy_from_slice(&fields[start..start + channels]);
            }
        });
        values
    }

    /// The samples in a row of a chunk.
    fn line_len(&self) -> usize {
        self.chunk_width * self.chunk_channels
    }

    /// Each row starts on a whole byte.
    fn line_bytes(&self) -> usize {
        (self.line_len() * self.coding.bits as usize).div_ceil(8)
    }

    fn decode_16_bits(&self, stored: &[u8], out: &mut [u16]) -> Result<()> {
        match self.coding.compression {
            Compression::None | Compression::Deflate => self.integers(stored, out, |value| value as u16),
            Compression::LosslessJpeg => match LosslessJpeg::parse(stored)? {
                Some(jpeg) => self.lossless_jpeg(&jpeg, out),
                None => self.lossy_jpeg(stored, out),
            },
            Compression::LossyJpeg => self.lossy_jpeg(stored, out),
            Compression::JpegXl => {
                // The decoder gives shares of the full scale, which is 16 bits for all that is deeper than 8.
                let full_scale = if self.coding.bits <= 8 { 255.0 } else { 65535.0 };
                self.jpeg_xl(stored, out, |share| (share * full_scale + 0.5) as u16)
            }
        }
    }

    fn decode_wide(&self, stored: &[u8], out: &mut [f32]) -> Result<()> {
        let Coding { bits, is_float, compression, predictor, .. } = *self.coding;
        let line_len = self.line_len();
        if compression == Compression::JpegXl {
            let full_scale = if is_float { 1.0 } else { ((1u64 << bits) - 1) as f32 };
            return self.jpeg_xl(stored, out, |share| share * full_scale);
        }
        if !is_float {
            return self.integers(stored, out, |value| value as f32);
        }
        let bytes = self.expand(stored, out.len() / line_len)?;
        if predictor == 1 {
            let floats = PackedDecompressor::new(bits, if self.big_endian { Endian::Big } else { Endian::Little });
            return floats.decompress(&bytes, 0, out.chunks_exact_mut(line_len), line_len).map_err(Cause::damaged);
        }
        let distance = self.prediction_distance();
        for (line, stored) in out.chunks_exact_mut(line_len).zip(bytes.chunks_exact(self.line_bytes())) {
            predicted_floats(stored, line, distance, bits)?;
        }
        Ok(())
    }

    /// The bytes of the first `rows` rows, without any compression.
    fn expand<'a>(&self, stored: &'a [u8], rows: usize) -> Result<Cow<'a, [u8]>> {
        let len = rows * self.line_bytes();
        if self.coding.compression == Compression::None {
            return stored.get(..len).map(Cow::Borrowed).ok_or(Cause::Truncated);
        }
        let mut bytes = vec![0; len];
        flate2::bufread::ZlibDecoder::new(stored).read_exact(&mut bytes).map_err(Cause::from_stream)?;
        Ok(bytes.into())
    }

    /// How many samples back the one lies that a sample is stored as a difference from.
    fn prediction_distance(&self) -> usize {
        let pixels = match self.coding.predictor {
            34892 | 34894 => 2,
            34893 | 34895 => 4,
            _ => 1,
        };
        pixels * self.chunk_channels
    }

    fn integers<T: Send>(&self, stored: &[u8], out: &mut [T], hold: impl Fn(u32) -> T + Sync) -> Result<()> {
        const ROWS_AT_ONCE: usize = 64;
        let bytes = self.expand(stored, out.len() / self.line_len())?;
        let mask = u32::MAX >> (32 - self.coding.bits);
        let distance = self.prediction_distance();
        let lines = out.par_chunks_exact_mut(self.line_len()).zip(bytes.par_chunks_exact(self.line_bytes()));
        lines.with_min_len(ROWS_AT_ONCE).for_each_init(
            || vec![0; self.line_len()],
            |numbers, (line, stored)| {
                unpack(stored, numbers, self.coding.bits, self.big_endian);
                if self.coding.predictor != 1 {
                    for i in distance..numbers.len() {
                        numbers[i] = numbers[i].wrapping_add(numbers[i - distance]) & mask;
                    }
                }
                for (value, &number) in line.iter_mut().zip(numbers.iter()) {
                    *value = hold(number);
                }
            },
        );
        Ok(())
    }

    fn lossless_jpeg(&self, jpeg: &LosslessJpeg, out: &mut [u16]) -> Result<()> {
        // A last strip may be padded.
        let most = 4 * self.line_len() * self.chunk_height;
        if !(out.len()..=most).contains(&jpeg.sample_count()) {
            return Err(wrong_size());
        }
        jpeg.decode(out)
    }

    fn lossy_jpeg(&self, stored: &[u8], out: &mut [u16]) -> Result<()> {
        let raster = jpeg_read::decode(stored)?.raster;
        if raster.row_len() != self.line_len() {
            return Err(wrong_size());
        }
        fill(out, raster.samples.bytes(), u16::from)
    }

    fn jpeg_xl<T>(&self, stored: &[u8], out: &mut [T], hold: impl Fn(f32) -> T) -> Result<()> {
        let budget = jxl_oxide::AllocTracker::with_limit(usize::try_from(MAX_PIXELS * 16).unwrap_or(usize::MAX));
        let image = jxl_oxide::JxlImage::builder().alloc_tracker(budget).read(stored).map_err(Cause::damaged)?;
        if image.width() as usize != self.chunk_width || image.height() as usize > self.chunk_height {
            return Err(wrong_size());
        }
        let frame = image.render_frame(0).map_err(Cause::damaged)?;
        let mut stream = frame.stream_no_alpha();
        if stream.channels() as usize != self.chunk_channels {
            return Err(wrong_size());
        }
        let mut shares = vec![0.0f32; self.line_len()];
        for line in out.chunks_exact_mut(self.line_len()) {
            let len = stream.write_to_buffer(&mut shares);
            fill(line, &shares[..len], &hold)?;
        }
        Ok(())
    }
}

/// Whole bytes are in the file's order. Other depths are packed from the highest bit down.
fn unpack(bytes: &[u8], numbers: &mut [u32], bits: u32, big_endian: bool) {
    fn each<const N: usize>(bytes: &[u8], numbers: &mut [u32], read: impl Fn([u8; N]) -> u32) {
        for (number, &bytes) in numbers.iter_mut().zip(bytes.as_chunks().0) {
            *number = read(bytes);
        }
    }
    match (bits, big_endian) {
        (16, false) => each(bytes, numbers, |pair| u16::from_le_bytes(pair).into()),
        (16, true) => each(bytes, numbers, |pair| u16::from_be_bytes(pair).into()),
        (32, false) => each(bytes, numbers, u32::from_le_bytes),
        _ => {
            let mut bytes = bytes.iter();
            let mut buffer = 0u64;
            let mut buffered = 0;
            for number in numbers {
                while buffered < bits {
                    buffer = buffer << 8 | u64::from(bytes.next().copied().unwrap_or(0));
                    buffered += 8;
                }
                buffered -= bits;
                *number = (buffer >> buffered) as u32 & u32::MAX >> (32 - bits);
            }
        }
    }
}

/// A row holds the highest byte of each float, then the next byte of each, and so on, all as differences.
fn predicted_floats(stored: &[u8], line: &mut [f32], distance: usize, bits: u32) -> Result<()> {
    let mut planes = stored.to_vec();
    for i in distance..planes.len() {
        planes[i] = planes[i].wrapping_add(planes[i - distance]);
    }
    let len = line.len();
    let size = bits as usize / 8;
    let mut floats = vec![0; planes.len()];
    for (i, float) in floats.chunks_exact_mut(size).enumerate() {
        for (plane, byte) in float.iter_mut().enumerate() {
            *byte = planes[plane * len + i];
        }
    }
    let decoder = PackedDecompressor::new(bits, Endian::Big);
    decoder.decompress(&floats, 0, line.chunks_exact_mut(len), len).map_err(Cause::damaged)
}

fn fill<A: Copy, B>(out: &mut [B], decoded: &[A], hold: impl Fn(A) -> B) -> Result<()> {
    if decoded.len() < out.len() {
        return Err(wrong_size());
    }
    for (value, &decoded) in out.iter_mut().zip(decoded) {
        *value = hold(decoded);
    }
    Ok(())
}

fn wrong_size() -> Cause {
    Cause::damaged("a strip or tile is not of the size that it should be")
}
