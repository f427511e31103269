//! Finds how two photos overlap, however far apart they are, by multi-scale oriented patches (Brown, Szeliski and
//! Winder 2005): corners at several sizes, each described by 8 × 8 blurred samples along its own slope.

use rayon::prelude::*;

use super::grey::{Grey, blurred, sample};
use super::homography::{Homography, Match, consensus};
use crate::analysis::plane::{Plane, square};
use crate::filters::merge::Spot;

/// Corners are looked for from this size down.
const LONGEST_SIDE: i32 = 720;
const LEVELS: usize = 5;
/// Each square of this many pixels gives its strongest corner.
const CELL: i32 = 12;
/// Between the samples of a description, in the pixels of a level that is half as large.
const SAMPLE_GAP: f32 = 1.6;
/// The best match's squared distance must be below this share of the next best's.
const DISTINCT: f32 = 0.6;
const LEAST_AGREEING: usize = 8;

pub struct Feature {
    spot: Spot,
    /// With a mean of 0, and a length of `UNIT`.
    description: [i16; 64],
}

const UNIT: f32 = 1024.0;

pub fn find(pyramid: &[Grey]) -> Vec<Feature> {
    let start = pyramid.iter().rposition(|level| level.long_side() >= LONGEST_SIDE).unwrap_or(0);
    let scale = (f64::from(LONGEST_SIDE) / f64::from(pyramid[start].long_side())).min(1.0);
    let first = pyramid[start].shrunk(pyramid[start].plane.size.scaled(scale));
    let smaller = |last: &Grey| Some(last.shrunk(last.plane.size.scaled(std::f64::consts::FRAC_1_SQRT_2)));
    let levels: Vec<Grey> = std::iter::successors(Some(first), smaller).take(LEVELS + 2).collect();
    let of_level = |[level, _, half]: &[Grey; 3]| {
        let soft = blurred(&half.plane);
        let softer = blurred(&blurred(&soft));
        let describe = |corner: [f64; 2]| {
            let spot = level.spot(corner);
            Some(Feature { spot, description: description(&soft, &softer, half.pixel(spot).map(|at| at as f32))? })
        };
        corners(&level.plane).into_iter().filter_map(describe).collect::<Vec<_>>()
    };
    levels.array_windows().flat_map(of_level).collect()
}

/// By the harmonic mean of the structure tensor's eigenvalues.
fn corners(plane: &Plane<f32>) -> Vec<[f64; 2]> {
    let slopes = Plane::from_fn(plane.size, |[x, y]| {
        [plane.clamped([x + 1, y]) - plane.clamped([x - 1, y]), plane.clamped([x, y + 1]) - plane.clamped([x, y - 1])]
    });
    let [xx, xy, yy] =
        [[0, 0], [0, 1], [1, 1]].map(|[a, b]| blurred(&blurred(&blurred(&slopes.map(|slope| slope[a] * slope[b])))));
    let strength = Plane::from_fn(plane.size, |at| (xx[at] * yy[at] - xy[at] * xy[at]) / (xx[at] + yy[at] + 1e-12));
    let mut corners = Vec::new();
    let cells = |length: i32| (1..length - CELL).step_by(CELL as usize);
    for [left, top] in cells(plane.size.height).flat_map(|y| cells(plane.size.width).map(move |x| [x, y])) {
        let within = (top..top + CELL).flat_map(|y| (left..left + CELL).map(move |x| [x, y]));
        let Some([x, y]) = within.max_by(|&a, &b| strength[a].total_cmp(&strength[b])) else { continue };
        let peak = strength[[x, y]];
        if peak > 1e-5 && square(1).all(|[i, j]| strength[[x + i, y + j]] <= peak) {
            let vertex =
                |before: f32, after: f32| f64::from(0.5 * (after - before) / (2.0 * peak - before - after).max(1e-12));
            corners.push([
                f64::from(x) + vertex(strength[[x - 1, y]], strength[[x + 1, y]]),
                f64::from(y) + vertex(strength[[x, y - 1]], strength[[x, y + 1]]),
            ]);
        }
    }
    corners
}

fn description(soft: &Plane<f32>, softer: &Plane<f32>, [x, y]: [f32; 2]) -> Option<[i16; 64]> {
    let across = sample(softer, x + 1.5, y)? - sample(softer, x - 1.5, y)?;
    let down = sample(softer, x, y + 1.5)? - sample(softer, x, y - 1.5)?;
    let (sine, cosine) = down.atan2(across).sin_cos();
    let mut values = [0.0; 64];
    for (index, value) in values.iter_mut().enumerate() {
        let [i, j] = [index % 8, index / 8].map(|along| (along as f32 - 3.5) * SAMPLE_GAP);
        *value = sample(soft, x + i * cosine - j * sine, y + i * sine + j * cosine)?;
    }
    let mean = values.iter().sum::<f32>() / 64.0;
    let length = values.iter().map(|value| (value - mean).powi(2)).sum::<f32>().sqrt().max(1e-9);
    Some(values.map(|value| ((value - mean) / length * UNIT) as i16))
}

/// A rough map from the first photo to the second, if enough of their features agree on one.
pub fn overlap(from: &[Feature], to: &[Feature]) -> Option<Homography> {
    let tolerance = 10.0 / f64::from(LONGEST_SIDE);
    let matched = |one: &Feature| {
        let (mut best, mut nearest, mut next) = (to.first()?, f32::INFINITY, f32::INFINITY);
        for other in to {
            let likeness = one
                .description
                .iter()
                .zip(&other.description)
                .fold(0i32, |sum, (&a, &b)| sum.wrapping_add(i32::from(a).wrapping_mul(b.into())));
            let distance = 1.0 - likeness as f32 / (UNIT * UNIT);
            if distance >= next {
                continue;
            }
            // The same corner at the next size is no rival.
            if (other.spot[0] - best.spot[0]).hypot(other.spot[1] - best.spot[1]) > tolerance {
                next = distance.max(nearest);
            }
            if distance < nearest {
                nearest = distance;
                best = other;
            }
        }
        (nearest < DISTINCT * next).then_some(Match {
            from: one.spot,
            to: best.spot,
            deviation: tolerance / 4.0,
            tolerance,
        })
    };
    let matches: Vec<Match> = from.par_iter().filter_map(matched).collect();
    consensus(&matches).filter(|&(_, agreeing)| agreeing >= LEAST_AGREEING).map(|(map, _)| map)
}
