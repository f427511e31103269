//! A photo in grey, at a row of sizes.

use super::Sketch;
use crate::analysis::plane::Plane;
use crate::filters::merge::{Spot, half_sides};
use crate::plan::Size;

/// The smallest level is at most this long.
const TOP_SIDE: i32 = 128;
const QUANTILES: usize = 256;

#[derive(Clone)]
pub struct Grey {
    pub plane: Plane<f32>,
    half: Spot,
}

impl Grey {
    /// The sketch's luminance, raised to this power.
    pub fn of(sketch: &Sketch, power: fn(f32) -> f32) -> Self {
        let grey = |&[r, g, b, _]: &[f32; 4]| power((0.2126 * r + 0.7152 * g + 0.0722 * b).max(0.0));
        Self {
            plane: Plane { size: sketch.picture.size(), values: sketch.pixels().iter().map(grey).collect() },
            half: half_sides(sketch.full),
        }
    }

    /// Itself first, and then each half of the one before.
    pub fn pyramid(self) -> Vec<Self> {
        let halved = |last: &Self| {
            (last.long_side() > TOP_SIDE && last.plane.size.width.min(last.plane.size.height) >= 48)
                .then(|| last.shrunk(last.plane.size.at_level(1)))
        };
        std::iter::successors(Some(self), halved).collect()
    }

    pub fn long_side(&self) -> i32 {
        self.plane.size.width.max(self.plane.size.height)
    }

    /// To no less than half of its size.
    pub fn shrunk(&self, size: Size) -> Self {
        Self { plane: blurred(&self.plane).resized(size), ..*self }
    }

    /// In spots.
    pub fn pixel_size(&self) -> f64 {
        2.0 * self.half[0] / f64::from(self.plane.size.width)
    }

    /// Pixels have their centres at whole numbers.
    pub fn spot(&self, pixel: [f64; 2]) -> Spot {
        [0, 1].map(|axis| (2.0 * (pixel[axis] + 0.5) / self.plane.size.sides()[axis] - 1.0) * self.half[axis])
    }

    pub fn pixel(&self, spot: Spot) -> [f64; 2] {
        [0, 1].map(|axis| (0.5 + 0.5 * spot[axis] / self.half[axis]) * self.plane.size.sides()[axis] - 0.5)
    }

    /// With the tones of another exposure, and so with its highlights clipped as they are there.
    pub fn toned_like(&self, other: &Self) -> Self {
        let [own, wanted] = [self, other].map(Self::quantiles);
        let top = own[QUANTILES - 1].max(1e-6);
        let table: Vec<f32> = (0..=4096)
            .map(|step| {
                let value = top * step as f32 / 4096.0;
                let above = own.partition_point(|&other| other < value).clamp(1, QUANTILES - 1);
                let share = ((value - own[above - 1]) / (own[above] - own[above - 1]).max(1e-9)).clamp(0.0, 1.0);
                wanted[above - 1] + share * (wanted[above] - wanted[above - 1])
            })
            .collect();
        Self { plane: self.plane.map(|value| table[((value / top).min(1.0) * 4096.0 + 0.5) as usize]), ..*self }
    }

    fn quantiles(&self) -> Vec<f32> {
        let mut values: Vec<f32> =
            self.plane.values.iter().copied().step_by((self.plane.values.len() / 20_000) | 1).collect();
        values.sort_by(f32::total_cmp);
        (0..QUANTILES).map(|index| values[index * (values.len() - 1) / (QUANTILES - 1)]).collect()
    }
}

/// Bilinear. `None` outside.
pub fn sample(plane: &Plane<f32>, x: f32, y: f32) -> Option<f32> {
    let width = plane.size.width as usize;
    if !(x >= 0.0 && y >= 0.0 && x < (width - 1) as f32 && y < (plane.size.height - 1) as f32) {
        return None;
    }
    let (column, row) = (x as usize, y as usize);
    let four = &plane.values[row * width + column..][..width + 2];
    let (across, down) = (x - column as f32, y - row as f32);
    let above = four[0] + across * (four[1] - four[0]);
    Some(above + down * (four[width] + across * (four[width + 1] - four[width]) - above))
}

/// By (1, 2, 1) each way.
pub fn blurred(plane: &Plane<f32>) -> Plane<f32> {
    let (width, height) = (plane.size.width as usize, plane.size.height as usize);
    let row = |y: usize| &plane.values[y.min(height - 1) * width..][..width];
    let mut values = Vec::with_capacity(plane.values.len());
    let mut sums = Vec::with_capacity(width + 2);
    for y in 0..height {
        sums.clear();
        sums.push(0.0);
        sums.extend(row(y.saturating_sub(1)).iter().zip(row(y)).zip(row(y + 1)).map(|((a, b), c)| a + 2.0 * b + c));
        sums[0] = sums[1];
        sums.push(sums[width]);
        values.extend(sums.array_windows().map(|[a, b, c]| (a + 2.0 * b + c) / 16.0));
    }
    Plane { size: plane.size, values }
}

/// Of two lists of one length, from -1 to 1.
pub fn correlation(a: &[f32], b: &[f32]) -> f32 {
    let [mean_a, mean_b] = [a, b].map(|values| values.iter().sum::<f32>() / values.len() as f32);
    let (mut both, mut only_a, mut only_b) = (0.0, 0.0, 0.0);
    for (a, b) in a.iter().zip(b).map(|(a, b)| (a - mean_a, b - mean_b)) {
        both += a * b;
        only_a += a * a;
        only_b += b * b;
    }
    both / (only_a * only_b).sqrt().max(1e-20)
}
