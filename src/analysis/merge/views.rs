//! Finds which photos of a panorama overlap, and where each looks.

use nalgebra::{Matrix3, Rotation3, Vector3};
use rayon::prelude::*;

use super::bundle::Cameras;
use super::grey::Grey;
use super::homography::rows;
use super::links::{self, Link};
use super::tracking::track;
use super::{Mismatch, Sketch, evening, features};
use crate::filters::merge::Placement;

/// Water and leaves move, and near things shift against far ones.
const LEAST_AGREEMENT: f64 = 0.2;
/// A match this many times as far off as its tolerance is of something that has moved.
const FARTHEST: f64 = 8.0;

/// With the horizon level, the middle of the view ahead, and the light evened out.
pub fn plan_views(sketches: &[Sketch]) -> Result<Vec<Placement>, Mismatch> {
    let pyramids: Vec<Vec<Grey>> = sketches.par_iter().map(|sketch| Grey::of(sketch, f32::sqrt).pyramid()).collect();
    let found: Vec<_> = pyramids.par_iter().map(|pyramid| features::find(pyramid)).collect();
    let link = |&(from, to): &(usize, usize)| {
        let rough = features::overlap(&found[from], &found[to])?;
        let mut tracked = track(&pyramids[from], &pyramids[to], rough, 1.0);
        tracked.matches.retain(|one| one.error(&tracked.map) < FARTHEST * one.tolerance);
        log::debug!("views {from} and {to} agree in {:.2} of their patches", tracked.agreement);
        (tracked.agreement >= LEAST_AGREEMENT && tracked.matches.len() >= 8).then_some(Link {
            from,
            to,
            map: tracked.map,
            matches: tracked.matches,
        })
    };
    let pairs: Vec<(usize, usize)> = (0..sketches.len()).flat_map(|to| (0..to).map(move |from| (from, to))).collect();
    let mut links: Vec<Link> = pairs.par_iter().filter_map(link).collect();
    links.sort_by_key(|link| std::cmp::Reverse(link.matches.len()));
    links::check_joined(&links, sketches.len())?;

    let Cameras { turns, focal_lengths, distortion } = Cameras::adjusted(&links, sketches.len());
    log::debug!(
        "the views have focal lengths of {focal_lengths:.3?} half diagonals, and a distortion of {distortion:.4}"
    );
    let level = levelled(&turns);
    let place = |((sketch, turn), &length): ((&Sketch, &Rotation3<f64>), &f64)| {
        let to_spot = Matrix3::from_diagonal(&Vector3::new(length, length, 1.0)) * turn.inverse().matrix() * level;
        Placement { distortion, ..Placement::new(sketch.full, rows(&to_spot)) }
    };
    let mut placements: Vec<Placement> = sketches.iter().zip(&turns).zip(&focal_lengths).map(place).collect();
    evening::even_out(sketches, &links, &mut placements);
    Ok(placements)
}

/// The axes of the levelled panorama, as columns. People tilt a camera up and down, but seldom sideways, so down is
/// the direction that is most nearly square to all of the photos' rows.
fn levelled(turns: &[Rotation3<f64>]) -> Matrix3<f64> {
    // Where the rows are all but parallel, the panorama faces the way that the photos do.
    const FACING: f64 = 0.003;
    let axes = |axis: usize| turns.iter().map(move |turn| turn.matrix().column(axis).into_owned());
    let spread = |axis: usize| axes(axis).map(|along| along * along.transpose()).sum::<Matrix3<f64>>();
    let eigen = (spread(0) + FACING * spread(2)).symmetric_eigen();
    let down = eigen.eigenvectors.column(eigen.eigenvalues.imin()).into_owned();
    let down = down * down.dot(&axes(1).sum::<Vector3<f64>>()).signum();
    let across = down.cross(&axes(2).sum::<Vector3<f64>>()).try_normalize(1e-3);
    let across = across.unwrap_or_else(|| down.cross(&turns[0].matrix().column(0)).normalize());
    Matrix3::from_columns(&[across, down, across.cross(&down)])
}
