//! Pixels on the host.

use rayon::prelude::*;

use super::error::{Cause, Result};

/// The most pixels that an image may have.
pub const MAX_PIXELS: u64 = 600_000_000;

/// Pixels in one piece of parallel work.
pub(super) const BATCH: usize = 1 << 16;

/// Refuses a header's size before anything is allocated for it.
pub(super) fn check_dimensions(width: u64, height: u64) -> Result<(u32, u32)> {
    match width.saturating_mul(height) {
        0 => Err(Cause::damaged("it has no pixels")),
        1..=MAX_PIXELS => Ok((width as u32, height as u32)),
        _ => Err(Cause::TooLarge(width, height)),
    }
}

/// For formats in which a few bytes can claim a canvas that takes gigabytes. LZW packs 2,731 pixels in a byte at best.
pub(super) fn check_inflation(width: u32, height: u32, file_len: usize) -> Result<()> {
    const ALWAYS_ALLOWED: u64 = 36_000_000;
    const PIXELS_PER_BYTE: u64 = 4096;
    if u64::from(width) * u64::from(height) > ALWAYS_ALLOWED.max(PIXELS_PER_BYTE * file_len as u64) {
        return Err(Cause::Inflated(width.into(), height.into()));
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Hash)]
pub enum Depth {
    U8,
    U16,
    F32,
}

impl Depth {
    pub fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::F32 => 4,
        }
    }
}

#[derive(Clone, PartialEq, Debug)]
pub enum Samples {
    U8(Vec<u8>),
    U16(Vec<u16>),
    F32(Vec<f32>),
}

/// Evaluates one expression for whichever type the samples have.
macro_rules! each_depth {
    ($samples:expr, $values:ident => $body:expr) => {
        match $samples {
            $crate::io::Samples::U8($values) => $body,
            $crate::io::Samples::U16($values) => $body,
            $crate::io::Samples::F32($values) => $body,
        }
    };
}
pub(super) use each_depth;

impl Samples {
    pub fn zeroed(depth: Depth, len: usize) -> Self {
        match depth {
            Depth::U8 => Self::U8(vec![0; len]),
            Depth::U16 => Self::U16(vec![0; len]),
            Depth::F32 => Self::F32(vec![0.0; len]),
        }
    }

    pub fn depth(&self) -> Depth {
        match self {
            Self::U8(_) => Depth::U8,
            Self::U16(_) => Depth::U16,
            Self::F32(_) => Depth::F32,
        }
    }

    /// In the host's byte order.
    pub fn bytes(&self) -> &[u8] {
        each_depth!(self, values => bytemuck::cast_slice(values))
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        each_depth!(self, values => bytemuck::cast_slice_mut(values))
    }
}

/// One of the three types that [`Samples`] holds.
pub(super) trait Sample: bytemuck::Pod + PartialOrd + Default + Send + Sync {
    const FULL: Self;
    /// With `FULL` at 1.
    fn to_unit(self) -> f32;
    fn from_unit(value: f32) -> Self;
    fn wrap(values: Vec<Self>) -> Samples;
}

macro_rules! integer_sample {
    ($type:ty, $variant:ident) => {
        impl Sample for $type {
            const FULL: Self = Self::MAX;

            fn to_unit(self) -> f32 {
                f32::from(self) / f32::from(Self::MAX)
            }

            fn from_unit(value: f32) -> Self {
                (value * f32::from(Self::MAX) + 0.5) as Self
            }

            fn wrap(values: Vec<Self>) -> Samples {
                Samples::$variant(values)
            }
        }
    };
}
integer_sample!(u8, U8);
integer_sample!(u16, U16);

impl Sample for f32 {
    const FULL: Self = 1.0;

    fn to_unit(self) -> f32 {
        self
    }

    fn from_unit(value: f32) -> Self {
        value
    }

    fn wrap(values: Vec<Self>) -> Samples {
        Samples::F32(values)
    }
}

/// Tightly packed, upright, with straight alpha. Integers span their full range, and floats are finite.
#[derive(Clone, PartialEq, Debug)]
pub struct Raster {
    pub width: u32,
    pub height: u32,
    /// 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA.
    pub channels: u8,
    pub samples: Samples,
}

impl Raster {
    pub(super) fn zeroed(width: u32, height: u32, channels: u8, depth: Depth) -> Self {
        let len = width as usize * height as usize * usize::from(channels);
        Self { width, height, channels, samples: Samples::zeroed(depth, len) }
    }

    /// For a size that a file claims. A failed allocation would otherwise end the program.
    pub(super) fn try_zeroed(width: u32, height: u32, channels: u8, depth: Depth) -> Result<Self> {
        let len = width as usize * height as usize * usize::from(channels);
        let samples = match depth {
            Depth::U8 => bytemuck::try_zeroed_vec(len).map(Samples::U8),
            Depth::U16 => bytemuck::try_zeroed_vec(len).map(Samples::U16),
            Depth::F32 => bytemuck::try_zeroed_vec(len).map(Samples::F32),
        };
        Ok(Self { width, height, channels, samples: samples.map_err(|()| Cause::OutOfMemory)? })
    }

