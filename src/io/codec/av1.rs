//! One AV1 picture, through libaom.
//!
//! The Rust port of dav1d is called through a C interface, so a panic in it would end the program. libaom also checks
//! that each tile ends as it should, which finds most damage.

use aom_decode::color::{ChromaSampling, Depth, Range};
use aom_decode::{Config, Decoder, RowsIter, RowsIters};
use heic_rs::ChromaFormat;
use heic_rs::hevc::Frame;

use super::bits::Bits;
use super::ycbcr::{Signal, VideoPicture};
use crate::io::error::{Cause, Result};

const SEQUENCE_HEADER: u8 = 1;
const UNSPECIFIED: u16 = 2;

pub fn decode(data: &[u8], max_pixels: u64) -> Result<VideoPicture> {
    if largest_frame(data).ok_or(Cause::damaged("its AV1 headers are cut short"))? > max_pixels {
        return Err(Cause::damaged("its picture is larger than its header says"));
    }
    // The tiles of a grid already run side by side.
    let threads = if rayon::current_thread_index().is_some() { 1 } else { rayon::current_num_threads().min(32) };
    let mut decoder = Decoder::new(&Config { threads }).map_err(cause)?;
    let image = decoder.decode_frame(data).map_err(cause)?;

    let chroma = match image.chroma_sampling().map_err(cause)? {
        ChromaSampling::Monochrome => ChromaFormat::Monochrome,
        ChromaSampling::Cs420 => ChromaFormat::Yuv420,
        ChromaSampling::Cs422 => ChromaFormat::Yuv422,
        ChromaSampling::Cs444 => ChromaFormat::Yuv444,
    };
    let bit_depth = match image.depth().map_err(cause)? {
        Depth::Depth8 => 8,
        Depth::Depth10 => 10,
        Depth::Depth12 => 12,
        Depth::Depth16 => 16,
    };
    let planes = match image.rows_iter().map_err(cause)? {
        RowsIters::Mono8(y) => copy_planes(y, None, u16::from),
        RowsIters::Mono16(y, _) => copy_planes(y, None, u16::from_ne_bytes),
        RowsIters::YuvPlanes8 { y, u, v, .. } => copy_planes(y, Some([u, v]), u16::from),
        RowsIters::YuvPlanes16 { y, u, v, .. } => copy_planes(y, Some([u, v]), u16::from_ne_bytes),
    };
    let signal = Signal {
        primaries: image.color_primaries().map_or(UNSPECIFIED, |code| code as u16),
        transfer: image.transfer_characteristics().map_or(UNSPECIFIED, |code| code as u16),
        matrix: image.matrix_coefficients().map_or(UNSPECIFIED, |code| code as u16),
        full_range: image.range() == Range::Full,
    };
    Ok(VideoPicture { frame: Frame { bit_depth, chroma, ..planes }, signal })
}

/// A frame that lacks only its depth and its chroma format.
fn copy_planes<T: Copy>(luma: RowsIter<T>, chroma: Option<[RowsIter<T>; 2]>, widen: impl Fn(T) -> u16) -> Frame {
    let copy = |plane: RowsIter<T>| {
        let mut samples = Vec::with_capacity(plane.width() * plane.height());
        for row in plane {
            samples.extend(row.iter().map(|&sample| widen(sample)));
        }
        samples
    };
    let width = luma.width() as u32;
    let height = luma.height() as u32;
    let mut frame = Frame { width, height, y: copy(luma), y_stride: width, ..Frame::default() };
    if let Some([cb, cr]) = chroma {
        frame.c_stride = cb.width() as u32;
        frame.cb = copy(cb);
        frame.cr = copy(cr);
    }
    frame
}

/// The most pixels that any sequence header allows. The decoder would allocate whatever they claim.
fn largest_frame(mut data: &[u8]) -> Option<u64> {
    let mut largest = 0;
    while let Some(&header) = data.split_off_first() {
        let has_extension = header & 0b100 != 0;
        let has_length = header & 0b10 != 0;
        // The decoder passes over zeros between units.
        if header == 0 {
            continue;
        }
        data.split_off(..usize::from(has_extension))?;
        let len = if has_length { read_leb128(&mut data)? } else { data.len() };
        let payload = data.split_off(..len)?;
        if header >> 3 & 0b1111 == SEQUENCE_HEADER {
            largest = largest.max(read_frame_pixels(&mut Bits::new(payload))?);
        }
    }
    Some(largest)
}

fn read_leb128(data: &mut &[u8]) -> Option<usize> {
    let mut value = 0u64;
    for shift in (0..56).step_by(7) {
        let byte = data.split_off_first()?;
        value |= u64::from(byte & 0x7F) << shift;
        if byte & 0x80 == 0 {
            return value.try_into().ok();
        }
    }
    None
}

/// From a sequence header (AV1 specification, 5.5).
fn read_frame_pixels(bits: &mut Bits) -> Option<u64> {
    bits.skip(3 + 1)?; // profile, still picture
    let is_reduced = bits.flag()?;
    if is_reduced {
        bits.skip(5)?; // level
    } else {
        skip_operating_points(bits)?;
    }
    let width_bits = bits.read(4)? + 1;
    let height_bits = bits.read(4)? + 1;
    Some(u64::from(bits.read(width_bits)? + 1) * u64::from(bits.read(height_bits)? + 1))
}

fn skip_operating_points(bits: &mut Bits) -> Option<()> {
    let mut buffer_delay_bits = None;
    let has_timing = bits.flag()?;
    if has_timing {
        bits.skip(32 + 32)?; // tick, time scale
        if bits.flag()? {
            bits.skip_codes(1)?; // ticks a picture
        }
        if bits.flag()? {
            buffer_delay_bits = Some(bits.read(5)? + 1);
            bits.skip(32 + 5 + 5)?; // the rest of the decoder model
        }
    }
    let has_display_delays = bits.flag()?;
    for _ in 0..=bits.read(5)? {
        bits.skip(12)?; // layers
        let level = bits.read(5)?;
        bits.skip(u32::from(level > 7))?; // tier
        if let Some(delay_bits) = buffer_delay_bits
            && bits.flag()?
        {
            bits.skip(2 * delay_bits + 1)?;
        }
        if has_display_delays && bits.flag()? {
            bits.skip(4)?;
        }
    }
    Some(())
}

fn cause(error: aom_decode::Error) -> Cause {
    Cause::damaged(format_args!("AV1: {error}"))
}
