//! A generated landscape at any size, with what filters need to show themselves: gradients, edges and texture.

use rayon::prelude::*;

use crate::io::{Raster, Samples, Source};
use crate::plan::Size;

type Color = [f32; 3];

const HORIZON: f32 = 0.66;
const SUN: [f32; 2] = [0.98, 0.33];
/// Far to near: where each ridge stands, how tall it is, and its colour.
const RIDGES: [(f32, f32, Color); 4] = [
    (0.50, 0.26, [0.62, 0.47, 0.55]),
    (0.56, 0.22, [0.40, 0.33, 0.47]),
    (0.62, 0.17, [0.21, 0.23, 0.35]),
    (0.665, 0.10, [0.08, 0.15, 0.18]),
];

/// Encoded sRGB as float RGBA.
pub fn sample(size: Size) -> Source {
    let (width, unit) = (size.width as usize, 1.0 / size.height as f32);
    let crest = |x: usize, index: usize| {
        let (base, height, _) = RIDGES[index];
        base - height * (fractal(x as f32 * unit * (2.2 + index as f32), 9.0 * index as f32 + 3.0, 9) - 0.25)
    };
    let crests: Vec<[f32; 4]> = (0..width).map(|x| std::array::from_fn(|index| crest(x, index))).collect();
    let mut samples = vec![1.0; size.pixels() * 4];
    samples.par_chunks_mut(width * 4).enumerate().for_each(|(row, pixels)| {
        for (column, pixel) in pixels.chunks_exact_mut(4).enumerate() {
            let (x, y) = (column as f32 * unit, row as f32 * unit);
            let color = if y < HORIZON {
                land(x, y, &crests[column], unit)
            } else {
                let depth = y - HORIZON;
                let ripple = noise(x * 3.0 / (depth + 0.08), 14.0 / (depth + 0.08)) - 0.5;
                let mirrored =
                    land(x + ripple * depth * 0.1, HORIZON - depth * (1.4 + ripple * 0.35), &crests[column], unit);
                mix(mirrored, [0.04, 0.10, 0.17], 0.25 + depth * 1.1)
            };
            let grain = (hash(column as i32, row as i32) - 0.5) * 0.012;
            pixel[..3].copy_from_slice(&color.map(|value| (value + grain).clamp(0.0, 1.0)));
        }
    });
    Source::from_raster(Raster {
        width: size.width as u32,
        height: size.height as u32,
        channels: 4,
        samples: Samples::F32(samples),
    })
}

fn land(x: f32, y: f32, crests: &[f32; 4], unit: f32) -> Color {
    let mut color = if crests.iter().any(|&crest| y > crest + unit) { [0.0; 3] } else { sky(x, y) };
    let nearest = crests.iter().rposition(|&crest| y > crest + unit).unwrap_or(0);
    for (index, &crest) in crests.iter().enumerate().skip(nearest).filter(|(_, crest)| y > **crest) {
        let rock = 1.0 + (fractal(x * 70.0 + y * 40.0, y * 55.0, 4) - 0.5) * 0.35 * (index + 1) as f32;
        let misty = mix(RIDGES[index].2.map(|value| value * rock), [0.85, 0.62, 0.55], (y - crest) * 1.6);
        color = mix(color, misty, (y - crest) / unit);
    }
    color
}

fn sky(x: f32, y: f32) -> Color {
    let clear = mix(mix([0.15, 0.27, 0.50], [0.72, 0.52, 0.58], y * 3.6), [1.0, 0.76, 0.48], (y - 0.22) * 4.5);
    let cloud = mix(clear, [1.0, 0.74, 0.62], (fractal(x * 2.5, y * 15.0, 5) - 0.52) * 3.0);
    let distance = (x - SUN[0]).hypot(y - SUN[1]);
    mix(mix(cloud, [1.0, 0.86, 0.58], 0.05 / (distance + 0.03) - 0.1), [1.0, 0.98, 0.9], (0.035 - distance) * 500.0)
}

fn mix(a: Color, b: Color, amount: f32) -> Color {
    std::array::from_fn(|i| a[i] + (b[i] - a[i]) * amount.clamp(0.0, 1.0))
}

fn hash(x: i32, y: i32) -> f32 {
    let mixed = (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77);
    ((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae3d) >> 8) as f32 / (1 << 24) as f32
}

fn noise(x: f32, y: f32) -> f32 {
    // Shifted, so that truncating is flooring.
    let (x, y) = (x + 16.0, y + 16.0);
    let (i, j) = (x as i32, y as i32);
    let [u, v] = [x - i as f32, y - j as f32].map(|t| t * t * (3.0 - 2.0 * t));
    let row = |j: i32| hash(i, j) + (hash(i + 1, j) - hash(i, j)) * u;
    row(j) + (row(j + 1) - row(j)) * v
}

fn fractal(x: f32, y: f32, octaves: u32) -> f32 {
    (0..octaves).map(|octave| (1 << octave) as f32).map(|scale| noise(x * scale, y * scale) * 0.5 / scale).sum()
}
