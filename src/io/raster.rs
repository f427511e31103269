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
        let (start, len) = (self.row_bytes() / self.width as usize * left as usize, part.row_bytes());
        let rows = self.samples.bytes().chunks_exact(self.row_bytes()).skip(top as usize);
        part.samples
            .bytes_mut()
            .chunks_exact_mut(len)
            .zip(rows)
            .for_each(|(out, row)| out.copy_from_slice(&row[start..][..len]));
        part
    }

    pub(super) fn is_opaque(&self) -> bool {
        fn full<T: Sample>(values: &[T], n: usize) -> bool {
            values.par_chunks(n * BATCH).all(|batch| batch.chunks_exact(n).all(|pixel| pixel[n - 1] >= T::FULL))
        }
        !self.has_alpha() || each_depth!(&self.samples, values => full(values, self.channels.into()))
    }

    /// Divides the colours by the last channel. Where that is zero, they stay.
    pub(super) fn unpremultiply(&mut self) {
        fn divide<T: Sample>(values: &mut [T], n: usize) {
            values.par_chunks_exact_mut(n).with_min_len(BATCH).for_each(|pixel| {
                let alpha = pixel[n - 1].to_unit();
                if alpha > 0.0 && alpha < 1.0 {
                    pixel[..n - 1].iter_mut().for_each(|value| *value = T::from_unit(value.to_unit() / alpha));
                }
            });
        }
        each_depth!(&mut self.samples, values => divide(values, self.channels.into()));
    }

    /// Replaces NaN with zero and infinity with the largest half float, and keeps alpha within 0 to 1.
    pub(super) fn make_finite(&mut self) {
        const HALF_MAX: f32 = 65504.0;
        let (n, has_alpha) = (usize::from(self.channels), self.has_alpha());
        let Samples::F32(values) = &mut self.samples else { return };
        values.par_chunks_exact_mut(n).with_min_len(BATCH).for_each(|pixel| {
            for value in pixel.iter_mut().filter(|value| !value.is_finite()) {
                *value = if value.is_nan() { 0.0 } else { HALF_MAX.copysign(*value) };
            }
            if has_alpha {
                pixel[n - 1] = pixel[n - 1].clamp(0.0, 1.0);
            }
        });
    }
}
