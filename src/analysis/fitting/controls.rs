//! The sliders and curves that a fit may set, as a flat list of unknowns.

use std::f64::consts::PI;
use std::ops::Range;

use super::solver::Unknown;
use crate::filters::color::{grading, white_balance};
use crate::filters::{Filter, Kind, Number, Rows, Value};
use crate::pipeline::Error;
use crate::recipe::Recipe;

/// Where a fitted curve has its points. They are closer in the shadows, where cameras bend it most.
const KNOTS: [f64; 8] = [0.0, 0.07, 0.17, 0.31, 0.48, 0.66, 0.84, 1.0];
/// No part of a curve is flatter or steeper than its mean by more than about this factor, so none clips or posterizes.
const MOST_SLOPE: f64 = 4.0;
/// Kelvins times mireds.
const MIREDS: f64 = 1e6;

#[derive(Clone, Copy)]
pub enum Control {
    /// Its unknown is the distance from the slider's default.
    Slider { filter: &'static Filter, key: &'static str, unknown: Unknown },
    /// White balance, whose unknown is in mireds because equal steps of those look equal.
    Temperature { most: f64 },
    /// A rising curve. Its unknowns are waves in the logarithm of its slope, and then how far each end moves in.
    Curve { filter: &'static Filter, key: &'static str, waves: usize, most_fade: [f64; 2] },
    /// A zone of colour grading. Its unknowns are the two axes of the colour wheel, as a hue has no meaning at 0.
    Wheel { zone: &'static str },
}

fn number_of(filter: &Filter, key: &str) -> Number {
    match filter.params.iter().find(|param| param.name == key).map(|param| param.kind) {
        Some(Kind::Number(number)) => number,
        _ => unreachable!("{} has no slider {key}", filter.name),
    }
}

impl Control {
    /// A slider that may go to either end. `scale` is the distance that counts as a strong change.
    pub fn slider(filter: &'static Filter, key: &'static str, scale: f64) -> Self {
        let number = number_of(filter, key);
        Self::Slider { filter, key, unknown: Unknown { range: number.slider.map(|end| end - number.default), scale } }
    }

    /// A slider that goes no further from its default than `most`.
    pub fn limited(filter: &'static Filter, key: &'static str, scale: f64, most: f64) -> Self {
        Self::Slider { filter, key, unknown: Unknown { range: [-most, most], scale } }
    }

    fn filter(self) -> &'static Filter {
        match self {
            Self::Slider { filter, .. } | Self::Curve { filter, .. } => filter,
            Self::Temperature { .. } => &white_balance::FILTER,
            Self::Wheel { .. } => &grading::FILTER,
        }
    }

    fn unknowns(self) -> Vec<Unknown> {
        match self {
            Self::Slider { unknown, .. } => vec![unknown],
            Self::Temperature { most } => {
                let number = number_of(&white_balance::FILTER, "temperature");
                let range = number.slider.map(|end| (MIREDS / end - MIREDS / number.default).clamp(-most, most));
                vec![Unknown { range: [range[1], range[0]], scale: 60.0 }]
            }
            Self::Curve { waves, most_fade, .. } => {
                // Shorter waves are held back more, which keeps the curve smooth.
                let waves = (1..=waves).map(|wave| Unknown { range: [-1.5, 1.5], scale: 0.8 / wave as f64 });
                waves.chain(most_fade.map(|most| Unknown { range: [0.0, most], scale: 0.1 })).collect()
            }
            Self::Wheel { .. } => vec![Unknown { range: [-100.0, 100.0], scale: 40.0 }; 2],
        }
    }

    /// The parameters that these values of its unknowns stand for.
    fn settings(self, values: &[f64]) -> Vec<(String, Value)> {
        let number = |key: &str, value: f64| (key.to_owned(), Value::Number(value));
        match self {
            Self::Slider { filter, key, .. } => vec![number(key, number_of(filter, key).default + values[0])],
            Self::Temperature { .. } => {
                let daylight = number_of(&white_balance::FILTER, "temperature").default;
                vec![number("temperature", MIREDS / (MIREDS / daylight + values[0]))]
            }
            Self::Curve { key, waves, .. } => {
                vec![(key.to_owned(), Value::Rows(curve(&values[..waves], values[waves], 1.0 - values[waves + 1])))]
            }
            Self::Wheel { zone } => vec![
                number(&format!("{zone}-hue"), values[1].atan2(values[0]).to_degrees().rem_euclid(360.0)),
                number(&format!("{zone}-amount"), values[0].hypot(values[1]).min(100.0)),
            ],
        }
    }
}

