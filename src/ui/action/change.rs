//! What can be done to one step.

use crate::filters::mask::{Combine, Part};
use crate::filters::{Channels, Value};
use crate::recipe::{Mask, Recipe, StepId};

pub enum Change {
    Set(String, Value),
    Channels(Channels),
    Enabled(bool),
    Mask(MaskChange),
    /// Takes that step's mask, and shares it.
    ShareMask(StepId),
    UnshareMask,
    Reset,
    Duplicate,
    Delete,
    /// To stand before the step that now has this index.
    MoveBefore(usize),
}

/// Each `usize` is the index of one of the mask's parts.
pub enum MaskChange {
    Add(Part),
    Set(usize, String, Value),
    Combine(usize, Combine),
    InvertPart(usize),
    Remove(usize),
    Invert,
}

impl Change {
    pub fn apply(self, recipe: &mut Recipe, index: usize) -> Result<(), String> {
        let steps = &mut recipe.steps;
        match self {
            Self::Set(key, value) => steps[index].set(&key, value)?,
            Self::Channels(channels) => steps[index].channels = channels,
            Self::Enabled(enabled) => steps[index].enabled = enabled,
            // Without its mask an adjustment would change the whole photo, so it goes with its last part.
            Self::Mask(MaskChange::Remove(0))
                if steps[index].mask.as_ref().is_some_and(|mask| mask.parts.len() == 1) =>
            {
                let sharing = recipe.sharing(index).into_iter().map(|other| recipe.steps[other].id);
                let in_adjustments: Vec<StepId> = sharing.filter(|&id| recipe.adjustment(id).is_some()).collect();
                recipe.change_mask(index, |mask| mask.parts.clear());
                recipe.steps.retain(|step| !in_adjustments.contains(&step.id));
            }
            Self::Mask(change) => {
                let mut result = Ok(());
                recipe.change_mask(index, |mask| result = change.apply(mask));
                result?;
            }
            Self::ShareMask(id) => {
                steps[index].mask = steps.iter().find(|step| step.id == id).and_then(|step| step.mask.clone())
            }
            Self::UnshareMask => recipe.unshare_mask(index),
            Self::Reset => steps[index].reset(),
            Self::Duplicate => steps.insert(index + 1, steps[index].duplicate()),
            Self::Delete => {
                steps.remove(index);
            }
            Self::MoveBefore(target) => {
                let step = steps.remove(index);
                steps.insert(if target > index { target - 1 } else { target }, step);
            }
        }
        Ok(())
    }
}

impl MaskChange {
    fn apply(self, mask: &mut Mask) -> Result<(), String> {
        match self {
            Self::Add(part) => mask.parts.push(part),
            Self::Invert => mask.invert = !mask.invert,
            // An undo in the same frame may have taken the part away.
            Self::Set(part, ..) | Self::Combine(part, _) | Self::InvertPart(part) | Self::Remove(part)
                if part >= mask.parts.len() => {}
            Self::Set(part, key, value) => mask.parts[part].values.set(&key, value)?,
            Self::Combine(part, combine) => mask.parts[part].combine = combine,
            Self::InvertPart(part) => mask.parts[part].invert = !mask.parts[part].invert,
            Self::Remove(part) => {
                mask.parts.remove(part);
            }
        }
        Ok(())
    }
}
