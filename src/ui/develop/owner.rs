//! Whose values a control changes.

use super::change::MaskChange;
use super::{Change, Request};
use crate::filters::{Filter, Param, Value, Values};
use crate::recipe::{Recipe, StepId};
use crate::ui::action::Action;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Step(StepId),
    /// The filter's step for the whole photo, which the first change adds.
    Basic(&'static Filter),
    /// A part of the step's mask.
    Part(StepId, usize),
    /// The tool in hand.
    Tool,
}

impl Owner {
    pub fn set(self, key: &'static str, value: Value) -> Action {
        match self {
            Self::Step(id) => Action::Step(id, Change::Set(key, value)),
            Self::Basic(filter) => Action::Develop(Request::Basic(filter, Change::Set(key, value))),
            Self::Part(id, part) => Action::Step(id, Change::Mask(MaskChange::Set(part, key, value))),
            Self::Tool => Action::Develop(Request::SetTool(key, value)),
        }
    }

    /// Only a step's own sliders have one.
    pub fn test_strip(self, param: &'static Param) -> Option<Action> {
        matches!(self, Self::Step(_) | Self::Basic(_)).then_some(Action::TestStrip(self, param))
    }

    /// The recipe as it is once this has been changed, and the index of its step there.
    pub fn placed(self, recipe: &Recipe) -> Option<(Recipe, usize)> {
        let mut recipe = recipe.clone();
        let index = match self {
            Self::Step(id) | Self::Part(id, _) => recipe.position(id)?,
            Self::Basic(filter) => recipe.ensure_basic(filter),
            Self::Tool => return None,
        };
        Some((recipe, index))
    }

    /// `None` once its step or part has gone.
    pub fn values(self, recipe: &Recipe) -> Option<Values> {
        match self {
            Self::Step(id) => recipe.steps[recipe.position(id)?].values().cloned(),
            Self::Basic(filter) => recipe
                .basic(filter)
                .map_or(Some(Values::defaults(filter.params)), |at| recipe.steps[at].values().cloned()),
            Self::Part(id, part) => {
                Some(recipe.steps[recipe.position(id)?].mask.as_ref()?.parts.get(part)?.values.clone())
            }
            Self::Tool => None,
        }
    }
}
