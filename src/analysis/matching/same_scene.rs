//! Matches a reference of the same scene, cell by cell.
//!
//! The plainest sliders are tried first, and further ones only while much is left to explain. Those that turn out not
//! to be needed go back to 0. So an edit of a few sliders comes back as those few.

use super::{PhotoToMatch, REFERENCE_SIDE, Reference};
use crate::analysis::fitting::{Alignment, Comparison, Control, Controls, Residual, Solver, is_monochrome};
use crate::filters::Kind;
use crate::filters::color::{black_white, grading, mixer, saturation, vignette, white_balance};
use crate::filters::detail::clarity;
use crate::filters::tone::{curves, dehaze, exposure, levels, tones};
use crate::pipeline::Error;
use crate::recipe::Recipe;

const CELLS: f64 = 32.0;
/// Only enough to choose between sliders that do the same.
const RESTRAINT: f64 = 0.004;
/// With a mean residual below this, no further sliders are tried.
const CLOSE: f64 = 0.3;
/// With one above this, the basic sliders have been bent to do the work of others, and are no place to go on from.
const FAR: f64 = 1.2;
/// A slider stays if it gains this much CIEDE2000.
const WORTHWHILE: f64 = 0.01;
const ROUNDS: usize = 5;

/// Exposure and white balance, which may have far to go.
fn first_controls() -> Vec<Control> {
    vec![
        Control::slider(&exposure::FILTER, "ev", 2.0),
        Control::Temperature { most: f64::MAX },
        Control::slider(&white_balance::FILTER, "tint", 100.0),
    ]
}

fn basic_controls(is_black_and_white: bool) -> Vec<Control> {
    let tones = ["contrast", "highlights", "shadows", "whites", "blacks"];
    let mut controls = Vec::from(tones.map(|key| Control::slider(&tones::FILTER, key, 100.0)));
    controls.extend([
        Control::slider(&exposure::FILTER, "roll-off", 200.0),
        Control::slider(&dehaze::FILTER, "amount", 60.0),
        Control::slider(&clarity::FILTER, "amount", 60.0),
        Control::slider(&vignette::FILTER, "amount", 60.0),
    ]);
    if is_black_and_white {
        controls.extend(["red", "blue"].map(|key| Control::slider(&black_white::FILTER, key, 60.0)));
        controls.extend(wheels());
    } else {
        controls.extend(["vibrance", "saturation"].map(|key| Control::slider(&saturation::FILTER, key, 100.0)));
    }
    controls
}

fn wheels() -> [Control; 3] {
    ["shadows", "midtones", "highlights"].map(|zone| Control::Wheel { zone })
}

fn further_controls(is_black_and_white: bool) -> Vec<Control> {
    let curve = |key, waves| Control::Curve { filter: &curves::FILTER, key, waves, most_fade: [0.4; 2] };
    let mut controls = vec![curve("master", 6)];
    controls.extend(["black", "white"].map(|key| Control::slider(&levels::FILTER, key, 0.15)));
    controls.push(Control::slider(&levels::FILTER, "gamma", 0.5));
    if !is_black_and_white {
        controls.extend(["red", "green", "blue"].map(|key| curve(key, 2)));
        controls.extend(wheels());
    }
    controls.push(Control::slider(&grading::FILTER, "balance", 60.0));
    controls.extend(["size", "feather", "roundness"].map(|key| Control::slider(&vignette::FILTER, key, 50.0)));
    let bands = mixer::FILTER.params.iter().filter(|param| matches!(param.kind, Kind::Number(_)));
    controls.extend(bands.map(|param| Control::slider(&mixer::FILTER, &param.name, 60.0)));
    controls
}

pub fn controls(is_black_and_white: bool) -> Controls {
    Controls::new([first_controls(), basic_controls(is_black_and_white), further_controls(is_black_and_white)].concat())
}

