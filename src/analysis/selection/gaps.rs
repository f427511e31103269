//! The sky between branches, and the twigs before it. The model outlines a tree as a whole.
//!
//! A gap is a small patch with the colour that the sky would have there, among things of quite another colour, and
//! not far from the sky or from another gap.

use super::matting::{Doubt, Prior};
use super::palette::{CELL_LEVEL, Color, difference};
use crate::analysis::plane::{At, Plane, square, sum};

/// How far a gap's colour may be from the sky's. It doubles 40 cells away, where that is less well known.
const ALIKE: f32 = 0.075;
const DOUBLING: f32 = 40.0;
/// These are in the model's cells: the largest gap, the widest branch between two, and how far blue ones reach below
/// the lowest open sky.
const LARGEST_AREA: f32 = 800.0;
const HOP: f32 = 14.0;
const BELOW: f32 = 80.0;
/// A sky counts as blue if it has this much more blue than red.
const BLUE: f32 = 0.15;

/// Makes the gaps sure sky, and leaves what is round them to the matting. `subject` is the cue for solid things.
pub fn open_gaps(prior: &mut Prior, colors: &Plane<Color>, subject: &Plane<f32>, cell: f32) {
    let is_sky = prior.doubt.map(|doubt| doubt == Doubt::Inside);
    let Some(lowest) = is_sky.values.iter().rposition(|&is_sky| is_sky) else { return };
    let horizon = (lowest as i32 / colors.size.width) as f32;
    // Open sky right across the photo ends at the real horizon. A corner of it may go on lower down.
    let open_columns = (0..colors.size.width).filter(|&x| (0..=horizon as i32).any(|y| is_sky[[x, y]])).count();
    let below = if 3 * open_columns > 2 * colors.size.width as usize { 0.0 } else { BELOW * cell };
    let sky = sky_colors(colors, &is_sky);
    let to_sky = is_sky.distances();
    let unlikeness = Plane::from_fn(colors.size, |at| {
        let expected = sky.each_ref().map(|channel| channel[at]);
        // A dark sky's differences are small.
        unlikeness(colors[at], expected) / (0.35 + 0.65 * lightness(expected))
    });
    let blueness = |at: At| (sky[2][at] - sky[0][at]).max(0.0);
    let is_alike = Plane::from_fn(colors.size, |at| {
        // Little on the ground has a blue sky's colour, while walls, water and snow all have a white one's.
        let is_blue = blueness(at) > BLUE && colors[at][2] - colors[at][0] > 0.7 * blueness(at);
        let floor = horizon + if is_blue { below } else { 0.0 };
        let allowed = ALIKE * (1.0 + (to_sky[at] / cell / DOUBLING).min(1.0))
            + if is_blue { 0.6 * (colors[at][2] - colors[at][0]) } else { 0.0 };
        prior.odds[at] < -1.0 && (at[1] as f32) < floor && unlikeness[at] < allowed
    });
    let most_unlike = |at: At, spacing: i32| {
        square(3).map(|by| unlikeness.clamped(sum(at, by.map(|by| by * spacing)))).fold(0.0, f32::max)
    };
    let is_gap = |patch: &Vec<At>| {
        let mean = |plane: &Plane<f32>| patch.iter().map(|&at| plane[at]).sum::<f32>() / patch.len() as f32;
        let rim: Vec<At> =
            patch.iter().copied().filter(|&at| square(1).any(|by| !is_alike.clamped(sum(at, by)))).collect();
        let sharp = rim.iter().filter(|&&at| most_unlike(at, 2) > 4.0 * ALIKE).count();
        let is_small = (patch.len() as f32) < LARGEST_AREA * cell * cell;
        let is_very_alike = mean(&unlikeness) < 0.5 * ALIKE && (patch[0][1] as f32) < horizon - 4.0 * cell;
        let is_enclosed = is_small && 2 * sharp > rim.len();
        (is_enclosed || (is_very_alike && 4 * sharp > rim.len())) && mean(subject) < 0.6
    };
    let patches: Vec<Vec<At>> = is_alike.islands().into_iter().filter(is_gap).collect();
    let gaps = within_hops(&is_sky, patches, HOP * cell);

    let to_gap = gaps.distances();
    let twigs = Plane::from_fn(colors.size, |at| is_sky[at] && is_twig(colors, at)).distances();
    let doubt = Plane::from_fn(colors.size, |at| match prior.doubt[at] {
        Doubt::Inside if twigs[at] < 2.0 => Some(Doubt::Unknown),
        Doubt::Inside => None,
        _ if to_gap[at] > 3.0 * cell => None,
        _ if gaps[at] && (unlikeness[at] < ALIKE || square(2).all(|by| gaps.clamped(sum(at, by)))) => {
            Some(Doubt::Inside)
        }
        _ if unlikeness[at] > (3.0 * ALIKE).max(0.75 * most_unlike(at, 1)) => Some(Doubt::Outside),
        _ => Some(Doubt::Unknown),
    });
    for at in doubt.find_all(|doubt| doubt.is_some()) {
        prior.doubt[at] = doubt[at].unwrap_or_default();
        prior.odds[at] = if is_sky[at] { 1.0 } else { prior.odds[at].clamp(-to_gap[at] / cell, 2.0) };
    }
}

