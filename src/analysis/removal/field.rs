//! For each patch that touches the hole, the most similar patch elsewhere. PatchMatch (Barnes et al., 2009) improves
//! the matches, and the patches then vote on what the hole holds (Wexler et al., 2007).

use fastrand::Rng;
use rayon::prelude::*;

use super::level::{Feature, Level, RADIUS, add_weighted};
use crate::analysis::plane::{At, Plane, SIDES, square, sum};

/// Patches are searched in runs of this many, side by side. It is fixed, so that any number of cores gives one result.
const RUN: usize = 1024;
const NO_TARGET: u32 = u32::MAX;
/// What a match costs more for each neighbour that has another offset. Large pieces keep their texture and noise.
const SEAM_COST: f32 = 0.12;
/// What it costs more for an offset as long as the picture. What is near has the same light and focus.
const DISTANCE_COST: f32 = 0.5;
/// A patch's vote counts this much less for each pixel that it lies deeper in the hole, so the rim leads.
const DEPTH_FALLOFF: f32 = 1.3;

#[derive(Clone, Copy, Default)]
pub struct Match {
    pub offset: At,
    /// The mean squared difference between the two patches.
    difference: f32,
}

#[derive(Clone)]
pub struct Field {
    /// The centres of the patches that touch the hole, in reading order.
    targets: Vec<At>,
    /// Each pixel's place in that list.
    numbers: Plane<u32>,
    /// For each target, how much its vote counts for where it lies.
    trust: Vec<f32>,
    matches: Vec<Match>,
}

impl Field {
    /// `wanted` gives each target's first offset. Where that is no source, a neighbour's or a random one serves.
    pub fn new(level: &Level, random: &mut Rng, wanted: impl Fn(At) -> Option<At>) -> Self {
        let hole = &level.hole;
        let mut numbers = Plane::filled(hole.size, NO_TARGET);
        let inside = hole.find_all(|is_hole| is_hole);
        let is_rim = |at: &&At| SIDES.iter().any(|&side| hole.get(sum(**at, side)) != Some(true));
        for at in inside
            .iter()
            .filter(is_rim)
            .flat_map(|&at| square(RADIUS).map(move |offset| sum(at, offset)))
            .chain(inside.clone())
        {
            if hole.get(at).is_some() {
                numbers[at] = 0;
            }
        }
        let targets = numbers.find_all(|number| number == 0);
        for (number, &at) in (0..).zip(&targets) {
            numbers[at] = number;
        }
        let depths = hole.map(|is_hole| !is_hole).distances();
        let trust = targets.iter().map(|&at| DEPTH_FALLOFF.powf(-depths[at].min(30.0))).collect();

        let mut sources = Vec::new();
        let mut matches: Vec<Match> = Vec::with_capacity(targets.len());
        for &at in &targets {
            let fits = |offset: &At| level.is_source.get(sum(at, *offset)) == Some(true);
            let near = wanted(at)
                .into_iter()
                .flat_map(|offset| [0, 1, 2].into_iter().flat_map(square).map(move |by| sum(offset, by)));
            let offset = near.chain(matches.last().map(|last| last.offset)).find(fits).unwrap_or_else(|| {
                if sources.is_empty() {
                    sources = level.is_source.find_all(|is_source| is_source);
                }
                let source: At = sources[random.u32(..sources.len() as u32) as usize];
                [source[0] - at[0], source[1] - at[1]]
            });
            matches.push(Match { offset, difference: 0.0 });
        }
        Self { targets, numbers, trust, matches }
    }

    fn number_at(&self, at: At) -> Option<usize> {
        self.numbers.get(at).filter(|&number| number != NO_TARGET).map(|number| number as usize)
    }

    pub fn offset_at(&self, at: At) -> Option<At> {
        Some(self.matches[self.number_at(at)?].offset)
    }

    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// How badly the hole's patches are matched, on average.
    pub fn energy(&self) -> f32 {
        self.matches.iter().map(|found| found.difference.sqrt()).sum::<f32>() / self.len() as f32
    }

