//! Steps that hold an answer about their photo, such as its lens's coefficients.
//!
//! A step that was typed, pasted or taken from a preset lacks it. It is found here before planning, and stored in the
//! step, so that planning stays pure and the edit opens the same on any machine.

use super::subject::Subject;
use crate::document::lenses;
use crate::filters::Filter;
use crate::plan::Picture;
use crate::recipe::{Recipe, Step};

/// How the steps of one filter get their answers.
pub struct Answerer {
    pub filter: &'static Filter,
    /// True too if the answer is another photo's. The window asks at every frame, so it must not wait.
    pub is_lacking: fn(&Step, &Picture) -> bool,
    /// Stores the answer in the step.
    pub find: fn(&mut Step, &Subject<'_>) -> Finding,
}

/// A sentence for the user, if there is anything to say, or why the edit cannot go ahead.
pub type Finding = Result<Option<String>, String>;

static ANSWERERS: &[&Answerer] = &[&lenses::PROFILE, &lenses::FRINGES];

fn answerer(step: &Step) -> Option<&'static Answerer> {
    ANSWERERS.iter().copied().find(|answerer| step.is(answerer.filter))
}

pub fn takes_answer(step: &Step) -> bool {
    answerer(step).is_some()
}

pub fn lacks_answer(step: &Step, picture: &Picture) -> bool {
    step.enabled && answerer(step).is_some_and(|answerer| (answerer.is_lacking)(step, picture))
}

/// Gives the step its answer, if it lacks one. That is no change by the user, so it stays its preset's.
pub fn answer(step: &mut Step, subject: &Subject<'_>) -> Finding {
    let Some(answerer) = answerer(step) else { return Ok(None) };
    if !lacks_answer(step, subject.picture) {
        return Ok(None);
    }
    let preset = step.preset.clone();
    let finding = (answerer.find)(step, subject);
    step.preset = preset;
    finding
}

/// Returns what there is to tell the user.
pub fn answer_all(recipe: &mut Recipe, subject: &Subject<'_>) -> Result<Vec<String>, String> {
    let mut notes = Vec::new();
    for step in &mut recipe.steps {
        notes.extend(answer(step, subject)?);
    }
    Ok(notes)
}
