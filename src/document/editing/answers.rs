//! Steps that hold an answer: a lens's coefficients, a selection, a removal's patches or the outlines of a text.
//!
//! A step that was typed, pasted or changed lacks it. It is found here before planning, and stored in the step, so
//! that planning stays pure and the edit opens the same on any machine.

use std::sync::Arc;
use std::time::Instant;

use super::question::{Answerer, Finding, Question};
use super::subject::Subject;
use super::{lettering, removal};
use crate::document::selection::{SelectionError, answers as selections};
use crate::document::{Resources, lenses};
use crate::pipeline::{Edit, Jobs};
use crate::plan::Picture;
use crate::recipe::{Recipe, Step};

impl Question<'_> {
    /// True too if the answer is another photo's. The window asks at every frame, so it does not wait.
    pub fn is_open(&self) -> bool {
        self.step().enabled && (selections::is_lacking(self) || self.open_answerer().is_some())
    }

    fn open_answerer(&self) -> Option<&'static Answerer> {
        answerer(self.step()).filter(|answerer| (answerer.is_lacking)(self))
    }

    /// Finds the mask's selections, or once it has those, the filter's own answer. That is no change by the user, so
    /// the step stays its preset's.
    pub fn answer(&self, subject: &Subject<'_>) -> Answered {
        let mut step = self.step().clone();
        let mut needs_model = false;
        let started = Instant::now();
        let finding = if selections::is_lacking(self) {
            let found = selections::find(&mut step, self, subject);
            needs_model = matches!(found, Err(SelectionError::NoModel));
            found.map_err(|error| error.to_string())
        } else {
            self.open_answerer().map_or(Ok(None), |answerer| (answerer.find)(&mut step, self, subject))
        };
        log::debug!("answered step {} in {:.1} ms", self.index + 1, 1e3 * started.elapsed().as_secs_f64());
        step.preset = self.step().preset.clone();
        Answered { asked: self.step().clone(), step, finding, needs_model }
    }
}

pub struct Answered {
    pub asked: Step,
    pub step: Step,
    pub finding: Finding,
    pub needs_model: bool,
}

impl Answered {
    /// Puts the answer wherever the recipe still has the question.
    pub fn apply_to(&self, recipe: &mut Recipe, picture: &Picture) {
        if let Some(step) = recipe.steps.iter_mut().find(|step| step.id == self.asked.id && **step == self.asked) {
            *step = self.step.clone();
        }
        selections::share(recipe, &self.step, picture);
    }
}

static ANSWERERS: &[&Answerer] = &[&lenses::PROFILE, &lenses::FRINGES, &removal::PATCHES, &lettering::OUTLINES];

fn answerer(step: &Step) -> Option<&'static Answerer> {
    ANSWERERS.iter().copied().find(|answerer| step.is(answerer.filter))
}

pub fn takes_answer(step: &Step) -> bool {
    answerer(step).is_some() || step.mask.iter().flat_map(|mask| &mask.parts).any(|part| part.kind.is_selection())
}

/// Whether the step corrects the lens, which no photo needs twice.
pub fn is_about_lens(step: &Step) -> bool {
    [&lenses::PROFILE, &lenses::FRINGES].iter().any(|answerer| step.is(answerer.filter))
}

/// Returns what there is to tell the user.
pub fn answer_all(recipe: &mut Recipe, subject: &Subject<'_>) -> Result<Vec<String>, String> {
    if !recipe.steps.iter().any(takes_answer) {
        return Ok(Vec::new());
    }
    let mut edit =
        Edit { picture: subject.picture.clone(), recipe: recipe.clone(), inputs: subject.resources.inputs(recipe) };
    let notes = complete(&mut edit, subject.resources, subject.jobs)?;
    *recipe = edit.recipe;
    Ok(notes)
}

/// The same for an edit whose files have been read. Nothing may be exported while an answer is lacking.
pub fn complete(edit: &mut Edit, resources: &Resources, jobs: &Jobs) -> Result<Vec<String>, String> {
    let picture = edit.picture.clone();
    let cancel = Arc::default();
    let mut notes = Vec::new();
    // Twice for each step: for its mask, and for its filter.
    for index in (0..edit.recipe.steps.len()).flat_map(|index| [index; 2]) {
        let question = Question::of(edit, index, &cancel);
        if question.is_open() {
            let answered = question.answer(&Subject { picture: &picture, resources, jobs });
            answered.apply_to(&mut edit.recipe, &picture);
            notes.extend(answered.finding?);
        }
    }
    notes.dedup();
    Ok(notes)
}