    /// One channel, with full scale at 1.
    pub fn plane(&self, channel: usize) -> Vec<f32> {
        each_depth!(&self.samples, values => values.iter().skip(channel).step_by(self.channels.into()).map(|value| value.to_unit()).collect())
    }

    /// Makes it opaque. Returns 255 for each pixel that was mostly transparent, and 0 for the others.
    pub fn take_transparency(&mut self) -> Vec<u8> {
        fn take<T: Sample>(pixel: &mut [T]) -> u8 {
            pixel.last_mut().map_or(0, |alpha| if std::mem::replace(alpha, T::FULL).to_unit() < 0.5 { 255 } else { 0 })
        }
        if !self.has_alpha() {
            return vec![0; self.width as usize * self.height as usize];
        }
        each_depth!(&mut self.samples, values => values.chunks_exact_mut(self.channels.into()).map(take).collect())
    }

    /// 1 or 3.
    pub(super) fn color_channels(&self) -> usize {
        if self.channels < 3 { 1 } else { 3 }
    }

    pub(super) fn has_alpha(&self) -> bool {
        matches!(self.channels, 2 | 4)
    }

    /// The samples in a row.
    pub(super) fn row_len(&self) -> usize {
        self.width as usize * usize::from(self.channels)
    }

    pub(super) fn row_bytes(&self) -> usize {
        self.row_len() * self.samples.depth().bytes()
    }

    /// The rectangle must lie within the raster.
    pub(super) fn crop(self, left: u32, top: u32, width: u32, height: u32) -> Self {
        if (width, height) == (self.width, self.height) {
            return self;
        }
        let mut part = Self::zeroed(width, height, self.channels, self.samples.depth());
        let start = self.row_bytes() / self.width as usize * left as usize;
        let len = part.row_bytes();
        let rows = self.samples.bytes().chunks_exact(self.row_bytes()).skip(top as usize);
        for (out, row) in part.samples.bytes_mut().chunks_exact_mut(len).zip(rows) {
            out.copy_from_slice(&row[start..][..len]);
        }
        part
    }

    pub(super) fn is_opaque(&self) -> bool {
        fn all_full<T: Sample>(values: &[T], channels: usize) -> bool {
            let is_full = |pixel: &[T]| pixel[channels - 1] >= T::FULL;
            values.par_chunks(channels * BATCH).all(|batch| batch.chunks_exact(channels).all(is_full))
        }
        !self.has_alpha() || each_depth!(&self.samples, values => all_full(values, self.channels.into()))
    }

    /// Changes each value of the first `count` channels, with full scale at 1.
    pub(super) fn map_channels(&mut self, count: usize, change: impl Fn(f32) -> f32 + Sync) {
        let channels = usize::from(self.channels);
        each_depth!(&mut self.samples, values => {
            values.par_chunks_exact_mut(channels).with_min_len(BATCH).for_each(|pixel| {
                for value in &mut pixel[..count] {
                    *value = Sample::from_unit(change(value.to_unit()));
                }
            });
        });
    }

    pub(super) fn invert_channels(&mut self, count: usize) {
        self.map_channels(count, |value| 1.0 - value);
    }

    /// Divides the colours by the last channel. Where that is zero, they stay.
    pub(super) fn unpremultiply(&mut self) {
        self.remove_background(&[0.0; 4]);
    }

    /// Undoes a blend of the colours, by the last channel, onto a flat `background`.
    pub(super) fn remove_background(&mut self, background: &[f32]) {
        let colors = usize::from(self.channels) - 1;
        each_depth!(&mut self.samples, values => {
            values.par_chunks_exact_mut(colors + 1).with_min_len(BATCH).for_each(|pixel| {
                let alpha = pixel[colors].to_unit();
                if alpha > 0.0 && alpha < 1.0 {
                    for (value, background) in pixel[..colors].iter_mut().zip(background) {
                        *value = Sample::from_unit((value.to_unit() - background * (1.0 - alpha)) / alpha);
                    }
                }
            });
        });
    }

    /// Replaces NaN with zero and infinity with the largest half float, and keeps alpha within 0 to 1.
    pub(super) fn make_finite(&mut self) {
        const HALF_MAX: f32 = 65504.0;
        let channels = usize::from(self.channels);
        let has_alpha = self.has_alpha();
        let Samples::F32(values) = &mut self.samples else { return };
        values.par_chunks_exact_mut(channels).with_min_len(BATCH).for_each(|pixel| {
            for value in pixel.iter_mut().filter(|value| !value.is_finite()) {
                *value = if value.is_nan() { 0.0 } else { HALF_MAX.copysign(*value) };
            }
            if has_alpha {
                pixel[channels - 1] = pixel[channels - 1].clamp(0.0, 1.0);
            }
        });
    }
}
