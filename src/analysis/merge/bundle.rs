//! Adjusts all views of a panorama together (Brown and Lowe 2007): each one's direction and focal length, and the
//! distortion of their lens, so that the rays of each match meet.

use nalgebra::{Matrix3, Rotation3, Vector3};

use super::equations::Equations;
use super::homography::Match;
use super::links::{self, Link};
use crate::filters::merge::{Placement, Spot};

/// A turn about three axes, and the logarithm of the focal length.
const PER_VIEW: usize = 4;
const MOST_MATCHES: usize = 120;
/// In spots. Matches that are further off count less, first mildly and in the end as outliers.
const SLACKS: [f64; 3] = [0.1, 0.006, 0.002];
const MOST_STEPS: usize = 25;
/// A distortion of 1 costs as much as a match that is this far off.
const DISTORTION_COST: f64 = 0.03;
const MOST_DISTORTION: f64 = 0.15;

#[derive(Clone)]
pub struct Cameras {
    /// From the camera's axes to the panorama's.
    pub turns: Vec<Rotation3<f64>>,
    /// In half diagonals.
    pub focal_lengths: Vec<f64>,
    pub distortion: f64,
}

fn ray(spot: Spot, focal_length: f64, distortion: f64) -> Vector3<f64> {
    let [x, y] = Placement::unbent(distortion, spot);
    Vector3::new(x, y, focal_length).normalize()
}

fn spread_out(link: &Link) -> impl Iterator<Item = &Match> {
    link.matches.iter().step_by(link.matches.len().div_ceil(MOST_MATCHES))
}

/// From the axes of the link's first camera to those of its second, by Kabsch's method, and the matches' median error.
fn best_turn(link: &Link, focal_length: f64) -> (Rotation3<f64>, f64) {
    let rays: Vec<_> =
        spread_out(link).map(|one| [one.from, one.to].map(|spot| ray(spot, focal_length, 0.0))).collect();
    let svd = rays.iter().map(|[from, to]| to * from.transpose()).sum::<Matrix3<f64>>().svd(true, true);
    let (u, v) = (svd.u.unwrap_or_default(), svd.v_t.unwrap_or_default());
    let turn = u * Matrix3::from_diagonal(&Vector3::new(1.0, 1.0, (u * v).determinant().signum())) * v;
    // As an error in the photo, or the shortest focal length would always win.
    let error = |[from, to]: &[Vector3<f64>; 2]| (turn * from - to).norm() * focal_length / (from.z * to.z);
    (Rotation3::from_matrix_unchecked(turn), super::sketch::median(&mut rays.iter().map(error).collect::<Vec<_>>()))
}

impl Cameras {
    /// The links must join all of so many photos, the surest first.
    pub fn adjusted(links: &[Link], count: usize) -> Self {
        // A very long one stands for a camera that was moved along something flat.
        let candidates = (-6..=36).map(|quarters| (f64::from(quarters) / 4.0).exp2());
        let scored = candidates.map(|length| (links.iter().map(|link| best_turn(link, length).1).sum::<f64>(), length));
        let focal_length = scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, length)| length);
        let mut cameras = Self {
            turns: vec![Rotation3::identity(); count],
            focal_lengths: vec![focal_length; count],
            distortion: 0.0,
        };
        for hop in links::spread(links, 0) {
            let link = &links[hop.link];
            let (turn, _) = best_turn(link, focal_length);
            cameras.turns[hop.new] =
                cameras.turns[hop.known] * if hop.known == link.to { turn } else { turn.inverse() };
        }
        SLACKS.into_iter().fold(cameras, |cameras, slack| cameras.improved(links, slack))
    }

    /// How far each match's rays miss each other, in spots.
    fn errors(&self, link: &Link) -> Vec<Vector3<f64>> {
        let scale = (self.focal_lengths[link.from] * self.focal_lengths[link.to]).sqrt();
        let seen = |view: usize, spot: Spot| ray(spot, self.focal_lengths[view], self.distortion);
        let error = |one: &Match| {
            let (from, to) = (seen(link.from, one.from), seen(link.to, one.to));
            (self.turns[link.from] * from - self.turns[link.to] * to) * (scale / (from.z * to.z))
        };
        spread_out(link).map(error).collect()
    }

    fn cost(&self, links: &[Link], slack: f64) -> f64 {
        let errors = links.iter().flat_map(|link| self.errors(link));
        errors.map(|error| slack * slack * (error.norm_squared() / (slack * slack)).ln_1p()).sum::<f64>()
            + (DISTORTION_COST * self.distortion).powi(2)
    }

    /// The last unknown is the distortion.
    fn moved(&self, by: impl Fn(usize) -> f64) -> Self {
        let mut moved = self.clone();
        for (view, (turn, length)) in moved.turns.iter_mut().zip(&mut moved.focal_lengths).enumerate() {
            // In spots, so that the unknowns are of one size whatever the lens.
            *turn *= Rotation3::new(Vector3::from_fn(|axis, _| {
                by(PER_VIEW * view + axis) / if axis < 2 { *length } else { 1.0 }
            }));
            *length *= by(PER_VIEW * view + 3).clamp(-0.5, 0.5).exp();
        }
        moved.distortion = (self.distortion + by(PER_VIEW * self.turns.len())).clamp(-MOST_DISTORTION, MOST_DISTORTION);
        moved
    }

    /// By Levenberg and Marquardt's method, with Cauchy's loss.
    fn improved(mut self, links: &[Link], slack: f64) -> Self {
        let mut cost = self.cost(links, slack);
        let mut damping = 1e-3;
        for _ in 0..MOST_STEPS {
            let equations = self.linearised(links, slack);
            let try_with = |damping: f64| {
                let step = equations.damped(damping).solve();
                let moved = self.moved(|unknown| step[unknown]);
                (moved.cost(links, slack), moved, damping)
            };
            let mut tries = (0..8).map(|more| try_with(damping * 10f64.powi(more)));
            let Some((lower, moved, used)) = tries.find(|(tried, ..)| *tried < cost) else { break };
            let is_settled = lower > 0.9995 * cost;
            self = moved;
            cost = lower;
            damping = used / 10.0;
            if is_settled {
                break;
            }
        }
        self
    }

    fn linearised(&self, links: &[Link], slack: f64) -> Equations {
        const NUDGE: f64 = 1e-6;
        let last = PER_VIEW * self.turns.len();
        let mut equations = Equations::new(last + 1);
        equations.add(&[(last, DISTORTION_COST)], -DISTORTION_COST * self.distortion, 1.0);
        for link in links {
            let of_view = |view: usize| PER_VIEW * view..PER_VIEW * (view + 1);
            let nudged =
                |unknown: usize| (unknown, self.moved(|other| if other == unknown { NUDGE } else { 0.0 }).errors(link));
            let columns: Vec<_> = of_view(link.from).chain(of_view(link.to)).chain([last]).map(nudged).collect();
            for (index, error) in self.errors(link).into_iter().enumerate() {
                let weight = 1.0 / (1.0 + error.norm_squared() / (slack * slack));
                for axis in 0..3 {
                    let terms: Vec<_> = columns
                        .iter()
                        .map(|(unknown, errors)| (*unknown, (errors[index][axis] - error[axis]) / NUDGE))
                        .collect();
                    equations.add(&terms, -error[axis], weight);
                }
            }
        }
        equations
    }
}
