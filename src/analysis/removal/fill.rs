//! Fills one hole, from a coarse scale at which it is a few patches wide up to the picture's own.

use std::f32::consts::PI;

use fastrand::Rng;

use super::field::Field;
use super::level::{Level, RADIUS, add_weighted};
use crate::analysis::plane::{At, Plane, sum};

/// At the coarsest scale, no pixel lies deeper in the hole than this.
const DEEPEST: f32 = 2.5 * RADIUS as f32;
/// A scale with fewer patches to copy than this is too coarse.
const FEWEST_SOURCES: usize = 150;
/// First guesses draw the rim across the hole in this many directions, one of which carries on any edge through it.
const DIRECTIONS: usize = 8;
/// The rounds of search and vote at one scale are as many as visit about this many patches, within the limits.
const VISITS: usize = 120_000;
const ROUNDS: [usize; 2] = [2, 10];

pub enum Unfilled {
    NoSource,
    Cancelled,
}

/// Each pixel of the hole with its offset, in reading order. With `shift`, the search starts from that offset.
pub fn fill(
    finest: Level,
    shift: Option<At>,
    seed: u64,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<Vec<(At, At)>, Unfilled> {
    if finest.source_count == 0 {
        return Err(Unfilled::NoSource);
    }
    let mut depth = finest.hole.map(|is_hole| !is_hole).distances().values.into_iter().fold(0.0, f32::max);
    let mut levels = vec![finest];
    // A thin hole is searched at a quarter size too, where a patch sees more than noise.
    // A source that was chosen is only fitted to the rim, which takes no coarser scale.
    while shift.is_none() && (depth > DEEPEST || levels.len() < 3) {
        let coarser = levels[levels.len() - 1].halved();
        if coarser.source_count < FEWEST_SOURCES {
            break;
        }
        levels.push(coarser);
        depth /= 2.0;
    }
    let mut random = Rng::with_seed(seed);
    let mut coarsest = levels.remove(levels.len() - 1);
    let mut field = match shift {
        Some(shift) => {
            let mut field = Field::new(&coarsest, &mut random, |_| Some(shift));
            field.vote(&mut coarsest);
            field.search(&coarsest, 8, false, &mut random);
            field
        }
        None => best_start(&mut coarsest, seed > 0, &mut random),
    };
    let mut level = coarsest;
    while let Some(finer) = levels.pop() {
        if is_cancelled() {
            return Err(Unfilled::Cancelled);
        }
        level = finer;
        let doubled = |[x, y]: At| Some(field.offset_at([x / 2, y / 2])?.map(|part| 2 * part));
        field = Field::new(&level, &mut random, doubled);
        field.vote(&mut level);
        let widest = if field.len() * ROUNDS[0] < VISITS / 4 { level.hole.size.width } else { 2 };
        field = settle(field, &mut level, widest, &mut random);
    }
    Ok(level.hole.find_all(|is_hole| is_hole).into_iter().filter_map(|at| Some((at, field.offset_at(at)?))).collect())
}

fn settle(mut field: Field, level: &mut Level, widest: i32, random: &mut Rng) -> Field {
    for round in 0..(VISITS / field.len()).clamp(ROUNDS[0], ROUNDS[1]) {
        if round > 0 {
            field.vote(level);
        }
        field.search(level, widest, round % 2 == 1, random);
    }
    field
}

/// The best of several first guesses. Another try chooses among fewer, so that it is likely to differ.
fn best_start(level: &mut Level, is_another_try: bool, random: &mut Rng) -> Field {
    let widest = level.hole.size.width.max(level.hole.size.height);
    let mut angles: Vec<f32> = (0..DIRECTIONS).map(|step| PI * step as f32 / DIRECTIONS as f32).collect();
    if is_another_try {
        angles = (0..DIRECTIONS / 2).map(|_| PI * random.f32()).collect();
    }
    let mut best: Option<Field> = None;
    for angle in angles {
        draw_across(level, angle);
        let mut field = Field::new(level, random, |_| None);
        // The matches must be good before the first vote, which would wipe the guess out.
        for round in 0..3 {
            field.search(level, widest, round % 2 == 0, random);
        }
        let field = settle(field, level, widest, random);
        if best.as_ref().is_none_or(|best| field.energy() < best.energy()) {
            best = Some(field);
        }
    }
    best.expect("there is at least one angle")
}

/// Gives each pixel of the hole a mix of the two known pixels that a line through it at this angle meets first.
fn draw_across(level: &mut Level, angle: f32) {
    for at in level.hole.find_all(|is_hole| is_hole) {
        let (mut total, mut weight) = ([0.0; 4], 0.0);
        // The other directions count only where the line leaves the picture at both ends.
        for (turn, share) in [(0.0, 1.0), (PI, 1.0), (PI / 2.0, 1e-3), (-PI / 2.0, 1e-3)] {
            if let Some((known, steps)) = first_known(&level.hole, at, angle + turn) {
                add_weighted(&mut total, level.features[known], share / steps);
                weight += share / steps;
            }
        }
        level.features[at] = total.map(|total| total / f32::max(weight, 1e-9));
    }
}

fn first_known(hole: &Plane<bool>, from: At, angle: f32) -> Option<(At, f32)> {
    let direction = [angle.cos(), angle.sin()];
    let line = (1..)
        .map(|steps| steps as f32)
        .map(|steps| (sum(from, direction.map(|part| (part * steps).round() as i32)), steps));
    line.take_while(|&(at, _)| hole.get(at).is_some()).find(|&(at, _)| !hole[at])
}
