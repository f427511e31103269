//! A RAW photo's white balance as one value, whichever steps and parameters it is stored in.

use super::{Action, Change, Target};
use crate::filters::color::white_balance;
use crate::filters::raw::{self, balance};
use crate::filters::{Value, Values};
use crate::io::{Illuminant, Mosaic};
use crate::recipe::{Recipe, Step};

pub struct RawBalance<'a> {
    /// The development.
    pub target: Target,
    values: Values,
    /// A `white-balance` step that simply adds to it, as an older edit or one pasted from a JPEG may have.
    shift: Option<&'a Step>,
}

impl<'a> RawBalance<'a> {
    pub fn new(recipe: &'a Recipe, target: Target) -> Option<Self> {
        let (placed, index) = target.placed_in(recipe)?;
        let development = &placed.steps[index];
        if !development.is(&raw::FILTER) {
            return None;
        }
        // A development that is switched off leaves the photo as shot.
        let is_off =
            matches!(target, Target::Basic(_)) && recipe.basic_step(&raw::FILTER).is_some_and(|step| !step.enabled);
        let values = if is_off { Values::defaults(raw::FILTER.params) } else { development.values()?.clone() };
        // A preset's belongs to its look, and goes with it.
        let is_shift = |step: &&Step| {
            let is_plain = step.mask.is_none() && step.opacity == 1.0;
            step.is(&white_balance::FILTER) && step.enabled && is_plain && !step.is_from_built_in_preset()
        };
        Some(Self { target, values, shift: recipe.steps.iter().find(is_shift) })
    }

    pub fn light(&self, sensor: &Mosaic) -> Illuminant {
        balance::in_effect(sensor, &self.values, self.shift.and_then(Step::values))
    }

    pub fn is_as_shot(&self) -> bool {
        self.shift.and_then(Step::values).is_none_or(Values::are_defaults)
            && balance::KEYS.iter().all(|key| self.values.number(key) == 0.0)
    }

    /// Makes this light the whole of the white balance. `None` is as shot.
    pub fn set(&self, light: Option<Illuminant>) -> Vec<Action> {
        let numbers = light.map_or([0.0; 3], |light| [light.kelvin, light.tint, 0.0]);
        let set = |(key, number)| Action::set(self.target, key, Value::Number(number));
        let mut actions: Vec<Action> = balance::KEYS.into_iter().zip(numbers).map(set).collect();
        actions.extend(self.shift.map(|step| Action::Step(step.id, Change::Delete)));
        actions
    }
}
