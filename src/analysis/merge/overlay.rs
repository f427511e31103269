//! Lays photos of one view on each other, as a bracket and a focus stack need it.

use super::grey::{Grey, blurred, correlation};
use super::homography::{Homography, apply, rows};
use super::links::{self, Link};
use super::tracking::track;
use super::{MergePlan, Mismatch, Sketch, features};
use crate::analysis::plane::Plane;
use crate::filters::merge::{Canvas, Merge, Placement, Projection, half_sides};
use crate::plan::{Rect, Size};

const LEAST_AGREEMENT: f64 = 0.25;
/// The share of one photo that must lie in the other.
const LEAST_OVERLAP: f64 = 0.5;
/// In the photo's own pixels. A move this small is noise, and resampling for it would only soften the photo.
const UNMOVED: f64 = 0.08;
/// Each photo is tried against about so many others before it is given up.
const TRIES: usize = 4;

/// Joins all photos, by the pairs that are least `unlike` first. `align` gives the map between two.
pub fn link_all(
    count: usize,
    unlike: impl Fn(usize, usize) -> f64,
    align: impl Fn(usize, usize) -> Option<Homography>,
) -> Result<Vec<Link>, Mismatch> {
    let mut pairs: Vec<(f64, usize, usize)> = (0..count)
        .flat_map(|to| (0..to).map(move |from| (from, to)))
        .map(|(from, to)| (unlike(from, to), from, to))
        .collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut links, mut failures) = (Vec::new(), 0);
    for (_, from, to) in pairs {
        if links.len() + 1 < count && failures < TRIES * count && !links::are_joined(&links, from, to) {
            match align(from, to) {
                Some(map) => links.push(Link { from, to, map, matches: Vec::new() }),
                None => failures += 1,
            }
        }
    }
    links::check_joined(&links, count).map(|()| links)
}

/// The map between two pyramids, if they show the same view. `freedom` is as in [`super::homography::fit`].
pub fn align(from: &[Grey], to: &[Grey], sketch: &Sketch, freedom: f64) -> Option<Homography> {
    let (small_from, small_to) = (from.last()?, to.last()?);
    let resized = small_to.plane.resized(small_from.plane.size);
    let confirmed = |rough: Homography| {
        let tracked = track(from, to, rough, freedom);
        let half = half_sides(sketch.full);
        let is_inside = |spot: &[f64; 2]| spot[0].abs() < half[0] && spot[1].abs() < half[1];
        let overlap = sketch.spots(10).map(|spot| apply(&tracked.map, spot)).filter(is_inside).count() as f64 / 100.0;
        (tracked.agreement >= LEAST_AGREEMENT && overlap >= LEAST_OVERLAP).then_some(tracked.map)
    };
    let [x, y] = best_shift(&small_from.plane, &resized).map(|pixels| f64::from(pixels) * small_from.pixel_size());
    confirmed(Homography::new_translation(&[x, y].into()))
        .or_else(|| confirmed(features::overlap(&features::find(from), &features::find(to))?))
        .or_else(|| {
            // With no detail to follow, there is none to misalign either.
            let is_alike = correlation(&small_from.plane.values, &resized.values) > 0.97
                || (is_flat(&small_from.plane) && is_flat(&resized));
            is_alike.then(Homography::identity)
        })
}

fn is_flat(plane: &Plane<f32>) -> bool {
    let soft = blurred(plane);
    let mean = soft.values.iter().sum::<f32>() / soft.values.len() as f32;
    soft.values.iter().all(|value| (value - mean).abs() <= 0.1 * mean)
}

/// In pixels, up to a sixth of the picture. A pattern that repeats gets the least of its shifts.
fn best_shift(from: &Plane<f32>, to: &Plane<f32>) -> [i32; 2] {
    let [from, to] = [from, to].map(|plane| {
        let soft = blurred(plane);
        let softer = (0..8).fold(soft.clone(), |plane, _| blurred(&plane));
        // Only the signs, so that a lamp counts no more than any other detail.
        Plane::from_fn(plane.size, |at| ((soft[at] - softer[at]) / (0.02 * softer[at] + 1e-6)).clamp(-1.0, 1.0))
    });
    let Size { width, height } = from.size;
    let score = |[x, y]: [i32; 2]| {
        let (columns, lines) = ((width - x.abs()) as usize, (-y).max(0)..height - y.max(0));
        let row = |line: i32| {
            let a = &from.values[(line * width + (-x).max(0)) as usize..][..columns];
            a.iter().zip(&to.values[((line + y) * width + x.max(0)) as usize..]).map(|(a, b)| a * b).sum::<f32>()
        };
        lines.map(row).sum::<f32>()
    };
    let shifts = (-height / 6..=height / 6).flat_map(|y| (-width / 6..=width / 6).map(move |x| [x, y]));
    shifts.map(|shift| (score(shift), shift)).max_by(|a, b| a.0.total_cmp(&b.0)).map_or([0; 2], |(_, shift)| shift)
}

/// Each photo's place on the photo `reference`.
pub fn placements(sketches: &[Sketch], links: &[Link], reference: usize) -> Vec<Placement> {
    let mut maps = vec![Homography::identity(); sketches.len()];
    for hop in links::spread(links, reference) {
        let link = &links[hop.link];
        let step = if hop.known == link.from { link.map } else { link.map.try_inverse().unwrap_or(link.map) };
        maps[hop.new] = step * maps[hop.known];
    }
    let place = |(sketch, map): (&Sketch, Homography)| {
        let pixel = 2.0 * half_sides(sketch.full)[0] / f64::from(sketch.full.width);
        let stays = |spot: [f64; 2]| (0..2).all(|axis| (apply(&map, spot)[axis] - spot[axis]).abs() < UNMOVED * pixel);
        Placement::new(sketch.full, rows(&if sketch.spots(3).all(stays) { Homography::identity() } else { map }))
    };
    sketches.iter().zip(maps).map(place).collect()
}

/// On the pixels of the photo of this size that the others are placed on.
pub fn plan(merge: Merge, size: Size, placements: &[Placement]) -> Result<MergePlan, Mismatch> {
    let half = half_sides(size);
    let canvas = Canvas {
        projection: Projection::Plane,
        size,
        origin: half.map(|side| -side),
        step: [2.0 * half[0] / f64::from(size.width); 2],
    };
    let mut covered = size.rect();
    for (index, placement) in placements.iter().enumerate() {
        let [width, height] = half_sides(placement.photo);
        let corners = [[-width, -height], [width, -height], [-width, height], [width, height]]
            .map(|corner| canvas.point(placement.direction(corner)));
        let inner = |axis: usize| {
            let mut along = corners.map(|corner| corner[axis]);
            along.sort_by(f64::total_cmp);
            // A pixel counts if its centre is covered.
            along[1].round() as i32..along[2].round() as i32
        };
        covered = covered.intersection(Rect::new(inner(0), inner(1))).ok_or(Mismatch::Apart(vec![index]))?;
    }
    Ok(MergePlan { merge, canvas, covered })
}
