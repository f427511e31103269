//! A kernel that was running when the program crashed is stopped: its steps are switched off until the user says so.

use std::sync::Arc;

use crate::document::{Document, Resources};
use crate::filters::Registry;
use crate::filters::user::UserKernel;
use crate::pipeline::guard;
use crate::plan::Key;
use crate::recipe::{Recipe, Step, StepId};
use crate::ui::notices::Notices;

pub fn is_stopped(step: &Step, registry: &Registry) -> bool {
    step.user_kernel().is_some_and(|kernel| registry.is_stopped(&kernel.source.hash))
}

/// Switching a step on, or adding it, is the user's word that its kernel may run again.
pub fn allow(step: &Step, resources: &Resources) {
    if let Some(kernel) = step.user_kernel()
        && is_stopped(step, &resources.registry())
    {
        let hash = kernel.source.hash.clone();
        resources.change_registry(|registry| registry.set_stopped(&hash, false));
        // The record of the crash is on disk.
        std::thread::spawn(move || guard::forgive(&hash));
    }
}

struct SwitchedOff {
    step: StepId,
    notice: String,
}

/// The open photo's steps that were switched off for that reason, and still are.
#[derive(Default)]
pub struct StoppedSteps {
    photo: Option<Key>,
    steps: Vec<SwitchedOff>,
}

impl StoppedSteps {
    /// Switches off a newly opened photo's stopped kernels, and says so for as long as they are off.
    pub fn follow(&mut self, document: &mut Document, registry: &Registry, notices: &mut Notices) {
        if self.photo != Some(document.picture.key) {
            self.photo = Some(document.picture.key);
            for note in document.recipe().changed_sources() {
                notices.warn_of_photo(note);
            }
            self.steps.clear();
            document.change(|recipe| self.switch_off(recipe, registry, notices));
        }
        let is_off = |id: StepId| document.recipe().steps.iter().any(|step| step.id == id && !step.enabled);
        for ended in self.steps.extract_if(.., |known| !is_off(known.step)) {
            notices.withdraw(&ended.notice);
        }
    }

    fn switch_off(&mut self, recipe: &mut Recipe, registry: &Registry, notices: &mut Notices) {
        for step in recipe.steps.iter_mut().filter(|step| step.enabled && is_stopped(step, registry)) {
            step.enabled = false;
            let why = "because it was running when Darkslide crashed or was stopped";
            let notice = format!("{} is switched off, {why}. Its settings are kept.", step.title());
            notices.warn_of_photo(notice.clone());
            self.steps.push(SwitchedOff { step: step.id, notice });
        }
    }

    /// Switches on the steps that have taken `kernel`, if that is a new version of their kernel.
    pub fn switch_on_mended(&self, recipe: &mut Recipe, kernel: &Arc<UserKernel>, registry: &Registry) {
        for step in &mut recipe.steps {
            let was_stopped = self.steps.iter().any(|known| known.step == step.id);
            if was_stopped && step.user_kernel() == Some(kernel) && !is_stopped(step, registry) {
                step.enabled = true;
            }
        }
    }
}
