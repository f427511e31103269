//! Switching a RAW's edit between its development and its embedded preview.
//!
//! The preview has the camera's look and corrections in it already, so the steps that supply those are switched off
//! while it is used. The user's own steps stay.

use super::answers::is_about_lens;
use super::photo_start::PhotoStart;
use crate::analysis::WILDLY_UNLIKE;
use crate::filters::RAW_START;
use crate::filters::tone::embedded_preview;
use crate::plan::Picture;
use crate::recipe::{Recipe, Step};

impl PhotoStart {
    /// Whether the development is so unlike the camera's picture that it is probably wrong.
    pub fn is_unlike_preview(&self) -> bool {
        self.preview_difference.is_some_and(|difference| difference > WILDLY_UNLIKE)
    }
}

pub fn is_choice(step: &Step) -> bool {
    step.is(&embedded_preview::FILTER)
}

/// Adds or removes the step that stores the choice. [`follow_choice`] does the rest.
pub fn choose(recipe: &mut Recipe, preview: bool) {
    recipe.steps.retain(|step| !is_choice(step));
    if preview {
        recipe.steps.insert(0, Step::new(&embedded_preview::FILTER));
    }
}

/// For a recipe whose choice has just changed. `start` is what the developed photo starts with.
pub fn follow_choice(recipe: &mut Recipe, file: &Picture, start: &Recipe) {
    let is_developed = !recipe.uses_preview();
    let Ok(preview) = file.preview() else { return };
    let first_of_kind: Vec<usize> = RAW_START.iter().filter_map(|filter| recipe.basic(filter)).collect();
    let was_ever_developed = recipe.steps.iter().any(Step::develops);
    for (index, step) in recipe.steps.iter_mut().enumerate() {
        let is_the_cameras = step.is_from_start() || first_of_kind.contains(&index) || is_about_lens(step);
        if was_ever_developed && is_the_cameras && !is_choice(step) && !step.has_mask() {
            step.enabled = is_developed;
        }
    }
    if is_developed {
        recipe.follow_size(preview.size(), file.size());
    } else {
        recipe.follow_size(file.size(), preview.size());
    }
    // The edit was begun in a build that could not develop this file.
    if is_developed && !was_ever_developed {
        for step in &start.steps {
            recipe.insert_in_order(step.duplicate());
        }
    }
}

/// The edit on the file's preview, if it is not on that already.
pub fn on_preview(mut recipe: Recipe, file: &Picture) -> Recipe {
    if !recipe.uses_preview() {
        choose(&mut recipe, true);
        follow_choice(&mut recipe, file, &Recipe::default());
    }
    recipe
}

/// The edit of a RAW that cannot be developed always states the choice, so that a later build, which can develop the
/// file, shows the same picture.
pub fn usable(recipe: Recipe, file: &Picture) -> Recipe {
    if file.source.undeveloped.is_some() { on_preview(recipe, file) } else { recipe }
}
