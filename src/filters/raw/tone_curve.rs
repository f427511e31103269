//! A profile's tone curve.
//!
//! Such a curve makes a finished picture, and here `look` does that, after the exposure and with room for highlights.
//! So the development gives the light that a neutral `look` turns into the profile's tones.

use crate::filters::recent::Recent;
use crate::plan::{Key, Pass, Table, code};

const STEPS: i32 = 256;
/// A profile's curve ends in a clip. From where it reaches this, light keeps its gain, and `look` rolls it off.
const SHOULDER: f64 = 0.9;

/// `None` without points.
pub fn pass(points: &[[f64; 2]]) -> Option<Pass> {
    static TABLES: Recent<Key, Table> = Recent::new();
    if points.is_empty() {
        return None;
    }
    let key = Key::of_bytes(bytemuck::cast_slice(points));
    let gains = TABLES.get(key, || Ok(Table::new(gains(&Spline::through(points))))).ok()?;
    Some(Pass::point("profile's tone curve", code!("raw/profile"), "profile_curve").arg(gains).arg(STEPS))
}

/// What to multiply light by, at even steps of its root.
fn gains(curve: &Spline<'_>) -> Vec<f32> {
    let shoulder = input_for(SHOULDER, 1.0, |light| curve.at(light));
    let gain = |step: i32| {
        let light = (f64::from(step.max(1)) / f64::from(STEPS)).powi(2).min(shoulder);
        let wanted = curve.at(light).min(SHOULDER);
        (input_for(wanted, 16.0, neutral_look) / light) as f32
    };
    (0..=STEPS).map(gain).collect()
}

/// The tone that `look` gives a grey at its defaults.
fn neutral_look(light: f64) -> f64 {
    let swing = 0.35 * (light - 0.1) / (light + 0.1);
    let raised = light * 1.83 * (1.0 + swing) / (1.0 - swing);
    raised / raised.hypot(1.0)
}

/// Where a rising function reaches `output`, above 0 and up to `most`.
fn input_for(output: f64, most: f64, function: impl Fn(f64) -> f64) -> f64 {
    let [mut low, mut high] = [0.0, most];
    for _ in 0..32 {
        let middle = f64::midpoint(low, high);
        if function(middle) < output {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}

/// The natural cubic spline, which is what the DNG specification's curves are.
struct Spline<'a> {
    /// Two or more.
    points: &'a [[f64; 2]],
    /// The second derivative at each.
    bends: Vec<f64>,
}

impl<'a> Spline<'a> {
    /// Solves the tridiagonal system by Thomas's method.
    fn through(points: &'a [[f64; 2]]) -> Self {
        let width = |i: usize| points[i + 1][0] - points[i][0];
        let slope = |i: usize| (points[i + 1][1] - points[i][1]) / width(i);
        let inner = 1..points.len() - 1;
        let mut bends = vec![0.0; points.len()];
        let mut next_shares = vec![0.0; points.len()];
        for i in inner.clone() {
            let pivot = 2.0 * (width(i - 1) + width(i)) - width(i - 1) * next_shares[i - 1];
            next_shares[i] = width(i) / pivot;
            bends[i] = (6.0 * (slope(i) - slope(i - 1)) - width(i - 1) * bends[i - 1]) / pivot;
        }
        for i in inner.rev() {
            bends[i] -= next_shares[i] * bends[i + 1];
        }
        Self { points, bends }
    }

    fn at(&self, x: f64) -> f64 {
        let right = self.points.partition_point(|point| point[0] < x).clamp(1, self.points.len() - 1);
        let [[x0, y0], [x1, y1]] = [self.points[right - 1], self.points[right]];
        let after = ((x - x0) / (x1 - x0)).clamp(0.0, 1.0);
        let before = 1.0 - after;
        let bent = (before.powi(3) - before) * self.bends[right - 1] + (after.powi(3) - after) * self.bends[right];
        before * y0 + after * y1 + bent * (x1 - x0).powi(2) / 6.0
    }
}