/// `base` is the photo's recipe without the steps that the controls set.
pub fn fit(
    photo: &mut PhotoToMatch<'_>,
    base: Recipe,
    reference: &Reference,
    alignment: &Alignment,
) -> Result<Fitted, Error> {
    let plain = photo.guess(base.clone())?;
    let comparison = Comparison::new(plain.size, &reference.picture, alignment, CELLS);
    if !reference.is_monochrome || is_monochrome(&plain.pixels) {
        return Fit::new(photo, base, false, comparison).run();
    }
    let mut converted = base.clone();
    converted.ensure_basic(&black_white::FILTER);
    let in_grey = Fit::new(photo, converted, true, comparison.clone()).run()?;
    if in_grey.difference < 2.0 * CLOSE {
        return Ok(in_grey);
    }
    // Taking the saturation away gives other greys than a mix of the channels does.
    let in_color = Fit::new(photo, base, false, comparison).run()?;
    Ok(if in_grey.difference <= in_color.difference { in_grey } else { in_color })
}

pub struct Fitted {
    pub recipe: Recipe,
    /// The mean CIEDE2000 that is left, over the cells.
    pub difference: f64,
}

/// One search for the values of the controls.
struct Fit<'a, 'photo> {
    photo: &'a mut PhotoToMatch<'photo>,
    /// The recipe that the controls are set on.
    base: Recipe,
    is_black_and_white: bool,
    controls: Controls,
    values: Vec<f64>,
    comparison: Comparison,
}

impl<'a, 'photo> Fit<'a, 'photo> {
    fn new(
        photo: &'a mut PhotoToMatch<'photo>,
        base: Recipe,
        is_black_and_white: bool,
        comparison: Comparison,
    ) -> Self {
        let controls = controls(is_black_and_white);
        Self { photo, base, is_black_and_white, values: controls.zeros(), controls, comparison }
    }

    fn run(mut self) -> Result<Fitted, Error> {
        let first = self.controls.first(first_controls().len());
        let basic = self.controls.first(first_controls().len() + basic_controls(self.is_black_and_white).len());
        let mut left = self.improve(&first)?;
        if left > CLOSE {
            left = self.improve(&basic)?;
        }
        if left > FAR {
            self.values[first.len()..].fill(0.0);
        }
        if left > CLOSE {
            self.improve(&self.controls.all())?;
        }
        self.prune()?;

        let recipe = self.controls.rounded_into(&self.base, &self.values)?;
        let differences = self.comparison.differences(&self.photo.guess(recipe.clone())?);
        Ok(Fitted { recipe, difference: differences.iter().sum::<f64>() / differences.len().max(1) as f64 })
    }

    fn solver(&mut self) -> Solver<impl FnMut(&[f64]) -> Result<Vec<Residual>, Error>> {
        Solver::new(self.controls.unknowns(), RESTRAINT, self.values.clone(), |values: &[f64]| {
            let guess = self.photo.guess(self.controls.applied_to(&self.base, values)?)?;
            Ok(self.comparison.residuals(&guess))
        })
    }

    /// Fits the `free` unknowns, and returns the mean residual that is left.
    fn improve(&mut self, free: &[usize]) -> Result<f64, Error> {
        let mut left = 0.0;
        // How fine detail shows depends on the values, so they are fitted again once that is known.
        for _ in 0..2 {
            let mut solver = self.solver();
            left = solver.improve(free, ROUNDS)?;
            self.values = solver.into_values();

            let recipe = self.controls.applied_to(&self.base, &self.values)?;
            let guess = self.photo.guess(recipe.clone())?;
            self.comparison.allow_for_detail(&guess, &self.photo.reduced(recipe, REFERENCE_SIDE)?);
        }
        Ok(left)
    }

    /// Sets the unknowns that are not worth having back to 0.
    fn prune(&mut self) -> Result<(), Error> {
        let mut solver = self.solver();
        for _ in 0..2 {
            let staying = solver.prune(WORTHWHILE)?;
            solver.improve(&staying, ROUNDS)?;
        }
        self.values = solver.into_values();
        Ok(())
    }
}
