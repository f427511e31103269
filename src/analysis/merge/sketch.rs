//! A photo as the analysis sees it.

use crate::filters::merge::{Spot, half_sides};
use crate::io::matrix::{self, Matrix64};
use crate::plan::{Picture, Size};

pub struct Sketch {
    /// A small copy in linear light, as four floats a pixel.
    pub picture: Picture,
    /// The photo's own size.
    pub full: Size,
    /// To the colours that clip at 1.
    pub to_sensor: Matrix64,
    /// No tone curve can have touched it.
    pub is_raw: bool,
    /// By its EXIF, in stops.
    pub exposure: Option<f64>,
}

impl Sketch {
    pub(super) fn pixels(&self) -> &[[f32; 4]] {
        bytemuck::cast_slice(self.picture.source.raster.samples.bytes())
    }

    /// The mean of the nine pixels about a spot. `None` at the edge, and outside.
    pub(super) fn light_at(&self, spot: Spot) -> Option<[f64; 3]> {
        let (size, half) = (self.picture.size(), half_sides(self.full));
        let [x, y] = [0, 1].map(|axis| ((0.5 + 0.5 * spot[axis] / half[axis]) * size.sides()[axis]).floor() as i32);
        if !(1..size.width - 1).contains(&x) || !(1..size.height - 1).contains(&y) {
            return None;
        }
        let mut sum = [0.0; 3];
        for row in y - 1..=y + 1 {
            for pixel in &self.pixels()[(row * size.width + x - 1) as usize..][..3] {
                sum = [sum[0] + pixel[0], sum[1] + pixel[1], sum[2] + pixel[2]];
            }
        }
        Some(sum.map(|sum| f64::from(sum) / 9.0))
    }

    /// The same in the colours that clip at 1.
    pub(super) fn levels_at(&self, spot: Spot) -> Option<[f64; 3]> {
        Some(matrix::apply(self.to_sensor, self.light_at(spot)?))
    }

    /// So many spots each way, spread evenly over the photo.
    pub(super) fn spots(&self, count: usize) -> impl Iterator<Item = Spot> + use<> {
        let half = half_sides(self.full);
        let along = move |index: usize, axis: usize| ((2 * index + 1) as f64 / count as f64 - 1.0) * half[axis];
        (0..count * count).map(move |index| [along(index % count, 0), along(index / count, 1)])
    }
}

pub fn luminance([red, green, blue]: [f64; 3]) -> f64 {
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// There must be at least one.
pub fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}
