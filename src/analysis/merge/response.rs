//! A bracket's exposures and its camera's tone curve, from the levels that its frames give to the same things.
//!
//! Pixels alone cannot tell a steeper curve from a wider bracket (Grossberg and Nayar 2003). So where frames are simple
//! multiples of each other there is no curve, and otherwise EXIF gives the span, or else the midtones are taken as they are.

use super::Sketch;
use super::equations::Equations;
use super::homography::apply;
use super::links::Link;
use super::sketch::median;
use crate::filters::merge::RESPONSE_STEPS;
use crate::plan::Table;

/// The curve has a knot at each of so many steps of a level's square root.
const KNOTS: usize = 20;
const BINS: usize = 48;
/// Brighter levels may have been clipped, and darker ones are mostly rounding.
const HIGHEST: f64 = 0.9;
const LOWEST: f64 = 0.0012;
/// If the stops between two frames vary less with the level, they have no tone curve.
const STRAIGHT: f64 = 0.04;
/// No tone curve takes a level this many times as far from the usual stops as the median level is.
const STRAY_SPREADS: f64 = 6.0;

pub struct Measured {
    /// By photo, from any one origin.
    pub stops: Vec<f64>,
    pub response: Table,
}

/// A level in one frame, and the median of what a darker frame has there.
struct Pairing {
    frames: [usize; 2],
    levels: [f64; 2],
    weight: f64,
}

impl Pairing {
    fn stops(&self) -> f64 {
        (self.levels[0] / self.levels[1]).log2()
    }
}

fn pairings(sketches: &[Sketch], link: &Link, brightness: &[f64]) -> Vec<Pairing> {
    let is_reversed = brightness[link.from] < brightness[link.to];
    let mut bins = vec![(Vec::new(), Vec::new()); BINS];
    for spot in sketches[link.from].spots(180) {
        let Some((from, to)) =
            sketches[link.from].levels_at(spot).zip(sketches[link.to].levels_at(apply(&link.map, spot)))
        else {
            continue;
        };
        let (bright, dark) = if is_reversed { (to, from) } else { (from, to) };
        for color in (0..3).filter(|&color| bright[color] > LOWEST && bright.iter().all(|&level| level < HIGHEST)) {
            let (levels, ratios) = &mut bins[(bright[color].sqrt() * BINS as f64) as usize];
            levels.push(bright[color]);
            ratios.push(dark[color] / bright[color]);
        }
    }
    let frames = if is_reversed { [link.to, link.from] } else { [link.from, link.to] };
    let pairing = |(mut levels, mut ratios): (Vec<f64>, Vec<f64>)| {
        let bright = median(&mut levels);
        let dark = bright * median(&mut ratios);
        let weight = (levels.len().min(400) as f64 / 400.0) * (dark / (dark + 0.005)).powi(2);
        (dark > LOWEST).then_some(Pairing { frames, levels: [bright, dark], weight })
    };
    without_strays(bins.into_iter().filter(|(levels, _)| levels.len() >= 12).filter_map(pairing).collect())
}

/// A thing that has moved may be all there is at some level, and would then bend the curve.
fn without_strays(mut pairings: Vec<Pairing>) -> Vec<Pairing> {
    if pairings.is_empty() {
        return pairings;
    }
    let usual = median(&mut pairings.iter().map(Pairing::stops).collect::<Vec<_>>());
    let distance = |pairing: &Pairing| (pairing.stops() - usual).abs();
    let spread = median(&mut pairings.iter().map(distance).collect::<Vec<_>>());
    pairings.retain(|pairing| distance(pairing) <= STRAIGHT + STRAY_SPREADS * spread);
    pairings
}

fn is_straight(pairings: &[Pairing]) -> bool {
    let total: f64 = pairings.iter().map(|pairing| pairing.weight).sum::<f64>() + 1e-12;
    let mean = pairings.iter().map(|pairing| pairing.weight * pairing.stops()).sum::<f64>() / total;
    (pairings.iter().map(|pairing| pairing.weight * (pairing.stops() - mean).powi(2)).sum::<f64>() / total).sqrt()
        < STRAIGHT
}

/// The knots about a level, each with its share of this factor.
fn knots(level: f64, factor: f64) -> [(usize, f64); 2] {
    let at = level.clamp(0.0, 1.0).sqrt() * KNOTS as f64;
    let first = (at as usize).min(KNOTS - 1);
    [(first, factor * (first as f64 + 1.0 - at)), (first + 1, factor * (at - first as f64))]
}

/// `brightness` is each frame's mean level in stops. The unknowns are the curve's stops at each knot, and the exposures.
pub fn measure(sketches: &[Sketch], links: &[Link], brightness: &[f64]) -> Measured {
    let exposure = |index: usize| KNOTS + 1 + index;
    let all: Vec<Vec<Pairing>> = links.iter().map(|link| pairings(sketches, link, brightness)).collect();
    let has_curve = !sketches.iter().all(|sketch| sketch.is_raw) && !all.iter().all(|pairings| is_straight(pairings));
    let mut equations = Equations::new(exposure(sketches.len()));
    for pairing in all.iter().flatten() {
        let [bright, dark] = pairing.frames.map(exposure);
        let terms = [[(bright, 1.0), (dark, -1.0)], knots(pairing.levels[0], -1.0), knots(pairing.levels[1], 1.0)];
        equations.add(&terms.as_flattened()[..if has_curve { 6 } else { 2 }], pairing.stops(), pairing.weight);
    }
    let stated: Option<Vec<f64>> = sketches.iter().map(|sketch| sketch.exposure).collect();
    let [darkest, brightest] = [-1.0, 1.0].map(|sign| {
        (0..sketches.len()).max_by(|&a, &b| (sign * brightness[a]).total_cmp(&(sign * brightness[b]))).unwrap_or(0)
    });
    // A program that made the frames from one photo may have left them all its EXIF.
    let stated = stated.filter(|stops| stops[brightest] - stops[darkest] > 0.5);
    let guess = stated.as_deref().unwrap_or(brightness);
    for link in links {
        equations.add(
            &[(exposure(link.from), 1.0), (exposure(link.to), -1.0)],
            guess[link.from] - guess[link.to],
            1e-4,
        );
    }
    if has_curve {
        for knot in 1..KNOTS {
            equations.add(&[(knot - 1, 1.0), (knot, -2.0), (knot + 1, 1.0)], 0.0, 0.3);
        }
        equations.add(&knots(0.18, 1.0), 0.0, 1.0);
        match stated {
            Some(stops) => equations.add(
                &[(exposure(brightest), 1.0), (exposure(darkest), -1.0)],
                stops[brightest] - stops[darkest],
                1e3,
            ),
            None => equations.add([knots(0.4, 1.0), knots(0.02, -1.0)].as_flattened(), 0.0, 1e3),
        }
    }
    let solution = equations.solve();
    let factor = |step: usize| {
        knots((step as f64 / RESPONSE_STEPS as f64).powi(2), 1.0)
            .iter()
            .map(|&(knot, share)| share * solution[knot])
            .sum::<f64>()
            .exp2() as f32
    };
    Measured {
        stops: solution[exposure(0)..].to_vec(),
        response: Table::new((0..RESPONSE_STEPS + 2).map(factor).collect::<Vec<_>>()),
    }
}
