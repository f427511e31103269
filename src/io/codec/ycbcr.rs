//! From a video codec's planes to RGB.

use heic_rs::ChromaFormat;
use heic_rs::hevc::Frame;
use rayon::prelude::*;

use crate::io::error::{Cause, Result};
use crate::io::raster::{Sample, each_depth};
use crate::io::{Depth, Raster};

/// A colour description, in the code points of ITU-T H.273.
#[derive(Clone, Copy, Debug)]
pub struct Signal {
    pub primaries: u16,
    pub transfer: u16,
    pub matrix: u16,
    pub full_range: bool,
}

impl Default for Signal {
    /// Unspecified, in video's range.
    fn default() -> Self {
        Self { primaries: 2, transfer: 2, matrix: 2, full_range: false }
    }
}

/// The weights of red and blue in BT.601's luma.
pub const BT601: (f32, f32) = (0.299, 0.114);
const IDENTITY: u16 = 0;

/// From Y, Cb and Cr to red, green and blue.
fn matrix(signal: Signal) -> Result<[[f32; 3]; 3]> {
    let (red, blue) = match (signal.matrix, signal.primaries) {
        (IDENTITY, _) => return Ok([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]),
        (8, _) => return Ok([[1.0, -1.0, 1.0], [1.0, 1.0, 0.0], [1.0, -1.0, -1.0]]),
        (1, _) | (12, 1 | 2) => (0.2126, 0.0722),
        (2 | 5 | 6, _) => BT601,
        (4, _) => (0.30, 0.11),
        (7, _) => (0.212, 0.087),
        (9, _) | (12, 9) => (0.2627, 0.0593),
        (12, 12) => (0.2290, 0.0793),
        (other, _) => return Err(Cause::unsupported(format_args!("the colour matrix with code {other}"))),
    };
    let (green, cr, cb) = (1.0 - red - blue, 2.0 * (1.0 - red), 2.0 * (1.0 - blue));
    Ok([[1.0, 0.0, cr], [1.0, -blue * cb / green, -red * cr / green], [1.0, cb, 0.0]])
}

/// The code of zero and the codes in a unit, for luma or for chroma.
fn range(frame: &Frame, full: bool, chroma: bool) -> (f32, f32) {
    let step = (1u32 << (frame.bit_depth - 8)) as f32;
    let zero = if chroma {
        128.0
    } else if full {
        0.0
    } else {
        16.0
    };
    let span = if full {
        256.0 * step - 1.0
    } else if chroma {
        224.0 * step
    } else {
        219.0 * step
    };
    (zero * step, span)
}

/// `alpha` is a picture, and whether it has full range.
pub fn to_rgb(frame: &Frame, signal: Signal, alpha: Option<(&Frame, bool)>) -> Result<Raster> {
    let grey = frame.chroma == ChromaFormat::Monochrome;
    let matrix = if grey { [[1.0, 0.0, 0.0]; 3] } else { matrix(signal)? };
    let channels = if grey { 1 } else { 3 } + u8::from(alpha.is_some());
    let depth = if frame.bit_depth > 8 { Depth::U16 } else { Depth::U8 };
    let mut raster = Raster::zeroed(frame.width, frame.height, channels, depth);
    let row_len = raster.row_len();
    each_depth!(&mut raster.samples, values => values.par_chunks_mut(row_len).enumerate().for_each(|(y, row)| {
        convert_row(row, y, frame, signal, matrix);
        if let Some((alpha, full_range)) = alpha {
            copy_alpha(row, y, frame, alpha, full_range);
        }
    }));
    Ok(raster)
}

fn convert_row<T: Sample>(row: &mut [T], y: usize, frame: &Frame, signal: Signal, matrix: [[f32; 3]; 3]) {
    let width = frame.width as usize;
    let (zero, span) = range(frame, signal.full_range, false);
    let luma = frame.y[y * frame.y_stride as usize..].iter().map(|&code| (f32::from(code) - zero) / span);
    let pixels = row.chunks_exact_mut(row.len() / width).zip(luma);
    if frame.chroma == ChromaFormat::Monochrome {
        return pixels.for_each(|(pixel, luma)| pixel[0] = T::from_unit(luma));
    }
    let range = range(frame, signal.full_range, signal.matrix != IDENTITY);
    let [cb, cr] = [&frame.cb, &frame.cr].map(|plane| chroma_row(frame, plane, y, range));
    for ((pixel, luma), (cb, cr)) in pixels.zip(cb.into_iter().zip(cr)) {
        pixel[..3].copy_from_slice(&matrix.map(|[a, b, c]| T::from_unit(a * luma + b * cb + c * cr)));
    }
}

/// One row at full resolution, interpolated between chroma samples at the centres of their blocks.
fn chroma_row(frame: &Frame, plane: &[u16], y: usize, (zero, span): (f32, f32)) -> Vec<f32> {
    let (width, height) = frame.chroma.chroma_size(frame.width, frame.height);
    let nearest_two = |i: usize, len: u32| match i % 2 {
        0 => (i / 2, (i / 2).saturating_sub(1)),
        _ => (i / 2, (i / 2 + 1).min(len as usize - 1)),
    };
    let (near, far) = if frame.chroma.y_shift() == 1 { nearest_two(y, height) } else { (y, y) };
    let [near, far] = [near, far].map(|y| &plane[y * frame.c_stride as usize..][..width as usize]);
    let mix = |(&near, &far): (&u16, &u16)| (0.75 * f32::from(near) + 0.25 * f32::from(far) - zero) / span;
    let row: Vec<f32> = near.iter().zip(far).map(mix).collect();
    if frame.chroma.x_shift() == 0 {
        return row;
    }
    (0..frame.width as usize)
        .map(|x| nearest_two(x, width))
        .map(|(near, far)| 0.75 * row[near] + 0.25 * row[far])
        .collect()
}

/// An alpha picture may have another size than the colour, and is then stretched.
fn copy_alpha<T: Sample>(row: &mut [T], y: usize, frame: &Frame, alpha: &Frame, full_range: bool) {
    let (zero, span) = range(alpha, full_range, false);
    let (width, channels) = (frame.width as usize, row.len() / frame.width as usize);
    let codes = &alpha.y[y * alpha.height as usize / frame.height as usize * alpha.y_stride as usize..];
    for (x, pixel) in row.chunks_exact_mut(channels).enumerate() {
        pixel[channels - 1] = T::from_unit((f32::from(codes[x * alpha.width as usize / width]) - zero) / span);
    }
}