fn curve(waves: &[f64], black: f64, white: f64) -> Rows {
    let spans = KNOTS.len() - 1;
    let mut heights = vec![0.0];
    for span in 0..spans {
        let phase = PI * (span as f64 + 0.5) / spans as f64;
        let swing: f64 = (1..).zip(waves).map(|(wave, height)| height * (f64::from(wave) * phase).cos()).sum();
        let slope = (MOST_SLOPE.ln() * (swing / MOST_SLOPE.ln()).tanh()).exp();
        heights.push(heights[span] + slope * (KNOTS[span + 1] - KNOTS[span]));
    }
    let point = |(&x, height): (&f64, &f64)| [x, (black + (white - black) * height / heights[spans]).min(1.0)];
    KNOTS.iter().zip(&heights).map(point).collect()
}

/// With as many digits as a person would type. That also hides the last bits, in which devices differ.
fn rounded(filter: &Filter, key: &str, value: Value) -> Value {
    // Adding 0 turns -0 into 0.
    let round = |value: f64, steps: f64| (value * steps).round() / steps + 0.0;
    match value {
        Value::Number(value) => {
            let [least, most] = number_of(filter, key).slider;
            let steps = match most - least {
                ..=1.0 => 1000.0,
                ..=10.0 => 100.0,
                _ => 1.0,
            };
            Value::Number(round(value, steps))
        }
        Value::Rows(points) => Value::Rows(points.iter().map(|point| [point[0], round(point[1], 1000.0)]).collect()),
        Value::Text(_) | Value::Answer(_) => value,
    }
}

/// Controls, whose unknowns follow one another in one list.
pub struct Controls(Vec<Control>);

impl Controls {
    pub fn new(controls: Vec<Control>) -> Self {
        Self(controls)
    }

    /// Removes the steps that these controls set. Masked steps stay.
    pub fn remove_from(&self, recipe: &mut Recipe) {
        recipe.steps.retain(|step| step.mask.is_some() || !self.0.iter().any(|control| step.is(control.filter())));
    }

    pub fn unknowns(&self) -> Vec<Unknown> {
        self.0.iter().flat_map(|control| control.unknowns()).collect()
    }

    /// The values at which no control changes anything.
    pub fn zeros(&self) -> Vec<f64> {
        vec![0.0; self.unknowns().len()]
    }

    /// The index of every unknown.
    pub fn all(&self) -> Vec<usize> {
        self.first(self.0.len())
    }

    /// The indices of the unknowns that belong to the first so many controls.
    pub fn first(&self, controls: usize) -> Vec<usize> {
        (0..self.0[..controls].iter().map(|control| control.unknowns().len()).sum()).collect()
    }

    fn with_places(&self) -> impl Iterator<Item = (Control, Range<usize>)> {
        self.0.iter().scan(0, |next, &control| {
            let start = *next;
            *next += control.unknowns().len();
            Some((control, start..*next))
        })
    }

    /// `base` with exactly these values, for a guess.
    pub fn applied_to(&self, base: &Recipe, values: &[f64]) -> Result<Recipe, Error> {
        self.set(base, values, |_, _, value| value)
    }

    /// `base` with these values rounded, for the user.
    pub fn rounded_into(&self, base: &Recipe, values: &[f64]) -> Result<Recipe, Error> {
        self.set(base, values, rounded)
    }

    /// A control that is at 0 adds no step.
    fn set(&self, base: &Recipe, values: &[f64], finish: fn(&Filter, &str, Value) -> Value) -> Result<Recipe, Error> {
        let mut recipe = base.clone();
        for (control, places) in self.with_places() {
            let own = &values[places];
            if own.iter().all(|&value| value == 0.0) {
                continue;
            }
            for (key, value) in control.settings(own) {
                let filter = control.filter();
                recipe.set_basic(filter, &key, finish(filter, &key, value)).map_err(Error::Recipe)?;
            }
        }
        Ok(recipe)
    }
}
