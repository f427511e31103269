//! Makes a rough map between two photos exact, by following small patches from one into the other, coarse to fine.
//!
//! Each patch is normalised and moved by Gauss-Newton steps (Lucas and Kanade 1981), with the mean of both photos'
//! gradients, so that one may be blurred or brighter.

use rayon::prelude::*;

use super::grey::{Grey, sample};
use super::homography::{Homography, Match, apply, refit};

const RADIUS: usize = 7;
/// With a rim for the gradients.
const SIDE: usize = 2 * RADIUS + 3;
/// Along the longer side.
const MOST_PATCHES: i32 = 26;
const MOST_STEPS: usize = 8;
/// In pixels.
const FARTHEST: f32 = 5.0;
const LEAST_CORRELATION: f32 = 0.75;
/// A patch needs this much gradient in its weakest direction, for a contrast of 1. An edge alone can slide.
const LEAST_CORNER: f32 = 0.004;
/// And this much contrast, as a share of its mean.
const LEAST_CONTRAST: f32 = 0.01;

pub struct Tracked {
    pub map: Homography,
    /// Those of the finest level that has enough.
    pub matches: Vec<Match>,
    /// At the level at which the photos agree best: the share of their patches that do so.
    pub agreement: f64,
}

type Patch = [f32; SIDE * SIDE];

/// `from` and `to` are pyramids. `freedom` is as in [`super::homography::fit`].
pub fn track(from: &[Grey], to: &[Grey], map: Homography, freedom: f64) -> Tracked {
    let mut tracked = Tracked { map, matches: Vec::new(), agreement: 0.0 };
    // A blurred part has only coarse matches, and those count for as much as they are sure.
    let mut all = Vec::new();
    for (rank, a) in from.iter().rev().enumerate() {
        let scale = local_scale(&tracked.map);
        let mismatch = |b: &Grey| (b.pixel_size() / (a.pixel_size() * scale)).ln().abs();
        let Some(b) = to.iter().min_by(|x, y| mismatch(x).total_cmp(&mismatch(y))) else { break };
        let gap = (a.long_side() / MOST_PATCHES).max(RADIUS as i32 - 1) as usize;
        let along = |length: i32| (RADIUS + 1..(length as usize).saturating_sub(RADIUS + 2)).step_by(gap);
        let centres: Vec<[f64; 2]> = along(a.plane.size.height)
            .flat_map(|y| along(a.plane.size.width).map(move |x| [x as f64, y as f64]))
            .collect();
        let tried: Vec<Option<Match>> =
            centres.par_iter().filter_map(|&centre| follow(a, b, &tracked.map, centre)).collect();
        let found: Vec<Match> = tried.iter().flatten().copied().collect();
        if found.len() < 6 {
            continue;
        }
        all.extend(&found);
        tracked.map = refit(tracked.map, &all, freedom);
        let agreeing = found.iter().filter(|one| one.error(&tracked.map) < one.tolerance).count();
        // At the top level, any two skies over any two grounds agree.
        if agreeing >= 10 && (rank > 0 || from.len() == 1) {
            tracked.agreement = tracked.agreement.max(agreeing as f64 / tried.len() as f64);
            tracked.matches = found;
        }
    }
    tracked
}

/// About the middle of what the photos share.
fn local_scale(map: &Homography) -> f64 {
    let other_middle = map.try_inverse().map_or([0.0; 2], |back| apply(&back, [0.0; 2]));
    let [x, y] = other_middle.map(|at| (at / 2.0).clamp(-0.7, 0.7));
    let [here, below] = [[x, y], [x, y + 0.01]].map(|spot| apply(map, spot));
    ((below[0] - here[0]).hypot(below[1] - here[1]) / 0.01).clamp(0.1, 10.0)
}