fn lightness([r, g, b]: Color) -> f32 {
    (r + g + b) / 3.0
}

/// The sky's brightness varies more than its colour does: a cloud may be behind the tree, and fine twigs dim it.
fn unlikeness(color: Color, sky: Color) -> f32 {
    let change = difference(color, sky);
    let light = lightness(change);
    (if light > 0.0 { 0.12 } else { 0.4 } * light * light
        + change.iter().map(|part| (part - light).powi(2)).sum::<f32>())
    .sqrt()
}

/// Much darker than what lies on both sides of it, which no cloud is over so few pixels.
fn is_twig(colors: &Plane<Color>, at: At) -> bool {
    let darker_than = |by: At| lightness(colors[at]) < 0.82 * lightness(colors.clamped(sum(at, by))) - 0.02;
    [[3, 0], [0, 3]].into_iter().any(|[x, y]| darker_than([x, y]) && darker_than([-x, -y]))
}

/// The pixels of the patches that can be reached from the sky, from one to the next.
fn within_hops(is_sky: &Plane<bool>, mut patches: Vec<Vec<At>>, hop: f32) -> Plane<bool> {
    const MOST_HOPS: usize = 10;
    let mut gaps = Plane::filled(is_sky.size, false);
    let mut reached = is_sky.clone();
    for _ in 0..MOST_HOPS {
        let distances = reached.distances();
        let near: Vec<Vec<At>> = patches.extract_if(.., |patch| patch.iter().any(|&at| distances[at] < hop)).collect();
        if near.is_empty() {
            break;
        }
        for patch in near {
            // A speck is too easily a highlight to lead any further.
            let leads_on = patch.len() > 3;
            for at in patch {
                gaps[at] = true;
                reached[at] |= leads_on;
            }
        }
    }
    gaps
}

/// For each channel, the sky's colour carried on smoothly over the whole photo.
fn sky_colors(colors: &Plane<Color>, is_sky: &Plane<bool>) -> [Plane<f32>; 3] {
    [0, 1, 2].map(|channel| {
        let mut sums = Plane::filled(colors.size.at_level(CELL_LEVEL), [0.0; 2]);
        for at in is_sky.find_all(|is_sky| is_sky) {
            let [total, count] = &mut sums[at.map(|at| at >> CELL_LEVEL)];
            *total += colors[at][channel];
            *count += 1.0;
        }
        filled_in(&sums).resized(colors.size)
    })
}

/// The mean of each cell's sum and count. A cell that has few takes that of a coarser grid.
fn filled_in(sums: &Plane<[f32; 2]>) -> Plane<f32> {
    const FEW: f32 = 8.0;
    if sums.size.pixels() == 1 {
        return sums.map(|[total, count]| total / count.max(1.0));
    }
    let coarser = Plane::from_fn(sums.size.at_level(1), |[x, y]| {
        let children =
            [[0, 0], [1, 0], [0, 1], [1, 1]].into_iter().filter_map(|[i, j]| sums.get([2 * x + i, 2 * y + j]));
        children.fold([0.0; 2], |[total, count], child| [total + child[0], count + child[1]])
    });
    let around = filled_in(&coarser).resized(sums.size);
    Plane::from_fn(sums.size, |at| (sums[at][0] + FEW * around[at]) / (sums[at][1] + FEW))
}
