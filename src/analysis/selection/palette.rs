//! The few colours that one side of a selection's edge has near each place.

use crate::analysis::plane::{At, Plane, square, sum};

/// Encoded red, green and blue.
pub type Color = [f32; 3];

/// Palettes are made for cells of 2 to this power pixels.
pub const CELL_LEVEL: u32 = 3;
const SHADES: usize = 4;
const FEWEST_SAMPLES: usize = 24;
/// The variance that noise gives even a plain colour.
const NOISE: f32 = 0.012 * 0.012;

pub fn difference(a: Color, b: Color) -> Color {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub fn dot(a: Color, b: Color) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn distance_squared(a: Color, b: Color) -> f32 {
    dot(difference(a, b), difference(a, b))
}

#[derive(Clone, Copy, Default)]
pub struct Shade {
    pub color: Color,
    pub variance: f32,
    /// Of the palette's samples.
    pub share: f32,
}

pub type Palette = [Shade; SHADES];

/// Some of the side's pixels, on ever coarser grids. A cell holds one pixel's colour, not a mean, to keep the variety.
pub struct Samples(Vec<Plane<Option<Color>>>);

impl Samples {
    pub fn new(colors: &Plane<Color>, is_sure: impl Fn(At) -> bool + Sync) -> Self {
        let children = |[x, y]: At| [[0, 0], [1, 1], [1, 0], [0, 1]].map(|[i, j]| [2 * x + i, 2 * y + j]);
        let first = |at| children(at).into_iter().find(|&child| colors.get(child).is_some() && is_sure(child));
        let mut levels = vec![Plane::from_fn(colors.size.at_level(1), |at| Some(colors[first(at)?]))];
        while let Some(last) = levels.last().filter(|last| last.size.pixels() > 1) {
            let first = |at| children(at).into_iter().find_map(|child| last.get(child)?);
            levels.push(Plane::from_fn(last.size.at_level(1), first));
        }
        Self(levels)
    }

    /// From the nearest samples, however far those are. `None` if the side has none.
    pub fn palette_at(&self, cell: At) -> Option<Palette> {
        let middle = cell.map(|cell| (2 * cell + 1) << (CELL_LEVEL - 1));
        let mut samples = Vec::new();
        for (halvings, level) in (1..).zip(&self.0).skip(usize::from(self.0.len() > 1)) {
            samples.extend(square(4).filter_map(|by| level.get(sum(middle.map(|at| at >> halvings), by))?));
            if samples.len() >= FEWEST_SAMPLES {
                break;
            }
        }
        (!samples.is_empty()).then(|| cluster(&samples))
    }
}

/// K-means, from the samples that are furthest apart.
fn cluster(samples: &[Color]) -> Palette {
    let nearest = |centres: &[Color], sample: Color| {
        let distances = centres.iter().map(|&centre| distance_squared(centre, sample)).enumerate();
        distances.fold((0, f32::MAX), |best, next| if next.1 < best.1 { next } else { best })
    };
    let mut centres = [samples[samples.len() / 2]; SHADES];
    for count in 1..SHADES {
        let distances = samples.iter().map(|&sample| (nearest(&centres[..count], sample).1, sample));
        centres[count] = distances.fold((0.0, centres[0]), |best, next| if next.0 > best.0 { next } else { best }).1;
    }
    let mut palette = Palette::default();
    for _ in 0..3 {
        palette = Palette::default();
        for &sample in samples {
            let (index, squared) = nearest(&centres, sample);
            let shade = &mut palette[index];
            shade.color = [0, 1, 2].map(|channel| shade.color[channel] + sample[channel]);
            shade.variance += squared;
            shade.share += 1.0;
        }
        for (shade, centre) in palette.iter_mut().zip(&mut centres) {
            let count = shade.share.max(1.0);
            *centre = shade.color.map(|total| total / count);
            *shade = Shade {
                color: *centre,
                variance: NOISE + shade.variance / count,
                share: shade.share / samples.len() as f32,
            };
        }
    }
    palette
}
