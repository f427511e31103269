//! Parts of small pictures, averaged to another size so that two can be compared.

use crate::io::{srgb_decode, srgb_encode};
use crate::pipeline::SmallPicture;
use crate::plan::Size;

/// A rectangle, in shares of a picture's width and height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub start: [f64; 2],
    pub size: [f64; 2],
}

impl Area {
    pub const WHOLE: Self = Self { start: [0.0; 2], size: [1.0; 2] };

    pub fn centred(size: [f64; 2]) -> Self {
        Self { start: size.map(|side| (1.0 - side) / 2.0), size }
    }

    pub fn end(self, axis: usize) -> f64 {
        self.start[axis] + self.size[axis]
    }

    /// Where `part` lies, if it is given in shares of this area.
    pub fn part(self, part: Self) -> Self {
        Self {
            start: [0, 1].map(|axis| self.start[axis] + part.start[axis] * self.size[axis]),
            size: [0, 1].map(|axis| part.size[axis] * self.size[axis]),
        }
    }

    /// The whole picture, in shares of this area.
    pub fn inverse(self) -> Self {
        Self { start: [0, 1].map(|axis| -self.start[axis] / self.size[axis]), size: self.size.map(f64::recip) }
    }

    pub fn intersection(self, other: Self) -> Self {
        let start = [0, 1].map(|axis| self.start[axis].max(other.start[axis]));
        Self { start, size: [0, 1].map(|axis| (self.end(axis).min(other.end(axis)) - start[axis]).max(0.0)) }
    }
}

/// An input pixel, and its share of an output pixel.
struct Tap {
    index: usize,
    weight: f32,
}

/// For each of `count` output pixels along one axis, the input pixels under it.
fn taps(area: Area, axis: usize, from: i32, count: i32) -> Vec<Vec<Tap>> {
    let step = area.size[axis] * f64::from(from) / f64::from(count);
    let under = |output: i32| {
        let start = area.start[axis] * f64::from(from) + f64::from(output) * step;
        let tap = |input: i32| Tap {
            index: input.clamp(0, from - 1) as usize,
            weight: (((start + step).min(f64::from(input + 1)) - start.max(f64::from(input))) / step) as f32,
        };
        (start.floor() as i32..(start + step).ceil() as i32).map(tap).collect()
    };
    (0..count).map(under).collect()
}

/// Each pixel of the result is the mean of the values that it covers, as they are.
pub fn average(picture: &SmallPicture, area: Area, size: Size) -> SmallPicture {
    let columns = taps(area, 0, picture.size.width, size.width);
    let mut pixels = vec![[0.0; 4]; size.pixels()];
    for (rows, sums) in taps(area, 1, picture.size.height, size.height).iter().zip(pixels.chunks_mut(columns.len())) {
        for row in rows {
            let line = &picture.pixels[row.index * picture.size.width as usize..];
            for (taps, sum) in columns.iter().zip(sums.iter_mut()) {
                for tap in taps {
                    let [r, g, b, alpha] = line[tap.index];
                    let weight = row.weight * tap.weight;
                    *sum = [sum[0] + weight * r, sum[1] + weight * g, sum[2] + weight * b, sum[3] + weight * alpha];
                }
            }
        }
    }
    SmallPicture { size, pixels }
}

/// The same in linear light, as the engine reduces a photo.
pub fn resample(picture: &SmallPicture, area: Area, size: Size) -> SmallPicture {
    let linear = picture.map_colors(|value| srgb_decode(value.into()) as f32);
    average(&linear, area, size).map_colors(|value| srgb_encode(value.into()) as f32)
}
