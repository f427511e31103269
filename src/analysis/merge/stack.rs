//! How the slices of a focus stack lie on the first, and how their brightness differs from its.

use rayon::prelude::*;

use super::grey::{Grey, blurred, correlation};
use super::{MergePlan, Mismatch, Sketch, overlay};
use crate::analysis::plane::Plane;
use crate::filters::merge::{Merge, Stack};
use crate::plan::Size;

/// Neighbouring slices are both sharp in a narrow band only, which says little about a tilt between them.
const FREEDOM: f64 = 0.002;
/// A gain that is nearer to 1 is an error of measuring.
const LEAST_FLICKER: f64 = 0.01;

pub fn plan_stack(sketches: &[Sketch]) -> Result<MergePlan, Mismatch> {
    // Blur spreads an edge equally to both sides only in linear light.
    let pyramids: Vec<Vec<Grey>> =
        sketches.par_iter().map(|sketch| Grey::of(sketch, |light| light).pyramid()).collect();
    let sharpness: Vec<Vec<f32>> =
        pyramids.par_iter().map(|pyramid| sharpness_map(&pyramid[1.min(pyramid.len() - 1)].plane)).collect();
    let unlike = |a: usize, b: usize| -f64::from(correlation(&sharpness[a], &sharpness[b]));
    let links = overlay::link_all(sketches.len(), unlike, |a, b| {
        overlay::align(&pyramids[a], &pyramids[b], &sketches[a], FREEDOM)
    })?;
    let mut slices = overlay::placements(sketches, &links, 0);
    for (slice, sketch) in slices.iter_mut().zip(sketches) {
        // Blur keeps the sum of the light.
        let both = |[x, y]: [f64; 2]| sketches[0].light_at([x, y]).zip(sketch.light_at(slice.spot([x, y, 1.0])?));
        let samples: Vec<_> = sketches[0].spots(200).filter_map(both).collect();
        slice.gain = [0, 1, 2].map(|color| {
            let [first, own] =
                samples.iter().fold([1e-6; 2], |[a, b], (first, own)| [a + first[color], b + own[color]]);
            if (first / own - 1.0).abs() < LEAST_FLICKER { 1.0 } else { (first / own).clamp(0.25, 4.0) }
        });
    }
    overlay::plan(Merge::Stack(Stack { slices: slices.clone() }), sketches[0].full, &slices)
}

/// Where the slice is sharp, so coarsely that it needs no aligning. Slices that are next in focus have like maps.
fn sharpness_map(plane: &Plane<f32>) -> Vec<f32> {
    const CELLS: Size = Size::new(16, 12);
    let soft = blurred(plane);
    let mut cells = Plane::filled(CELLS, 0.0);
    for (index, (value, soft)) in (0..).zip(plane.values.iter().zip(&soft.values)) {
        let [x, y] = [index % plane.size.width, index / plane.size.width];
        cells[[x * CELLS.width / plane.size.width, y * CELLS.height / plane.size.height]] +=
            (value - soft).abs() / (soft + 0.01);
    }
    cells.values
}
