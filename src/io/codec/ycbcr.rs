//! From a video codec's planes to RGB.

use heic_rs::ChromaFormat;
use heic_rs::hevc::Frame;
use rayon::prelude::*;

use crate::io::error::{Cause, Result};
use crate::io::raster::{Sample, each_depth};
use crate::io::{Depth, Raster};

/// What a video codec decodes.
pub struct VideoPicture {
    pub frame: Frame,
    pub signal: Signal,
}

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

/// How the codes of one plane map to values.
#[derive(Clone, Copy)]
struct CodeRange {
    zero: f32,
    /// The codes in a unit.
    span: f32,
}

impl CodeRange {
    fn luma(picture: &VideoPicture) -> Self {
        Self::new(picture, 0.0, Self { zero: 16.0, span: 219.0 })
    }

    fn chroma(picture: &VideoPicture) -> Self {
        if picture.signal.matrix == IDENTITY {
            return Self::luma(picture);
        }
        Self::new(picture, 128.0, Self { zero: 128.0, span: 224.0 })
    }

    /// The arguments are for 8 bits.
    fn new(picture: &VideoPicture, full_zero: f32, limited: Self) -> Self {
        let step = (1u32 << (picture.frame.bit_depth - 8)) as f32;
        if picture.signal.full_range {
            Self { zero: full_zero * step, span: 256.0 * step - 1.0 }
        } else {
            Self { zero: limited.zero * step, span: limited.span * step }
        }
    }

    fn value(self, code: impl Into<f32>) -> f32 {
        (code.into() - self.zero) / self.span
    }
}

pub fn to_rgb(picture: &VideoPicture, alpha: Option<&VideoPicture>) -> Result<Raster> {
    let frame = &picture.frame;
    let is_grey = frame.chroma == ChromaFormat::Monochrome;
    let matrix = if is_grey { None } else { Some(matrix(picture.signal)?) };
    let channels = if is_grey { 1 } else { 3 } + u8::from(alpha.is_some());
    let depth = if frame.bit_depth > 8 { Depth::U16 } else { Depth::U8 };
    let mut raster = Raster::try_zeroed(frame.width, frame.height, channels, depth)?;
    let row_len = raster.row_len();
    each_depth!(&mut raster.samples, values => values.par_chunks_mut(row_len).enumerate().for_each(|(y, row)| {
        convert_row(row, y, picture, matrix);
        if let Some(alpha) = alpha {
            copy_alpha(row, y, frame, alpha);
        }
    }));
    Ok(raster)
}

fn convert_row<T: Sample>(row: &mut [T], y: usize, picture: &VideoPicture, matrix: Option<[[f32; 3]; 3]>) {
    let frame = &picture.frame;
    let range = CodeRange::luma(picture);
    let luma = frame.y[y * frame.y_stride as usize..].iter().map(|&code| range.value(code));
    let pixels = row.chunks_exact_mut(row.len() / frame.width as usize).zip(luma);
    let Some(matrix) = matrix else {
        for (pixel, luma) in pixels {
            pixel[0] = T::from_unit(luma);
        }
        return;
    };
    let [cb, cr] = [&frame.cb, &frame.cr].map(|plane| chroma_row(frame, plane, y, CodeRange::chroma(picture)));
    for ((pixel, luma), (cb, cr)) in pixels.zip(cb.into_iter().zip(cr)) {
        pixel[..3].copy_from_slice(&matrix.map(|[a, b, c]| T::from_unit(a * luma + b * cb + c * cr)));
    }
}

/// One row at full resolution, interpolated between chroma samples at the centres of their blocks.
fn chroma_row(frame: &Frame, plane: &[u16], y: usize, range: CodeRange) -> Vec<f32> {
    let (width, height) = frame.chroma.chroma_size(frame.width, frame.height);
    let nearest_two = |i: usize, len: u32| match i % 2 {
        0 => (i / 2, (i / 2).saturating_sub(1)),
        _ => (i / 2, (i / 2 + 1).min(len as usize - 1)),
    };
    let (near, far) = if frame.chroma.y_shift() == 1 { nearest_two(y, height) } else { (y, y) };
    let [near, far] = [near, far].map(|y| &plane[y * frame.c_stride as usize..][..width as usize]);
    let mix = |(&near, &far): (&u16, &u16)| range.value(0.75 * f32::from(near) + 0.25 * f32::from(far));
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
fn copy_alpha<T: Sample>(row: &mut [T], y: usize, frame: &Frame, alpha: &VideoPicture) {
    let range = CodeRange::luma(alpha);
    let alpha = &alpha.frame;
    let width = frame.width as usize;
    let channels = row.len() / width;
    let codes = &alpha.y[y * alpha.height as usize / frame.height as usize * alpha.y_stride as usize..];
    for (x, pixel) in row.chunks_exact_mut(channels).enumerate() {
        pixel[channels - 1] = T::from_unit(range.value(codes[x * alpha.width as usize / width]));
    }
}
