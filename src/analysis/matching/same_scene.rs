//! Matches a reference of the same scene, cell by cell.
//!
//! The plainest sliders are tried first, and further ones only while much is left to explain. Those that turn out not
//! to be needed go back to 0. So an edit of a few sliders comes back as those few.

use super::{Matched, Photo, REFERENCE_SIDE, Reference};
use crate::analysis::fitting::{Alignment, Control, Controls, Pair, Solver, is_monochrome};
use crate::filters::Kind;
use crate::filters::color::{black_white, grading, mixer, saturation, vignette, white_balance};
use crate::filters::detail::clarity;
use crate::filters::tone::{curves, dehaze, exposure, levels, tones};
use crate::pipeline::Error;
use crate::recipe::Recipe;

const CELLS: f64 = 32.0;
/// Only enough to choose between sliders that do the same.
const RESTRAINT: f64 = 0.004;
/// With a mean miss below this, no further sliders are tried.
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
    Controls([first_controls(), basic_controls(is_black_and_white), further_controls(is_black_and_white)].concat())
}

pub fn fit(photo: &mut Photo<'_>, reference: &Reference, alignment: &Alignment) -> Result<Matched, Error> {
    let base = photo.without(&[controls(false).0, controls(true).0].concat());
    if !reference.is_monochrome || is_monochrome(&photo.guess(base.clone())?.pixels) {
        return fit_from(photo, &base, false, reference, alignment);
    }
    let mut converted = base.clone();
    converted.ensure_basic(&black_white::FILTER);
    let in_grey = fit_from(photo, &converted, true, reference, alignment)?;
    if in_grey.difference < Some(2.0 * CLOSE) {
        return Ok(in_grey);
    }
    // Taking the saturation away gives other greys than a mix of the channels does.
    let in_color = fit_from(photo, &base, false, reference, alignment)?;
    Ok(if in_grey.difference <= in_color.difference { in_grey } else { in_color })
}

fn fit_from(
    photo: &mut Photo<'_>,
    base: &Recipe,
    is_black_and_white: bool,
    reference: &Reference,
    alignment: &Alignment,
) -> Result<Matched, Error> {
    let controls = controls(is_black_and_white);
    let first = first_controls().len();
    let basic = first + basic_controls(is_black_and_white).len();
    let size = photo.guess(base.clone())?.size;
    let new_pair = || Pair::new(size, &reference.picture, alignment, CELLS);

    let mut pair = new_pair();
    let mut values = vec![0.0; controls.unknowns().len()];
    for count in [first, basic, controls.0.len()] {
        let free = controls.first(count);
        let mut left = 0.0;
        // How detail shows depends on the values, so each set of sliders is fitted again once that is known.
        for _ in 0..2 {
            let trial = |values: &[f64]| Ok(pair.misses(&photo.guess(controls.tried_on(base, values)?)?));
            let mut solver = Solver::new(controls.unknowns(), RESTRAINT, values, trial);
            left = solver.improve(&free, ROUNDS)?;
            values = solver.into_values();

            let recipe = controls.tried_on(base, &values)?;
            pair = new_pair();
            pair.allow_for_detail(&photo.guess(recipe.clone())?, &photo.reduced(recipe, REFERENCE_SIDE)?);
        }
        if left < CLOSE {
            break;
        }
        if count == basic && left > FAR {
            values[controls.first(first).len()..].fill(0.0);
        }
    }

    let trial = |values: &[f64]| Ok(pair.misses(&photo.guess(controls.tried_on(base, values)?)?));
    let mut solver = Solver::new(controls.unknowns(), RESTRAINT, values, trial);
    for _ in 0..2 {
        let staying = solver.prune(WORTHWHILE)?;
        solver.improve(&staying, ROUNDS)?;
    }
    let recipe = controls.kept_on(base, &solver.into_values())?;
    let result = photo.guess(recipe.clone())?;
    let differences: Vec<f64> = pair.colors(&result).map(|[ours, wanted]| ours.difference(wanted)).collect();
    Ok(Matched { recipe, difference: Some(differences.iter().sum::<f64>() / differences.len().max(1) as f64) })
}
