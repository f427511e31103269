//! From a row of a TIFF's decompressed bytes to samples.

use exr::prelude::f16;

use super::codes::{FLOAT, UNSIGNED};
use crate::io::Depth;
use crate::io::error::{Cause, Result};

#[derive(Clone, Copy, PartialEq)]
enum SampleType {
    /// Unsigned, of up to 15 bits, with the first in a byte's highest bits.
    Packed,
    U8,
    U16,
    U32,
    F16,
    F32,
    F64,
}

#[derive(Clone, Copy, PartialEq)]
enum Predictor {
    None,
    /// Each sample is the difference from the same channel of the pixel before.
    Samples,
    /// The row holds the highest byte of every sample, then the next, and so on, each as a difference.
    Bytes,
}

pub struct RowFormat {
    sample_type: SampleType,
    bits: usize,
    predictor: Predictor,
    big_endian: bool,
}

impl RowFormat {
    pub fn new(sample_format: u64, bits: u64, predictor: Option<u64>, big_endian: bool) -> Result<Self> {
        let sample_type = match (sample_format, bits) {
            (UNSIGNED, 8) => SampleType::U8,
            (UNSIGNED, 16) => SampleType::U16,
            (UNSIGNED, 32) => SampleType::U32,
            (UNSIGNED, 1..16) => SampleType::Packed,
            (FLOAT, 16) => SampleType::F16,
            (FLOAT, 32) => SampleType::F32,
            (FLOAT, 64) => SampleType::F64,
            (UNSIGNED | FLOAT, _) => return Err(Cause::unsupported(format_args!("TIFF with {bits} bits a sample"))),
            _ => return Err(Cause::unsupported("TIFF with signed or complex samples")),
        };
        let predictor = match predictor {
            None | Some(1) => Predictor::None,
            Some(2) if sample_type != SampleType::Packed => Predictor::Samples,
            Some(3) if sample_format == FLOAT => Predictor::Bytes,
            Some(other) => return Err(Cause::unsupported(format_args!("TIFF's predictor {other} with these samples"))),
        };
        Ok(Self { sample_type, bits: bits as usize, predictor, big_endian })
    }

    pub fn has_predictor(&self) -> bool {
        self.predictor != Predictor::None
    }

    /// What [`Self::read`] gives.
    pub fn depth(&self) -> Depth {
        match self.sample_type {
            SampleType::Packed if self.bits < 8 => Depth::U8,
            SampleType::U8 => Depth::U8,
            SampleType::Packed | SampleType::U16 => Depth::U16,
            SampleType::U32 | SampleType::F16 | SampleType::F32 | SampleType::F64 => Depth::F32,
        }
    }

    /// Replaces `samples` with those of a row of `pixels`, in the host's byte order.
    pub fn read(&self, stored: &[u8], pixels: usize, channels: usize, samples: &mut Vec<u8>) {
        samples.clear();
        if self.sample_type == SampleType::Packed {
            return unpack(stored, self.bits, pixels * channels, samples);
        }
        samples.extend_from_slice(stored);
        match self.bits {
            8 => self.restore::<1>(samples, channels),
            16 => self.restore::<2>(samples, channels),
            32 => self.restore::<4>(samples, channels),
            _ => self.restore::<8>(samples, channels),
        }
        match self.sample_type {
            SampleType::U32 => to_floats(samples, |bytes| u32::from_ne_bytes(bytes) as f32 / u32::MAX as f32),
            SampleType::F16 => to_floats(samples, |bytes| f16::from_ne_bytes(bytes).to_f32()),
            SampleType::F64 => to_floats(samples, |bytes| f64::from_ne_bytes(bytes) as f32),
            _ => {}
        }
    }

    /// Undoes the predictor and the file's byte order, for samples of `N` bytes.
    fn restore<const N: usize>(&self, row: &mut [u8], channels: usize) {
        if self.predictor == Predictor::Bytes {
            add_up(row.as_chunks_mut::<1>().0, channels);
            gather_bytes::<N>(row);
        } else if self.big_endian {
            reverse_each::<N>(row);
        }
        if self.predictor == Predictor::Samples {
            add_up(row.as_chunks_mut::<N>().0, channels);
        }
        if cfg!(target_endian = "big") {
            reverse_each::<N>(row);
        }
    }
}

fn reverse_each<const N: usize>(row: &mut [u8]) {
    for sample in row.as_chunks_mut::<N>().0 {
        sample.reverse();
    }
}

/// Turns little-endian differences into running sums, for each channel.
fn add_up<const N: usize>(samples: &mut [[u8; N]], channels: usize) {
    let widen = |sample: [u8; N]| {
        let mut bytes = [0; 8];
        bytes[..N].copy_from_slice(&sample);
        u64::from_le_bytes(bytes)
    };
    for channel in 0..channels {
        let mut sum = 0u64;
        for sample in samples[channel..].iter_mut().step_by(channels) {
            sum = sum.wrapping_add(widen(*sample));
            sample.copy_from_slice(&sum.to_le_bytes()[..N]);
        }
    }
}

/// From a run of each byte, the highest first, to little-endian samples.
fn gather_bytes<const N: usize>(row: &mut [u8]) {
    let runs = row.to_vec();
    let count = row.len() / N;
    for (index, sample) in row.as_chunks_mut::<N>().0.iter_mut().enumerate() {
        *sample = std::array::from_fn(|byte| runs[(N - 1 - byte) * count + index]);
    }
}

fn to_floats<const N: usize>(samples: &mut Vec<u8>, convert: impl Fn([u8; N]) -> f32) {
    *samples = samples.as_chunks().0.iter().flat_map(|&sample| convert(sample).to_ne_bytes()).collect();
}

/// Scales `count` packed values to the full range of 8 or 16 bits.
fn unpack(stored: &[u8], bits: usize, count: usize, samples: &mut Vec<u8>) {
    let largest = (1u32 << bits) - 1;
    let mut bytes = stored.iter();
    let mut buffer = 0u32;
    let mut buffered_bits = 0;
    for _ in 0..count {
        while buffered_bits < bits {
            buffer = buffer << 8 | u32::from(*bytes.next().unwrap_or(&0));
            buffered_bits += 8;
        }
        buffered_bits -= bits;
        let value = buffer >> buffered_bits & largest;
        if bits < 8 {
            samples.push(((value * 255 + largest / 2) / largest) as u8);
        } else {
            samples.extend((((value * 65535 + largest / 2) / largest) as u16).to_ne_bytes());
        }
    }
}

/// Gives every pixel its own Cb and Cr, as libtiff does. Each stored block is its rows of Y, then Cb, then Cr.
pub fn repeat_chroma(blocks: &[u8], [across, down]: [usize; 2], width: usize, height: usize) -> Vec<u8> {
    let lumas = across * down;
    let mut pixels = Vec::with_capacity(3 * width * height);
    for y in 0..height {
        for x in 0..width {
            let block = &blocks[(y / down * width.div_ceil(across) + x / across) * (lumas + 2)..];
            pixels.extend([block[y % down * across + x % across], block[lumas], block[lumas + 1]]);
        }
    }
    pixels
}
