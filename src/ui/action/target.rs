//! Whose values a control changes.

use crate::filters::mask::Part;
use crate::filters::{Filter, Values};
use crate::recipe::{Recipe, StepId, neutral_step, roll_off_exposure};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Step(StepId),
    /// A built-in filter's step for the whole photo, which the first change adds.
    Basic(&'static Filter),
    /// This filter's step in the local adjustment that has this step. The first change adds it.
    Local(StepId, &'static Filter),
    /// That adjustment as a whole.
    Adjustment(StepId),
    /// The part of the step's mask that has this index.
    MaskPart(StepId, usize),
    /// The tool in hand.
    Tool,
}

impl Target {
    /// A copy of the recipe that is sure to have the target's step, and that step's index. `None` if it has gone.
    pub fn placed_in(self, recipe: &Recipe) -> Option<(Recipe, usize)> {
        let mut recipe = recipe.clone();
        let index = match self {
            Self::Step(id) | Self::MaskPart(id, _) | Self::Adjustment(id) => recipe.position(id)?,
            Self::Local(id, filter) => recipe.ensure_local(id, filter)?,
            Self::Basic(filter) => {
                let index = recipe.ensure_basic(filter);
                roll_off_exposure(&mut recipe.steps[index]);
                index
            }
            Self::Tool => return None,
        };
        Some((recipe, index))
    }

    /// The built-in filter whose values these are.
    pub fn filter(self, recipe: &Recipe) -> Option<&'static Filter> {
        match self {
            Self::Step(id) => recipe.steps[recipe.position(id)?].built_in(),
            Self::Basic(filter) | Self::Local(_, filter) => Some(filter),
            Self::Adjustment(_) | Self::MaskPart(..) | Self::Tool => None,
        }
    }

    pub fn mask_part(self, recipe: &Recipe) -> Option<&Part> {
        let Self::MaskPart(id, part) = self else { return None };
        recipe.steps[recipe.position(id)?].mask.as_ref()?.parts.get(part)
    }

    /// `None` once its step or part has gone.
    pub fn values(self, recipe: &Recipe) -> Option<Values> {
        match self {
            Self::Step(id) => recipe.steps[recipe.position(id)?].values().cloned(),
            Self::Basic(filter) => match recipe.basic_step(filter) {
                Some(step) => step.values().cloned(),
                None => Some(Values::defaults(filter.params)),
            },
            Self::MaskPart(..) => Some(self.mask_part(recipe)?.values.clone()),
            Self::Local(id, filter) => {
                recipe.adjustment(id)?.step_of(filter).unwrap_or(&neutral_step(filter)).values().cloned()
            }
            Self::Adjustment(_) | Self::Tool => None,
        }
    }
}
