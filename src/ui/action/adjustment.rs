//! What can be done to a local adjustment as a whole.

use crate::filters::tone::exposure;
use crate::filters::{Number, Param};
use crate::recipe::roll_off_exposure;
use crate::recipe::{Mask, Recipe, Step, StepId};

pub static AMOUNT: Param =
    Param::number("amount", "Amount", Number::new(1.0, 0.0, 1.0), "How much of the whole adjustment shows.");

pub enum AdjustmentChange {
    Rename(String),
    Amount(f64),
    Enabled(bool),
    /// A copy with a shape of its own.
    Duplicate,
    /// A new one that shares the shape, and has no slider set.
    NewOnShape {
        inverted: bool,
    },
    Delete,
}

/// The first step of an adjustment that does nothing yet.
pub fn empty_adjustment(mask: Mask) -> Step {
    let mut step = Step { mask: Some(mask), ..Step::new(&exposure::FILTER) };
    roll_off_exposure(&mut step);
    step
}

impl AdjustmentChange {
    /// `id` is one of its steps. Returns a step of the adjustment that this has added, if any.
    pub fn apply(self, recipe: &mut Recipe, id: StepId) -> Option<StepId> {
        let adjustment = recipe.adjustment(id)?;
        let own = adjustment.start..adjustment.start + adjustment.steps.len();
        let mut added = Vec::new();
        match self {
            Self::Rename(name) if name.trim().is_empty() || name.trim() == adjustment.name => {}
            Self::Rename(name) => {
                let name = recipe.unused_name(name.trim());
                recipe.change_mask(own.start, |mask| mask.name = Some(name));
            }
            Self::Amount(amount) => recipe.steps[own.clone()].iter_mut().for_each(|step| step.opacity = amount),
            Self::Enabled(on) => recipe.steps[own.clone()].iter_mut().for_each(|step| step.enabled = on),
            Self::Duplicate => {
                let name = recipe.unused_name(adjustment.name);
                let mut copy = Recipe::new(adjustment.steps.to_vec()).duplicate();
                copy.change_mask(0, |mask| mask.name = Some(name));
                added = copy.steps;
            }
            Self::NewOnShape { inverted } => {
                let name = if inverted { format!("All but {}", adjustment.name) } else { adjustment.name.to_owned() };
                let mut mask = adjustment.mask.clone();
                mask.name = Some(recipe.unused_name(&name));
                mask.invert ^= inverted;
                added.push(empty_adjustment(mask));
            }
            Self::Delete => {
                recipe.steps.drain(own);
                return None;
            }
        }
        let first = added.first().map(|step| step.id);
        recipe.steps.splice(own.end..own.end, added);
        first
    }
}
