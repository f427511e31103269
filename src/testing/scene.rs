//! A scene that is known exactly at any place and any blur, and photos of it.

use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use super::to_encoded;

/// A sum of waves, with as much detail at each scale as a landscape has.
pub struct Scene(Vec<Wave>);

struct Wave {
    /// In turns a pixel.
    frequency: [f64; 2],
    phase: f64,
    height: f64,
}

impl Scene {
    pub fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let wave = |_| {
            let (turns, (sine, cosine)) = (0.22 * (-5.0 * random.f64()).exp2(), (TAU * random.f64()).sin_cos());
            Wave {
                frequency: [turns * cosine, turns * sine],
                phase: TAU * random.f64(),
                height: 0.04 * (0.05 / turns).powf(0.15),
            }
        };
        Self((0..64).map(wave).collect())
    }

    /// About 1, as a Gaussian blur of this sigma leaves it.
    pub fn light(&self, [x, y]: [f64; 2], sigma: f64) -> f64 {
        let wave = |Wave { frequency: [u, v], phase, height }: &Wave| {
            height * (TAU * (u * x + v * y) + phase).sin() * (-0.5 * (TAU * sigma).powi(2) * (u * u + v * v)).exp()
        };
        1.0 + self.0.iter().map(wave).sum::<f64>()
    }
}

/// A grey 16-bit PNG of the light at each pixel's centre, clipped at 1.
pub fn write_light(
    folder: &Path,
    name: &str,
    [width, height]: [u32; 2],
    mut light: impl FnMut([f64; 2]) -> f64,
) -> PathBuf {
    let level = |x: u32, y: u32| {
        image::Luma(
            [(65535.0 * to_encoded(light([x, y].map(|at| f64::from(at) + 0.5)).clamp(0.0, 1.0))).round() as u16],
        )
    };
    let file = folder.join(name);
    image::ImageBuffer::from_fn(width, height, level).save(&file).unwrap();
    file
}
