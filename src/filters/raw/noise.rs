//! How noisy a RAW photo is.
//!
//! Most of a sensor's noise is that of the light itself, whose variance grows with the level. So the root of a sample
//! is about equally noisy everywhere, and one number describes the photo: the deviation of that root, with white at 1.

use crate::filters::recent::Recent;
use crate::io::{Mosaic, Raster, Samples};
use crate::plan::{Key, Picture};

/// As in `roots.cl`.
const PEDESTAL: f64 = 0.005;
/// Of a sensor of middling size.
const AT_ISO_100: f64 = 0.003;
/// Even a noiseless mosaic has false colours after its demosaic.
const LEAST: f64 = 0.002;
const MOST: f64 = 0.06;

/// So many patches along each side of the photo, of so many samples along each of theirs.
const PATCHES: usize = 64;
const PATCH_SIDE: usize = 6;
const FEWEST_PATCHES: usize = 100;
/// Outside these levels, noise is cut off by black or by white.
const USABLE: std::ops::Range<f64> = 0.003..0.85;
/// Most patches have texture besides their noise. In pure noise, the calmest twentieth show this share of it.
const CALMEST: usize = 20;
const CALMEST_SHARE: f64 = 0.69;

/// Measured, or else guessed from the ISO.
pub fn deviation(picture: &Picture, sensor: &Mosaic) -> f64 {
    static MEASURED: Recent<Key, Option<f64>> = Recent::new();
    let measured = MEASURED.get(picture.key, || Ok(measure(&picture.source.raster, sensor))).ok().flatten();
    let iso = picture.source.metadata.iso().unwrap_or(100) as f64;
    measured.unwrap_or(AT_ISO_100 * (iso / 100.0).sqrt()).clamp(LEAST, MOST)
}

/// `None` for a photo that is too small, too dark, or demosaiced already, which has smeared its noise.
fn measure(raster: &Raster, sensor: &Mosaic) -> Option<f64> {
    let period = sensor.period as usize;
    let first_green = sensor.pattern.iter().position(|&color| color == 1)?;
    // X-Trans repeats its greens twice in a period.
    let stride = period.min(3);
    let span = (PATCH_SIDE * stride).next_multiple_of(period);
    let corners = |length: u32| {
        let room = (length as usize).saturating_sub(span + period);
        (0..room).step_by((room / PATCHES).max(span).next_multiple_of(period))
    };
    let range = f64::from(sensor.white[1] - sensor.black[1]);
    let mut deviations = Vec::new();
    for top in corners(raster.height) {
        for left in corners(raster.width) {
            let level = |i: usize, j: usize| {
                let x = left + first_green % period + i * stride;
                let y = top + first_green / period + j * stride;
                (sample(&raster.samples, y * raster.width as usize + x) - f64::from(sensor.black[1])) / range
            };
            deviations.extend(patch_deviation(std::array::from_fn(|j| std::array::from_fn(|i| level(i, j)))));
        }
    }
    if deviations.len() < FEWEST_PATCHES {
        return None;
    }
    let rank = deviations.len() / CALMEST;
    Some(*deviations.select_nth_unstable_by(rank, f64::total_cmp).1 / CALMEST_SHARE)
}

/// From the differences across each square of four samples, which slopes and straight edges leave at 0.
fn patch_deviation(patch: [[f64; PATCH_SIDE]; PATCH_SIDE]) -> Option<f64> {
    let mean = patch.as_flattened().iter().sum::<f64>() / (PATCH_SIDE * PATCH_SIDE) as f64;
    if !USABLE.contains(&mean) {
        return None;
    }
    let mut squares = 0.0;
    for j in 1..PATCH_SIDE {
        for i in 1..PATCH_SIDE {
            squares += (patch[j][i] - patch[j][i - 1] - patch[j - 1][i] + patch[j - 1][i - 1]).powi(2);
        }
    }
    let variance = squares / (4 * (PATCH_SIDE - 1).pow(2)) as f64;
    Some(0.5 * (variance / (mean + PEDESTAL)).sqrt())
}

fn sample(samples: &Samples, index: usize) -> f64 {
    match samples {
        Samples::U8(values) => values[index].into(),
        Samples::U16(values) => values[index].into(),
        Samples::F32(values) => values[index].into(),
    }
}
