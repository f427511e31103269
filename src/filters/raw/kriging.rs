//! The demosaic's weights, derived for the sensor's own pattern.
//!
//! Each channel is modelled as a detailed luma that all three share, plus a smooth part of its own. Both change
//! least along an edge. For each direction of edge, kriging gives the weights that estimate red - green and
//! blue - green with the least expected error, under the condition that a flat colour comes back exactly.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::pattern::{PERIOD, Pattern};
use crate::plan::Table;

/// The disc of samples that a guess reads.
pub const RADIUS: i32 = 3;
pub const RADIUS_SQUARED: i32 = 10;

type Offset = [i32; 2];

const GREEN: usize = 1;
/// In the order of the kernel's lanes.
const DIRECTIONS: [Direction; 4] = [
    Direction::straight([1, 0]),
    Direction::straight([0, 1]),
    Direction::diagonal([1, 1]),
    Direction::diagonal([1, -1]),
];
const LUMA_EXPONENT: f64 = 1.4;
const COLOR_EXPONENT: f64 = 1.6;
/// Each channel's own variation, where luma's is 1.
const COLOR_SHARE: [f64; 3] = [0.2, 0.25, 0.2];

/// An edge's direction, and how many times as far luma and colour stay alike along it as across it.
#[derive(Clone, Copy)]
struct Direction {
    step: Offset,
    luma_stretch: f64,
    color_stretch: f64,
    /// The variation of stripes of colour that do not change at all along it.
    stripes: f64,
}

impl Direction {
    /// Less stretch and no stripes score a little better on photos, but leave zippers between saturated colours.
    const fn straight(step: Offset) -> Self {
        Self { step, luma_stretch: 10.0, color_stretch: 12.0, stripes: 1.0 }
    }

    const fn diagonal(step: Offset) -> Self {
        Self { step, luma_stretch: 3.0, color_stretch: 2.1, stripes: 0.0 }
    }
}

/// In the order that the kernel reads it.
pub fn disc() -> impl Iterator<Item = Offset> {
    let square = (-RADIUS..=RADIUS).flat_map(|y| (-RADIUS..=RADIUS).map(move |x| [x, y]));
    square.filter(|[x, y]| x * x + y * y <= RADIUS_SQUARED)
}

/// By site and then by sample of the disc: four directions' weights in red - green, and four in blue - green.
pub fn taps(pattern: Pattern) -> Table {
    // Every frame makes a plan, and solving takes milliseconds.
    static SOLVED: Mutex<BTreeMap<Pattern, Table>> = Mutex::new(BTreeMap::new());
    let mut solved = SOLVED.lock().unwrap_or_else(PoisonError::into_inner);
    solved.entry(pattern).or_insert_with(|| Table::new(all_sites(pattern))).clone()
}

fn all_sites(pattern: Pattern) -> Vec<f32> {
    let color_at = |x: i32, y: i32| pattern[(y.rem_euclid(PERIOD) * PERIOD + x.rem_euclid(PERIOD)) as usize].into();
    let mut table = Vec::new();
    // Sites with the same colours around them have the same weights.
    let mut alike = BTreeMap::new();
    for site in 0..PERIOD * PERIOD {
        let samples: Vec<_> = disc().map(|[x, y]| ([x, y], color_at(site % PERIOD + x, site / PERIOD + y))).collect();
        let solved = alike.entry(samples.clone()).or_insert_with(|| DIRECTIONS.map(|edge| weights(&samples, edge)));
        for tap in 0..samples.len() {
            table.extend([0, 1].map(|target| solved.each_ref().map(|rows| rows[tap][target] as f32)).as_flattened());
        }
    }
    table
}

/// Each sample's weight in red - green and in blue - green at the disc's centre.
fn weights(samples: &[(Offset, usize)], direction: Direction) -> Vec<[f64; 2]> {
    let Direction { step: [dx, dy], luma_stretch, color_stretch, stripes } = direction;
    // A stripe's colour can only be known from a line that holds all three, as X-Trans's rows do and Bayer's do not.
    let on_line = |wanted| samples.iter().any(|&([x, y], color)| y * dx == x * dy && color == wanted);
    let stripes = if (0..3).all(on_line) { stripes } else { 0.0 };
    // The expected squared difference between two points this far apart.
    let variogram = |[x, y]: Offset, stretch: f64, exponent: f64| {
        let along = f64::from(x * dx + y * dy) / stretch;
        let across = f64::from(y * dx - x * dy);
        ((along * along + across * across) / f64::from(dx * dx + dy * dy)).powf(exponent / 2.0)
    };
    let own = |offset, color: usize| {
        COLOR_SHARE[color] * variogram(offset, color_stretch, COLOR_EXPONENT)
            + stripes * variogram(offset, f64::INFINITY, COLOR_EXPONENT)
    };
    let is = |a: usize, b: usize| f64::from(a == b);
    let signs = |color| [0, 2].map(|target| is(color, target) - is(color, GREEN));

    // One equation for each sample: its variogram with every sample, its colour, and the two right-hand sides.
    let balances = samples.iter().map(|&([x, y], color)| {
        let others = samples.iter().map(|&([i, j], other)| {
            let apart = [x - i, y - j];
            variogram(apart, luma_stretch, LUMA_EXPONENT) + if other == color { own(apart, color) } else { 0.0 }
        });
        let wanted = signs(color).map(|sign| sign * own([x, y], color));
        others.chain([0, 1, 2].map(|other| is(color, other))).chain(wanted).collect()
    });
    // Each colour's weights sum to its sign in the difference.
    let sums = (0..3)
        .map(|color| samples.iter().map(|&(_, other)| is(color, other)).chain([0.0; 3]).chain(signs(color)).collect());
    solve(balances.chain(sums).collect())
}

/// Gauss-Jordan elimination of rows that end in two right-hand sides. An unknown that they leave free is 0.
fn solve(mut rows: Vec<Vec<f64>>) -> Vec<[f64; 2]> {
    const NEGLIGIBLE: f64 = 1e-12;
    let n = rows.len();
    for column in 0..n {
        let largest = (column..n).max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()));
        rows.swap(column, largest.unwrap_or(column));
        let scale = if rows[column][column].abs() > NEGLIGIBLE { rows[column][column].recip() } else { 0.0 };
        let pivot: Vec<f64> = rows[column].iter().map(|value| value * scale).collect();
        for row in &mut rows {
            let factor = row[column];
            for (value, by) in row.iter_mut().zip(&pivot).skip(column) {
                *value -= factor * by;
            }
        }
        rows[column] = pivot;
    }
    rows.iter().map(|row| [row[n], row[n + 1]]).collect()
}