/// `None` if the patch is outside `b` or has nothing to follow, and `Some(None)` if it is not found there.
fn follow(a: &Grey, b: &Grey, map: &Homography, centre: [f64; 2]) -> Option<Option<Match>> {
    let [x, y] = centre;
    let own = patch(a, [x as f32, y as f32], [[1.0, 0.0], [0.0, 1.0]])?;
    let alone = Slopes::between(&own, &own);
    if alone.weakest() < LEAST_CORNER {
        return None;
    }
    let in_b = |pixel: [f64; 2]| b.pixel(apply(map, a.spot(pixel)));
    let start = in_b(centre);
    let axes = [[x + 1.0, y], [x, y + 1.0]].map(in_b).map(|[x, y]| [(x - start[0]) as f32, (y - start[1]) as f32]);
    let at = |[u, v]: [f32; 2]| [0, 1].map(|axis| start[axis] as f32 + u * axes[0][axis] + v * axes[1][axis]);
    let mut offset = [0.0; 2];
    for step in 0..MOST_STEPS {
        let Some(other) = patch(b, at(offset), axes) else { return (step > 0).then_some(None) };
        let slopes = Slopes::between(&own, &other);
        let by = slopes.step();
        offset = [offset[0] + by[0], offset[1] + by[1]];
        if offset[0].hypot(offset[1]) > FARTHEST {
            break;
        }
        if by[0].hypot(by[1]) < 0.02 {
            let correlation = 1.0 - slopes.difference / 2.0;
            // Neighbouring pixels are far from independent, so they count as a few dozen.
            let deviation = (slopes.difference / slopes.weakest().max(1e-6) / 40.0 + 0.03f32.powi(2)).sqrt();
            let to = b.spot(at(offset).map(f64::from));
            let found = Match {
                from: a.spot(centre),
                to,
                deviation: f64::from(deviation) * b.pixel_size(),
                tolerance: 0.8 * b.pixel_size(),
            };
            return Some((correlation > LEAST_CORRELATION).then_some(found));
        }
    }
    Some(None)
}

/// With a mean of 0 and a deviation of 1. `None` if it is outside, or flat.
fn patch(grey: &Grey, [x, y]: [f32; 2], [across, down]: [[f32; 2]; 2]) -> Option<Patch> {
    let mut patch = [0.0; SIDE * SIDE];
    for (index, value) in patch.iter_mut().enumerate() {
        let [i, j] = [index % SIDE, index / SIDE].map(|along| along as f32 - (RADIUS + 1) as f32);
        *value = sample(&grey.plane, x + i * across[0] + j * down[0], y + i * across[1] + j * down[1])?;
    }
    let mean = patch.iter().sum::<f32>() / patch.len() as f32;
    let deviation = (patch.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / patch.len() as f32).sqrt();
    (deviation > LEAST_CONTRAST * mean + 1e-7).then(|| patch.map(|value| (value - mean) / deviation))
}

/// Means over two patches: of the products of their gradient with itself, and with their difference.
#[derive(Default)]
struct Slopes {
    xx: f32,
    xy: f32,
    yy: f32,
    pull: [f32; 2],
    /// Of the squared difference.
    difference: f32,
}

impl Slopes {
    fn between(a: &Patch, b: &Patch) -> Self {
        let mut sums = Self::default();
        let share = ((SIDE - 2) as f32).powi(-2);
        for index in (1..SIDE - 1).flat_map(|row| row * SIDE + 1..(row + 1) * SIDE - 1) {
            let slope = |by: usize| 0.25 * (a[index + by] - a[index - by] + b[index + by] - b[index - by]);
            let (x, y, difference) = (slope(1), slope(SIDE), a[index] - b[index]);
            sums.xx += share * x * x;
            sums.xy += share * x * y;
            sums.yy += share * y * y;
            sums.pull = [sums.pull[0] + share * x * difference, sums.pull[1] + share * y * difference];
            sums.difference += share * difference * difference;
        }
        sums
    }

    fn weakest(&self) -> f32 {
        0.5 * (self.xx + self.yy - (self.xx - self.yy).hypot(2.0 * self.xy))
    }

    /// Somewhat short, because central differences understate the slope of fine detail, and a full step overshoots.
    fn step(&self) -> [f32; 2] {
        let scale = 0.75 / (self.xx * self.yy - self.xy * self.xy).max(1e-12);
        [
            (self.yy * self.pull[0] - self.xy * self.pull[1]) * scale,
            (self.xx * self.pull[1] - self.xy * self.pull[0]) * scale,
        ]
    }
}
