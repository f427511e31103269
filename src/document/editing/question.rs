//! What a step that lacks its answer asks, and the form of those who answer it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::subject::Subject;
use crate::filters::{Filter, Inputs};
use crate::pipeline::Edit;
use crate::plan::{Key, Picture};
use crate::recipe::{Recipe, Step};

/// One step of an edit.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub recipe: &'a Recipe,
    pub index: usize,
    pub picture: &'a Picture,
    pub inputs: &'a Inputs,
    /// Set once the answer is no longer wanted.
    pub cancel: &'a Arc<AtomicBool>,
}

impl<'a> Question<'a> {
    pub fn of(edit: &'a Edit, index: usize, cancel: &'a Arc<AtomicBool>) -> Self {
        Self { recipe: &edit.recipe, index, picture: &edit.picture, inputs: &edit.inputs, cancel }
    }

    pub fn step(&self) -> &'a Step {
        &self.recipe.steps[self.index]
    }
}

/// How the steps of one filter get their answers.
pub struct Answerer {
    pub filter: &'static Filter,
    pub is_lacking: fn(&Question<'_>) -> bool,
    /// Stores the answer in a copy of the question's step.
    pub find: fn(&mut Step, &Question<'_>, &Subject<'_>) -> Finding,
}

/// A sentence for the user, if there is anything to say, or why the edit cannot go ahead.
pub type Finding = Result<Option<String>, String>;

/// Tells photos apart by a few of their samples, quickly enough to be asked at every frame.
pub fn fingerprint(picture: &Picture) -> String {
    let bytes = picture.source.raster.samples.bytes();
    let some: Vec<u8> = bytes.iter().copied().step_by((bytes.len() / 256) | 1).collect();
    Key::of_bytes(&some).short()
}
