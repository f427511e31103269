//! The map between two views of a plane, or from one place, and fitting it to pairs of spots.

use nalgebra::{Matrix3, SMatrix, SVector, Vector3};

use crate::filters::merge::Spot;
use crate::io::matrix::Matrix64;

pub type Homography = Matrix3<f64>;

/// One thing in two photos.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub from: Spot,
    pub to: Spot,
    /// How far off it is expected to be, and how far it can be at most, in spots.
    pub deviation: f64,
    pub tolerance: f64,
}

impl Match {
    pub fn error(&self, map: &Homography) -> f64 {
        let [x, y] = apply(map, self.from);
        (x - self.to[0]).hypot(y - self.to[1])
    }
}

pub fn apply(map: &Homography, [x, y]: Spot) -> Spot {
    let to = map * Vector3::new(x, y, 1.0);
    [to.x / to.z.max(1e-9), to.y / to.z.max(1e-9)]
}

pub fn rows(map: &Homography) -> Matrix64 {
    map.transpose().into()
}

/// By least squares, with each match weighted further by `weight`. The map's terms that are no turn, shift or scaling
/// are expected to be about as small as `freedom`.
pub fn fit(matches: &[Match], weight: impl Fn(&Match) -> f64, freedom: f64) -> Option<Homography> {
    let mut normal = SMatrix::<f64, 8, 8>::zeros();
    let mut right = SVector::<f64, 8>::zeros();
    let mut add = |row: [f64; 8], value: f64, weight: f64| {
        let row = SVector::from(row);
        normal.ger(weight, &row, &row, 1.0);
        right.axpy(weight * value, &row, 1.0);
    };
    for one in matches {
        let ([x, y], [u, v]) = (one.from, one.to);
        let weight = weight(one) / one.deviation.powi(2);
        add([x, y, 1.0, 0.0, 0.0, 0.0, -u * x, -u * y], u, weight);
        add([0.0, 0.0, 0.0, x, y, 1.0, -v * x, -v * y], v, weight);
    }
    for terms in [[(0, 1.0), (4, -1.0)], [(1, 1.0), (3, 1.0)], [(6, 1.0); 2], [(7, 1.0); 2]] {
        let mut row = [0.0; 8];
        for (index, sign) in terms {
            row[index] = sign;
        }
        add(row, 0.0, freedom.powi(-2));
    }
    let h = normal.cholesky()?.solve(&right);
    Some(Homography::new(h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7], 1.0)).filter(|map| map.determinant() > 1e-3)
}

/// From a map that is nearly right. Matches that disagree, such as those on moving things, count less and less.
pub fn refit(mut map: Homography, matches: &[Match], freedom: f64) -> Homography {
    for slack in [4.0, 2.0, 1.0, 0.5, 0.5] {
        let weight = |one: &Match| (1.0 + (one.error(&map) / (slack * one.tolerance)).powi(2)).powi(-2);
        map = fit(matches, weight, freedom).unwrap_or(map);
    }
    map
}

/// The map that the most matches agree with, by RANSAC (Fischler and Bolles 1981), and how many do.
pub fn consensus(matches: &[Match]) -> Option<(Homography, usize)> {
    const MOST_TRIES: usize = 1500;
    let agreeing = |map: &Homography| matches.iter().filter(|one| one.error(map) < one.tolerance).count();
    let mut random = fastrand::Rng::with_seed(1);
    let mut best: Option<(Homography, usize)> = None;
    for tries in (0..MOST_TRIES).take_while(|_| matches.len() >= 6) {
        let four = [(); 4].map(|()| matches[random.usize(..matches.len())]);
        if let Some(map) = fit(&four, |_| 1.0, 1.0).filter(|map| agreeing(map) > best.map_or(4, |(_, most)| most)) {
            let map = fit(matches, |one| f64::from(one.error(&map) < one.tolerance), 1.0).unwrap_or(map);
            best = Some((map, agreeing(&map)));
        }
        // By now, four that all agree would have been drawn about ten times.
        if best.is_some_and(|(_, most)| tries as f64 * (most as f64 / matches.len() as f64).powi(4) > 10.0) {
            break;
        }
    }
    best
}
