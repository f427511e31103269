//! A profile's tone curve.
//!
//! Such a curve makes a finished picture, and here `look` does that, after the exposure and with room for highlights.
//! So the development gives the light that a neutral `look` turns into the profile's tones.

use crate::filters::Values;
use crate::filters::recent::Recent;
use crate::filters::tone::curves::Spline;
use crate::filters::tone::look;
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
    let gains = TABLES.get(key, || Ok(Table::new(gains(&Spline::new(&points.iter().copied().collect()))))).ok()?;
    Some(Pass::point("profile's tone curve", code!("raw/profile"), "profile_curve").arg(gains).arg(STEPS))
}

/// What to multiply light by, at even steps of its root.
fn gains(curve: &Spline) -> Vec<f32> {
    let neutral = look::Greys::new(&Values::defaults(look::FILTER.params));
    let shoulder = input_for(SHOULDER, 1.0, |light| curve.at(light));
    let gain = |step: i32| {
        let light = (f64::from(step.max(1)) / f64::from(STEPS)).powi(2).min(shoulder);
        let wanted = curve.at(light).min(SHOULDER);
        (input_for(wanted, 16.0, |light| neutral.shown(light)) / light) as f32
    };
    (0..=STEPS).map(gain).collect()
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
