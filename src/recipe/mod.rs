//! An edit as data: its steps and masks, the sidecar that holds it, their file format, and the passes that it stands for.

mod adjustment;
mod basics;
mod format;
mod gain;
mod geometry;
mod mask;
mod migration;
mod picture;
mod planning;
mod sidecar;
mod step;
mod step_text;
pub mod upright;
mod user_kernels;

use std::path::PathBuf;

pub use adjustment::{Adjustment, LOCAL_FILTERS, neutral_step};
pub use basics::roll_off_exposure;
pub use format::{Fields, FormatError, MAX_FILE_BYTES, MOST_STATES, RecipeFile, Scope};
pub use gain::GainOrigin;
pub use mask::Mask;
pub use sidecar::{HistoryState, MOST_STARS, PastExport, Sidecar, Snapshot, Variant};
pub use step::{Effect, Step, StepId};
pub use step_text::TypedStep;

use crate::filters::NamedFile;
use crate::filters::tone::embedded_preview;

/// A stack of steps, which act in order.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    pub steps: Vec<Step>,
}

/// Which masks are shared counts too.
impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.steps == other.steps && (0..self.steps.len()).all(|index| self.sharing(index) == other.sharing(index))
    }
}

impl Recipe {
    pub fn new(steps: Vec<Step>) -> Self {
        Self { steps }
    }

    /// The photo's `start` with this recipe's geometry, so that the two line up.
    pub fn before(&self, start: &Self) -> Self {
        let preview = Self::new(vec![Step::new(&embedded_preview::FILTER)]);
        let start = if self.uses_preview() { &preview } else { start };
        let tones = start.steps.iter().filter(|step| !step.moves_pixels());
        let geometry = self.steps.iter().filter(|step| step.moves_pixels());
        Self::interleaved(tones.cloned().collect(), geometry.cloned().collect())
    }

    /// Without the geometry from step `id` on, so that the picture lines up with that step's input.
    pub fn unmoved_from(&self, id: StepId) -> Self {
        let mut recipe = self.clone();
        for step in recipe.steps.iter_mut().skip_while(|step| step.id != id).filter(|step| step.moves_pixels()) {
            step.reset();
            step.enabled = false;
            step.mask = None;
        }
        recipe
    }

    /// The input of the step at `index`, moved as the result is: of the steps from there on, only geometry stays.
    pub fn input_of(&self, index: usize) -> Self {
        let mut recipe = self.clone();
        for step in &mut recipe.steps[index..] {
            if !step.moves_pixels() && !step.develops() {
                step.enabled = false;
            }
        }
        recipe
    }

    /// The files that its steps name, whether they are switched on or not.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.steps.iter().flat_map(Step::files).map(|file| file.path.into())
    }

    /// The files that planning needs.
    pub fn files_in_use(&self) -> Vec<NamedFile> {
        self.steps.iter().filter(|step| step.enabled).flat_map(Step::files).collect()
    }

    pub fn position(&self, id: StepId) -> Option<usize> {
        self.steps.iter().position(|step| step.id == id)
    }

    /// Fails if a step that is switched on would not do what it was meant to. A preview goes ahead all the same.
    pub fn check_exportable(&self) -> Result<(), String> {
        for (number, step) in (1..).zip(&self.steps).filter(|(_, step)| step.enabled) {
            if let Some(problem) = step.problem() {
                return Err(format!(
                    "step {number}: {problem}. Correct the recipe, switch the step off, or update Darkslide"
                ));
            }
            if let Some(mask) = &step.mask {
                mask.check_units().map_err(|problem| format!("step {number}: {problem}"))?;
            }
        }
        Ok(())
    }
}
