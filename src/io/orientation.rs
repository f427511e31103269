//! The eight ways that stored pixels can lie.

use rayon::prelude::*;

use super::raster::{Raster, Sample, Samples, each_depth};

/// What turns stored pixels upright: first the flips, then the transposition.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Orientation {
    flip_x: bool,
    flip_y: bool,
    transpose: bool,
}

/// Columns are read in tiles of this side, so that they stay in the cache.
const TILE: usize = 64;

impl Orientation {
    /// A value outside 1 to 8 counts as upright.
    pub fn from_exif(value: u64) -> Self {
        Self {
            flip_x: matches!(value, 2 | 3 | 7 | 8),
            flip_y: matches!(value, 3 | 4 | 6 | 7),
            transpose: matches!(value, 5..=8),
        }
    }

    #[cfg(feature = "raw")]
    pub fn swaps_axes(self) -> bool {
        self.transpose
    }

    pub fn upright_size(self, (width, height): (u32, u32)) -> (u32, u32) {
        if self.transpose { (height, width) } else { (width, height) }
    }

    /// Where the upright pixel (x, y) is in a stored image of this size.
    pub fn stored_position(self, x: usize, y: usize, width: usize, height: usize) -> (usize, usize) {
        let (x, y) = if self.transpose { (y, x) } else { (x, y) };
        (if self.flip_x { width - 1 - x } else { x }, if self.flip_y { height - 1 - y } else { y })
    }

    pub fn upright_place(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [x, y] = [if self.flip_x { 1.0 - x } else { x }, if self.flip_y { 1.0 - y } else { y }];
        if self.transpose { [y, x] } else { [x, y] }
    }

    pub fn apply(self, raster: Raster) -> Raster {
        if self == Self::default() {
            return raster;
        }
        let stored = (raster.width as usize, raster.height as usize);
        let samples = each_depth!(&raster.samples, values => match raster.channels {
            1 => self.turn::<_, 1>(values, stored),
            2 => self.turn::<_, 2>(values, stored),
            3 => self.turn::<_, 3>(values, stored),
            _ => self.turn::<_, 4>(values, stored),
        });
        let (width, height) = self.upright_size((raster.width, raster.height));
        Raster { width, height, channels: raster.channels, samples }
    }

    fn turn<T: Sample, const N: usize>(self, values: &[T], (width, height): (usize, usize)) -> Samples {
        let stored = values.as_chunks::<N>().0;
        let upright_width = if self.transpose { height } else { width };
        let mut upright = vec![T::default(); values.len()];
        upright.as_chunks_mut::<N>().0.par_chunks_mut(upright_width * TILE).enumerate().for_each(|(band, rows)| {
            for left in (0..upright_width).step_by(TILE) {
                for (y, row) in (band * TILE..).zip(rows.chunks_exact_mut(upright_width)) {
                    for (x, pixel) in (left..left + TILE).zip(&mut row[left..]) {
                        let (x, y) = self.stored_position(x, y, width, height);
                        *pixel = stored[y * width + x];
                    }
                }
            }
        });
        T::wrap(upright)
    }
}
