//! A quick look at a photo: what it roughly shows, and how sharp its sharpest part is.

use crate::io::Raster;

/// Tiles along each side.
const TILES: usize = 12;
/// This many of the sharpest tiles count, so that a soft background does not.
const SUBJECT_TILES: usize = 8;
/// How closely the tones of two frames of one burst follow each other, at the least.
const LEAST_LIKENESS: f32 = 0.8;

#[derive(Clone, Debug)]
pub struct Glance {
    /// Each tile's mean, less the photo's, scaled to a length of 1.
    tones: Vec<f32>,
    /// It means something only beside that of a like photo of the same size.
    pub sharpness: f32,
}

impl Glance {
    pub fn at(raster: &Raster) -> Self {
        let [width, height] = [raster.width, raster.height].map(|side| side as usize);
        let green = raster.plane(usize::from(raster.channels >= 3));
        let mut tones = vec![0.0; TILES * TILES];
        let mut detail = vec![0.0; TILES * TILES];
        for y in 2..height.saturating_sub(2) {
            for x in 2..width.saturating_sub(2) {
                let at = y * width + x;
                let tile = y * TILES / height * TILES + x * TILES / width;
                // Along each axis apart, because a shake leaves the edges along its own direction sharp.
                let bend = |step: usize| {
                    green[at - step] + green[at] + green[at + step]
                        - 1.5 * (green[at - 2 * step] + green[at + 2 * step])
                };
                tones[tile] += green[at];
                detail[tile] += (bend(1) * bend(width)).abs();
            }
        }
        let mean = tones.iter().sum::<f32>() / tones.len() as f32;
        let length = tones.iter().map(|tone| (tone - mean).powi(2)).sum::<f32>().sqrt().max(1e-9);
        detail.sort_by(|a, b| b.total_cmp(a));
        // A brighter frame must not pass for a sharper one.
        let sharpness = detail[..SUBJECT_TILES].iter().sum::<f32>() / mean.powi(2).max(1e-9);
        Self { tones: tones.iter().map(|tone| (tone - mean) / length).collect(), sharpness }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.tones.iter().zip(&other.tones).map(|(a, b)| a * b).sum::<f32>() >= LEAST_LIKENESS
    }
}