    /// Tries for each target its neighbours' offsets, and random ones up to `widest` from its own.
    pub fn search(&mut self, level: &Level, widest: i32, is_backwards: bool, random: &mut Rng) {
        let seed = random.u64(..);
        let size = level.hole.size;
        let mut improved = self.matches.clone();
        improved.par_chunks_mut(RUN).enumerate().for_each(|(run, matches)| {
            let mut random = Rng::with_seed(seed.wrapping_add(run as u64));
            let first = run * RUN;
            for step in 0..matches.len() {
                let own = if is_backwards { matches.len() - 1 - step } else { step };
                let at = self.targets[first + own];
                let neighbours = SIDES.map(|side| {
                    let number = self.number_at(sum(at, side))?;
                    Some(matches.get(number.wrapping_sub(first)).unwrap_or(&self.matches[number]).offset)
                });
                let penalty = |offset: At| {
                    let seams = neighbours.iter().flatten().filter(|&&other| other != offset).count();
                    let length = (offset[0].abs() + 2 * offset[1].abs()) as f32 / (size.width + size.height) as f32;
                    1.0 + SEAM_COST * seams as f32 + DISTANCE_COST * length
                };
                let mut best = matches[own];
                best.difference = difference(&level.features, at, best.offset, f32::MAX);
                let consider = |best: &mut Match, offset: At| {
                    if offset != best.offset && level.is_source.get(sum(at, offset)) == Some(true) {
                        // The tiny sum lets seams and distance decide between perfect matches.
                        let limit = (best.difference + 1e-7) * penalty(best.offset) / penalty(offset) - 1e-7;
                        let difference = difference(&level.features, at, offset, limit);
                        if difference < limit {
                            *best = Match { offset, difference };
                        }
                    }
                };
                for offset in neighbours.into_iter().flatten() {
                    consider(&mut best, offset);
                }
                for reach in (0..).map(|halvings| widest >> halvings).take_while(|&reach| reach > 0) {
                    let offset = sum(best.offset, [(); 2].map(|()| random.i32(-reach..=reach)));
                    consider(&mut best, offset);
                }
                matches[own] = best;
            }
        });
        self.matches = improved;
    }

    /// Gives each pixel of the hole the mean of what the patches over it hold, the well matched ones counting most.
    pub fn vote(&self, level: &mut Level) {
        let usual = self.matches.iter().map(|found| found.difference).sum::<f32>() / self.len() as f32 + 1e-8;
        let weight = |(found, trust): (&Match, &f32)| trust / (1.0 + found.difference / usual).powi(2);
        let weights: Vec<f32> = self.matches.iter().zip(&self.trust).map(weight).collect();
        let voted = |&at: &At| {
            if !level.hole[at] {
                return level.features[at];
            }
            let (mut total, mut weight) = ([0.0; 4], 0.0);
            // Every pixel within a patch of the hole is a target, so each row of them is one stretch of the list.
            let [left, right] = [(at[0] - RADIUS).max(0), (at[0] + RADIUS).min(level.hole.size.width - 1)];
            for y in (at[1] - RADIUS).max(0)..=(at[1] + RADIUS).min(level.hole.size.height - 1) {
                let numbers = self.numbers[[left, y]] as usize..=self.numbers[[right, y]] as usize;
                for (found, &own) in self.matches[numbers.clone()].iter().zip(&weights[numbers]) {
                    add_weighted(&mut total, level.features[sum(at, found.offset)], own);
                    weight += own;
                }
            }
            total.map(|total| total / weight)
        };
        let features: Vec<Feature> = self.targets.par_iter().with_min_len(RUN).map(voted).collect();
        for (&at, feature) in self.targets.iter().zip(features) {
            level.features[at] = feature;
        }
    }
}

/// The mean squared difference between the patch at `at` and its source. It may stop counting once that passes `limit`.
fn difference(features: &Plane<Feature>, at: At, offset: At, limit: f32) -> f32 {
    let size = features.size;
    let left = (at[0] - RADIUS).max(0);
    let width = ((at[0] + RADIUS + 1).min(size.width) - left) as usize;
    let rows = (at[1] - RADIUS).max(0)..(at[1] + RADIUS + 1).min(size.height);
    let count = (width * rows.len()) as f32;
    let row = |[x, y]: At| &features.values[(y * size.width + x) as usize..][..width];
    let mut sums = [0.0f32; 4];
    let mut total = 0.0;
    for y in rows {
        for (own, other) in row([left, y]).iter().zip(row(sum([left, y], offset))) {
            for channel in 0..4 {
                sums[channel] += (own[channel] - other[channel]) * (own[channel] - other[channel]);
            }
        }
        total = (sums[0] + sums[2]) + (sums[1] + sums[3]);
        if total >= limit * count {
            return f32::MAX;
        }
    }
    total / count
}
