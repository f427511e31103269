//! Finds the frames that were taken in one burst, and the sharpest of them.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::Photo;
use crate::analysis::Glance;
use crate::io;

/// Many cameras give whole seconds, so frames that are a moment apart may differ by one.
const LONGEST_GAP_SECONDS: f64 = 2.0;
/// Frames are compared with at least this many pixels on their long edge.
const LONG_EDGE: u32 = 1500;

/// A photo's place in its burst.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Burst {
    pub number: usize,
    pub frames: usize,
    pub is_sharpest: bool,
}

pub struct Frame {
    photo: PathBuf,
    /// A pair's JPEG, which is quicker to look at.
    looked_at: PathBuf,
    camera: String,
    seconds: f64,
}

impl Frame {
    /// `None` for a virtual copy, and for a photo that does not say when it was taken.
    pub fn of(photo: &Photo) -> Option<Self> {
        let file = photo.file.as_ref().filter(|file| !file.day.is_empty() && photo.id.copy == 0)?;
        let path = &photo.id.path;
        let looked_at = photo.twin.clone().filter(|_| io::is_raw_name(path)).unwrap_or(path.clone());
        Some(Self { photo: path.clone(), looked_at, camera: file.camera.clone(), seconds: file.seconds })
    }
}

/// Decodes only the frames that have a neighbour in time.
pub fn find(mut frames: Vec<Frame>, stop: &AtomicBool) -> Vec<(PathBuf, Burst)> {
    frames.sort_by(|a, b| a.camera.cmp(&b.camera).then(a.seconds.total_cmp(&b.seconds)));
    let mut found = Vec::new();
    let runs = frames.chunk_by(|a, b| a.camera == b.camera && b.seconds - a.seconds <= LONGEST_GAP_SECONDS);
    let mut runs: Vec<&[Frame]> = runs.filter(|run| run.len() > 1).collect();
    // Their numbers choose their colours, and neighbours in the grid should differ.
    runs.sort_by(|a, b| a[0].seconds.total_cmp(&b[0].seconds));
    for run in runs {
        let look = |frame: &Frame| Some((frame.photo.clone(), glance(&frame.looked_at, stop)?));
        let seen: Vec<(PathBuf, Glance)> = run.par_iter().filter_map(look).collect();
        for burst in seen.chunk_by(|a, b| a.1.is_like(&b.1)).filter(|burst| burst.len() > 1) {
            let number = found.last().map_or(1, |(_, last): &(_, Burst)| last.number + 1);
            let sharpest = burst.iter().max_by(|a, b| a.1.sharpness.total_cmp(&b.1.sharpness)).map(|(photo, _)| photo);
            for (photo, _) in burst {
                found
                    .push((photo.clone(), Burst { number, frames: burst.len(), is_sharpest: sharpest == Some(photo) }));
            }
        }
    }
    found
}

fn glance(photo: &Path, stop: &AtomicBool) -> Option<Glance> {
    if stop.load(Ordering::Relaxed) {
        return None;
    }
    let source = io::open_reduced(photo, LONG_EDGE).ok()?;
    let preview = source.mosaic.as_ref().and_then(|_| source.as_preview().ok());
    Some(Glance::at(&preview.unwrap_or(source).raster))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_needs_nearness_in_time_and_likeness_and_its_least_blurred_frame_is_the_sharpest() {
        let folder = tempfile::tempdir().unwrap();
        let shots = [(0.0, 1, 1.6), (0.3, 1, 0.6), (0.6, 1, 1.1), (1.0, 2, 0.6), (60.0, 2, 0.6), (61.0, 2, 2.0)];
        let frame = |(index, &(seconds, scene, blur)): (usize, &(f64, u64, f32))| {
            let square =
                |x: u32, y: u32| fastrand::Rng::with_seed(scene << 32 | u64::from(x / 20 * 99 + y / 20)).u8(..);
            let sharp = image::GrayImage::from_fn(240, 160, |x, y| [square(x + index as u32 % 2, y)].into());
            let photo = folder.path().join(format!("{index}.png"));
            image::imageops::blur(&sharp, blur).save(&photo).unwrap();
            Frame { looked_at: photo.clone(), photo, camera: String::new(), seconds }
        };
        let found = find(shots.iter().enumerate().map(frame).collect(), &false.into());
        let told: Vec<String> = found
            .iter()
            .map(|(photo, burst)| {
                format!("{} {} {}", crate::document::file_name(photo), burst.number, burst.is_sharpest)
            })
            .collect();
        assert_eq!(told, ["0.png 1 false", "1.png 1 true", "2.png 1 false", "4.png 2 true", "5.png 2 false"]);
    }
}
