//! A value for each pixel of a picture on the host, and the shapes that those which are true make.

use std::ops::{Index, IndexMut};

use rayon::prelude::*;

use crate::plan::Size;

/// A pixel's column and row.
pub type At = [i32; 2];

#[derive(Clone)]
pub struct Plane<T> {
    pub size: Size,
    /// Row by row.
    pub values: Vec<T>,
}

impl<T> Index<At> for Plane<T> {
    type Output = T;

    fn index(&self, [x, y]: At) -> &T {
        &self.values[(y * self.size.width + x) as usize]
    }
}

impl<T> IndexMut<At> for Plane<T> {
    fn index_mut(&mut self, [x, y]: At) -> &mut T {
        &mut self.values[(y * self.size.width + x) as usize]
    }
}

pub fn sum([x, y]: At, [dx, dy]: At) -> At {
    [x + dx, y + dy]
}

pub const SIDES: [At; 4] = [[-1, 0], [0, -1], [1, 0], [0, 1]];

/// The offsets within a square of this radius.
pub fn square(radius: i32) -> impl Iterator<Item = At> + Clone {
    (-radius..=radius).flat_map(move |y| (-radius..=radius).map(move |x| [x, y]))
}

impl<T: Copy + Default + Send + Sync> Plane<T> {
    pub fn filled(size: Size, value: T) -> Self {
        Self { size, values: vec![value; size.pixels()] }
    }

    pub fn from_fn(size: Size, value: impl Fn(At) -> T + Sync) -> Self {
        let mut values = vec![T::default(); size.pixels()];
        values.par_chunks_mut(size.width as usize).enumerate().with_min_len(16).for_each(|(y, row)| {
            for (x, pixel) in (0..).zip(row) {
                *pixel = value([x, y as i32]);
            }
        });
        Self { size, values }
    }

    pub fn map<U>(&self, change: impl Fn(T) -> U) -> Plane<U> {
        Plane { size: self.size, values: self.values.iter().map(|&value| change(value)).collect() }
    }

    pub fn get(&self, at: At) -> Option<T> {
        ((0..self.size.width).contains(&at[0]) && (0..self.size.height).contains(&at[1])).then(|| self[at])
    }

    /// Beyond the edge, the edge pixel repeats.
    #[inline]
    pub fn clamped(&self, [x, y]: At) -> T {
        self[[x.clamp(0, self.size.width - 1), y.clamp(0, self.size.height - 1)]]
    }

    /// The pixels whose values pass the test, in reading order.
    pub fn find_all(&self, test: impl Fn(T) -> bool) -> Vec<At> {
        let width = self.size.width;
        (0..)
            .zip(&self.values)
            .filter(|&(_, &value)| test(value))
            .map(|(index, _)| [index % width, index / width])
            .collect()
    }
}

impl Plane<f32> {
    /// Stretched or shrunk bilinearly.
    pub fn resized(&self, size: Size) -> Self {
        let scale = size.scale_to(self.size).map(|scale| scale as f32);
        Self::from_fn(size, |at| {
            // Counted from the centre of the pixel before the first, so that truncating rounds down.
            let [u, v] = [0, 1].map(|axis| (at[axis] as f32 + 0.5) * scale[axis] + 0.5);
            let [x, y] = [u as i32, v as i32];
            let row = |y| self.clamped([x - 1, y]) + (u - x as f32) * (self.clamped([x, y]) - self.clamped([x - 1, y]));
            row(y - 1) + (v - y as f32) * (row(y) - row(y - 1))
        })
    }
}

impl Plane<bool> {
    /// For each pixel, about how far the nearest true one is.
    pub fn distances(&self) -> Plane<f32> {
        const DIAGONAL: f32 = std::f32::consts::SQRT_2;
        let mut distances = self.map(|is_true| if is_true { 0.0 } else { 1e6f32 });
        let width = self.size.width as usize;
        // Once from the top left, and once with the picture turned over.
        for _ in 0..2 {
            let mut above = vec![1e6f32; width + 2];
            for row in distances.values.chunks_exact_mut(width) {
                let mut last = 1e6f32;
                for (distance, above) in row.iter_mut().zip(above.windows(3)) {
                    let from_above = (above[1] + 1.0).min(above[0].min(above[2]) + DIAGONAL).min(*distance);
                    last = if last + 1.0 < from_above { last + 1.0 } else { from_above };
                    *distance = last;
                }
                above[1..=width].copy_from_slice(row);
            }
            distances.values.reverse();
        }
        distances
    }

    /// Each set of true pixels that hang together by their sides.
    pub fn islands(&self) -> Vec<Vec<At>> {
        let mut left = self.clone();
        let mut islands = Vec::new();
        for start in self.find_all(|is_true| is_true) {
            if !std::mem::take(&mut left[start]) {
                continue;
            }
            let mut island = vec![start];
            let mut visited = 0;
            while let Some(&at) = island.get(visited) {
                visited += 1;
                for next in SIDES.map(|side| sum(at, side)) {
                    if left.get(next) == Some(true) {
                        left[next] = false;
                        island.push(next);
                    }
                }
            }
            islands.push(island);
        }
        islands
    }
}
