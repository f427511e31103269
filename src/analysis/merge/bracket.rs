//! How the frames of a bracket lie on the best exposed one, and in what order they are added.

use rayon::prelude::*;

use super::grey::Grey;
use super::response::{self, Measured};
use super::sketch::luminance;
use super::{MergePlan, Mismatch, Sketch, overlay};
use crate::filters::merge::{Bracket, Exposure, Merge};

/// A hand tilts the camera between frames.
const FREEDOM: f64 = 0.02;

pub fn plan_bracket(sketches: &[Sketch]) -> Result<MergePlan, Mismatch> {
    let levels: Vec<Vec<f64>> = sketches
        .iter()
        .map(|sketch| sketch.spots(64).filter_map(|spot| sketch.levels_at(spot)).map(luminance).collect())
        .collect();
    let brightness: Vec<f64> = levels
        .iter()
        .map(|all| all.iter().map(|level| (level.max(0.0) + 1e-4).log2()).sum::<f64>() / all.len().max(1) as f64)
        .collect();
    let greys: Vec<Grey> = sketches.par_iter().map(|sketch| Grey::of(sketch, f32::sqrt)).collect();
    let align = |from: usize, to: usize| {
        let brighter = &greys[if brightness[from] > brightness[to] { from } else { to }];
        let pyramid = |index: usize| greys[index].toned_like(brighter).pyramid();
        let (a, b) = rayon::join(|| pyramid(from), || pyramid(to));
        overlay::align(&a, &b, &sketches[from], FREEDOM)
    };
    let links = overlay::link_all(sketches.len(), |a, b| (brightness[a] - brightness[b]).abs(), align)?;

    // Moving things come from this frame. Among equals it is the first.
    let well_exposed = |index: usize| {
        50 * levels[index].iter().filter(|level| (0.01..0.7).contains(*level)).count() / levels[index].len().max(1)
    };
    let reference = (0..sketches.len()).rev().max_by_key(|&index| well_exposed(index)).unwrap_or(0);
    let placements = overlay::placements(sketches, &links, reference);
    let Measured { stops, response } = response::measure(sketches, &links, &brightness);
    let frame = |index: usize| Exposure {
        index,
        placement: placements[index],
        stops: stops[index] - stops[reference],
        to_sensor: sketches[index].to_sensor,
    };
    let mut frames: Vec<Exposure> = (0..sketches.len()).map(frame).collect();
    // Outwards, so that each frame meets a mean that is sound where it is.
    frames.sort_by(|a, b| {
        (b.index == reference).cmp(&(a.index == reference)).then(a.stops.abs().total_cmp(&b.stops.abs()))
    });
    overlay::plan(Merge::Bracket(Bracket { frames, response }), sketches[reference].full, &placements)
}
