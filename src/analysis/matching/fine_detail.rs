//! Fits Texture to a reference of the same scene. Its detail is too fine to show in the other sliders' small guesses.

use super::{PhotoToMatch, REFERENCE_SIDE, Reference};
use crate::analysis::fitting::{Alignment, Comparison, Control, Controls, Solver, mean_length};
use crate::filters::detail::{clarity, texture};
use crate::pipeline::Error;
use crate::recipe::Recipe;

/// A cell is this many pixels of the smaller picture wide, which hides how each was resized.
const CELL_SIDE: f64 = 2.0;
const RESTRAINT: f64 = 0.004;
const ROUNDS: usize = 2;
/// Texture is set only if it leaves less than this share of the residual. A little softening helps any reference that
/// is slightly out of place.
const WORTHWHILE: f64 = 0.9;
/// It must also gain this much CIEDE2000.
const LEAST_GAIN: f64 = 0.02;

/// Clarity is fitted again, because it has been doing a part of Texture's work.
pub fn controls() -> Controls {
    Controls::new(vec![
        Control::slider(&texture::FILTER, "amount", 100.0),
        Control::slider(&clarity::FILTER, "amount", 60.0),
    ])
}

/// `recipe` has all the other sliders fitted already.
pub fn fit(
    photo: &mut PhotoToMatch<'_>,
    recipe: Recipe,
    reference: &Reference,
    alignment: &Alignment,
) -> Result<Recipe, Error> {
    let plain = photo.reduced(recipe.clone(), REFERENCE_SIDE)?;
    let [own_side, reference_side] = [plain.size, reference.picture.size].map(|size| size.width.max(size.height));
    let cells = f64::from(own_side.min(reference_side)) / CELL_SIDE;
    let comparison = Comparison::new(plain.size, &reference.picture, alignment, cells);

    let controls = controls();
    let mut base = recipe.clone();
    controls.remove_from(&mut base);
    let trial =
        |values: &[f64]| Ok(comparison.residuals(&photo.reduced(controls.applied_to(&base, values)?, REFERENCE_SIDE)?));
    let mut solver = Solver::new(controls.unknowns(), RESTRAINT, controls.zeros(), trial);
    let left = solver.improve(&controls.all(), ROUNDS)?;
    let without = mean_length(&comparison.residuals(&plain));
    log::debug!("texture takes the residual from {without:.2} to {left:.2}");
    if left > WORTHWHILE * without - LEAST_GAIN {
        return Ok(recipe);
    }
    solver.prune(LEAST_GAIN / 2.0)?;
    controls.rounded_into(&base, &solver.into_values())
}
