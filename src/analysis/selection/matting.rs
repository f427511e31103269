//! Moves the model's coarse outline onto the photo's real edge. Near the outline, each pixel's colour is explained as
//! one from inside, one from outside or a mix of two, and the model's own opinion settles what colour cannot.

use rayon::prelude::*;

use super::palette::{CELL_LEVEL, Color, Palette, Samples, Shade, difference, distance_squared, dot};
use crate::analysis::plane::{At, Plane, square, sum};

/// How far from the outline a pixel may be on the other side, in the model's cells: inside it, and outside, where
/// hair is.
const DOUBT_INSIDE: f32 = 1.5;
const DOUBT_OUTSIDE: f32 = 3.0;
/// What a colour that neither side has is worth, against a perfect match's 1. It bounds what colour can overrule.
const STRANGE: f32 = 0.002;

/// What is known of each pixel before its colour is looked at.
pub struct Prior {
    /// The log odds of its being inside.
    pub odds: Plane<f32>,
    pub doubt: Plane<Doubt>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Doubt {
    #[default]
    Outside,
    Inside,
    Unknown,
}

impl Prior {
    /// `logits` have been stretched over the photo, where one of the model's cells is `cell` pixels wide.
    pub fn of_logits(logits: &Plane<f32>, cell: f32) -> Self {
        let (to_inside, to_outside) = rayon::join(
            || logits.map(|logit| logit > 0.0).distances(),
            || logits.map(|logit| logit <= 0.0).distances(),
        );
        let depth = |at: At| (to_outside[at] - to_inside[at]) / cell;
        let doubt = Plane::from_fn(logits.size, |at| match depth(at) {
            depth if depth > DOUBT_INSIDE => Doubt::Inside,
            depth if depth < -DOUBT_OUTSIDE => Doubt::Outside,
            _ => Doubt::Unknown,
        });
        // The logit is smooth between pixels, and the depth tells where it is flat.
        let odds = Plane::from_fn(logits.size, |at| (0.35 * logits[at]).clamp(-2.0, 2.0) + depth(at).clamp(-1.6, 2.5));
        Self { odds, doubt }
    }
}

/// How much of each pixel is inside, from 0 to 1.
pub fn matte(colors: &Plane<Color>, prior: &Prior) -> Plane<f32> {
    // A thin thing has no pixel that is far from its outline, so the surest of the doubtful ones serve too.
    let inside = Samples::new(colors, |at| prior.doubt[at] == Doubt::Inside || prior.odds[at] > 2.4);
    let outside = Samples::new(colors, |at| {
        prior.doubt[at] == Doubt::Outside || (prior.doubt[at] == Doubt::Unknown && prior.odds[at] < -3.55)
    });
    let unknown = prior.doubt.find_all(|doubt| doubt == Doubt::Unknown);
    let cell_of = |at: At| at.map(|at| at >> CELL_LEVEL);
    let mut is_needed = Plane::filled(colors.size.at_level(CELL_LEVEL), false);
    for &at in &unknown {
        is_needed[cell_of(at)] = true;
    }
    let palettes = Plane::from_fn(is_needed.size, |cell| {
        if is_needed[cell] { inside.palette_at(cell).zip(outside.palette_at(cell)) } else { None }
    });

    let mut cover = prior.doubt.map(|doubt| f32::from(doubt == Doubt::Inside));
    let mut certainty = Plane::filled(colors.size, 1.0);
    let judged: Vec<Verdict> =
        unknown.par_iter().map(|&at| judge(colors[at], prior.odds[at], &palettes[cell_of(at)])).collect();
    for (&at, verdict) in unknown.iter().zip(judged) {
        cover[at] = verdict.cover;
        certainty[at] = verdict.certainty;
    }
    for spacing in [2, 1] {
        let smoothed: Vec<f32> =
            unknown.par_iter().map(|&at| among_likes(colors, &cover, &certainty, at, spacing)).collect();
        for (&at, smoothed) in unknown.iter().zip(smoothed) {
            cover[at] = smoothed;
        }
    }
    // What is nearly in or out becomes wholly so, or a haze would lie along the outline.
    cover.map(|cover| (1.25 * cover - 0.125).clamp(0.0, 1.0))
}

struct Verdict {
    cover: f32,
    /// Low where the pixel may as well be on either side.
    certainty: f32,
}

/// How well a colour at this squared distance fits a shade. The tail is heavy, since a palette is only a sample.
fn fit(squared: f32, variance: f32) -> f32 {
    let falloff = 1.0 / (1.0 + squared / (3.0 * variance));
    falloff * falloff * falloff * (0.03 / variance.sqrt()).min(1.0)
}

fn judge(color: Color, odds: f32, palettes: &Option<(Palette, Palette)>) -> Verdict {
    let likely = 1.0 / (1.0 + (-odds).exp());
    let Some((inside, outside)) = palettes else { return Verdict { cover: likely, certainty: 1.0 } };
    let as_one_of = |palette: &Palette| {
        let each = |shade: &Shade| shade.share * fit(distance_squared(color, shade.color), shade.variance);
        STRANGE + palette.iter().map(each).sum::<f32>()
    };
    // For each explanation its weight, and the sums of its cover and of the square of that.
    let as_inside = likely * as_one_of(inside);
    let mut sums = [as_inside + (1.0 - likely) * as_one_of(outside), as_inside, as_inside];
    let mixing = 4.0 * likely * (1.0 - likely);
    for (front, back) in inside.iter().flat_map(|front| outside.iter().map(move |back| (front, back))) {
        let span = difference(front.color, back.color);
        let length_squared = dot(span, span).max(1e-6);
        let from_back = difference(color, back.color);
        let cover = dot(from_back, span) / length_squared;
        if cover > 0.0 && cover < 1.0 {
            let variance = back.variance + cover * (front.variance - back.variance);
            let aside = (dot(from_back, from_back) - cover * cover * length_squared).max(0.0);
            // A mix may lie anywhere along the line, so each place on it is that much less likely.
            let spread = (2.0 * (variance / length_squared).sqrt()).min(0.3);
            let weight = mixing * front.share * back.share * fit(aside, variance) * spread;
            sums = [sums[0] + weight, sums[1] + weight * cover, sums[2] + weight * cover * cover];
        }
    }
    let cover = sums[1] / sums[0];
    Verdict { cover, certainty: 0.01 / (0.01 + sums[2] / sums[0] - cover * cover) }
}

/// The mean cover of the nearby pixels of like colour, the certain ones counting most.
fn among_likes(colors: &Plane<Color>, cover: &Plane<f32>, certainty: &Plane<f32>, at: At, spacing: i32) -> f32 {
    const ALIKE: f32 = 0.05;
    let (mut total, mut weight) = (0.0, 0.0);
    for near in square(2).map(|by| sum(at, by.map(|by| by * spacing))) {
        if let Some(color) = colors.get(near) {
            let likeness = 1.0 / (1.0 + distance_squared(color, colors[at]) / (ALIKE * ALIKE));
            let own = likeness * likeness * likeness * certainty[near].sqrt();
            total += own * cover[near];
            weight += own;
        }
    }
    total / weight
}
