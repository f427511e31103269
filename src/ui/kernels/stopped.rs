//! A kernel that was running when the program crashed is stopped: its steps are switched off until the user says so.

use crate::document::Document;
use crate::filters::{Filter, user};
use crate::pipeline::guard;
use crate::plan::Key;
use crate::recipe::{Recipe, Step, StepId};
use crate::ui::notices::Notices;

pub fn is_stopped(step: &Step) -> bool {
    step.origin().is_some_and(|origin| user::is_stopped(origin.hash))
}

/// Switching a step on, or adding it, is the user's word that its kernel may run again.
pub fn allow(step: &Step) {
    if let Some(origin) = step.origin()
        && user::is_stopped(origin.hash)
    {
        let hash = origin.hash.to_owned();
        user::set_stopped(&hash, false);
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
    pub fn follow(&mut self, document: &mut Document, notices: &mut Notices) {
        if self.photo != Some(document.picture.key) {
            self.photo = Some(document.picture.key);
            for note in document.recipe().changed_sources() {
                notices.warn_of_photo(note);
            }
            self.steps.clear();
            document.change(|recipe| self.switch_off(recipe, notices));
        }
        let is_off = |id: StepId| document.recipe().steps.iter().any(|step| step.id == id && !step.enabled);
        for ended in self.steps.extract_if(.., |known| !is_off(known.step)) {
            notices.withdraw(&ended.notice);
        }
    }

    fn switch_off(&mut self, recipe: &mut Recipe, notices: &mut Notices) {
        for step in recipe.steps.iter_mut().filter(|step| step.enabled && is_stopped(step)) {
            step.enabled = false;
            let why = "because it was running when Darkslide crashed or was stopped";
            let notice = format!("{} is switched off, {why}. Its settings are kept.", step.title());
            notices.warn_of_photo(notice.clone());
            self.steps.push(SwitchedOff { step: step.id, notice });
        }
    }

    /// Switches on the steps that have taken `filter`, if that is a new version of their kernel.
    pub fn switch_on_mended(&self, recipe: &mut Recipe, filter: &Filter) {
        for step in &mut recipe.steps {
            let was_stopped = self.steps.iter().any(|known| known.step == step.id);
            if was_stopped && step.filter() == Some(filter) && !is_stopped(step) {
                step.enabled = true;
            }
        }
    }
}
