//! Finds, in the background, the answers that the open photo's steps lack.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use egui::Context;

use crate::document::answers::{Answered, takes_answer};
use crate::document::question::Question;
use crate::document::{Document, Resources, Subject};
use crate::pipeline::Jobs;
use crate::recipe::Step;
use crate::ui::action::{Action, Command};
use crate::ui::notices::Notices;
use crate::ui::task::Task;

pub struct Answering {
    ctx: Context,
    resources: Resources,
    jobs: Jobs,
    running: Option<Task<Answered>>,
    /// The step that is being answered.
    asked: Option<Step>,
    cancel: Arc<AtomicBool>,
    /// Steps for which no answer was found. They are not asked about again until they change.
    given_up: Vec<Step>,
    /// The user is asked about the model once for each photo, and not at each move of a slider.
    has_asked_for_model: bool,
}

impl Answering {
    pub fn new(ctx: &Context, resources: Resources, jobs: Jobs) -> Self {
        Self {
            ctx: ctx.clone(),
            resources,
            jobs,
            running: None,
            asked: None,
            cancel: Arc::default(),
            given_up: Vec::new(),
            has_asked_for_model: false,
        }
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    /// The step whose answer is being looked for.
    pub fn asked(&self) -> Option<&Step> {
        self.asked.as_ref().filter(|_| self.is_busy())
    }

    /// For another photo, or once the model has come.
    pub fn start_over(&mut self) {
        self.cancel.store(true, Ordering::Relaxed);
        *self = Self::new(&self.ctx, self.resources.clone(), self.jobs.clone());
    }

    /// The next selection that lacks the model asks for it again.
    pub fn expect_selection(&mut self) {
        self.has_asked_for_model = false;
    }

    /// Takes in the answer that has been found, and asks for the next, unless a drag is still changing the questions.
    /// Call it once a frame.
    pub fn poll(&mut self, document: &mut Document, is_dragging: bool, notices: &mut Notices) -> Option<Action> {
        let mut action = None;
        if let Some(answered) = Task::finished(&mut self.running) {
            match &answered.finding {
                Ok(Some(note)) => notices.tell_of_photo(format!("{}: {note}", document.name())),
                Ok(None) => {}
                Err(_) if !answered.needs_model => notices.fail(answered.finding.clone().err().unwrap_or_default()),
                Err(_) if !std::mem::replace(&mut self.has_asked_for_model, true) => {
                    action = Some(Action::Do(Command::GetModel))
                }
                Err(_) => {}
            }
            document.take_answer(&answered);
            if answered.finding.is_err() || answered.step == answered.asked {
                self.given_up.push(answered.step);
            }
        }
        if self.asked().is_some_and(|asked| document.recipe().position(asked.id).is_none()) {
            self.start_over();
        }
        if self.running.is_none() && !is_dragging {
            self.ask_next(document);
        }
        action
    }

    fn ask_next(&mut self, document: &Document) {
        let steps = &document.recipe().steps;
        self.given_up.retain(|old| steps.iter().any(|step| step.id == old.id && step == old));
        if !steps.iter().any(takes_answer) {
            return;
        }
        let Some(edit) = document.edit().ready() else { return };
        let is_given_up = |step: &Step| self.given_up.iter().any(|other| other.id == step.id);
        let is_next =
            |&index: &usize| !is_given_up(&steps[index]) && Question::of(&edit, index, &self.cancel).is_open();
        let Some(index) = (0..steps.len()).find(is_next) else { return };
        self.asked = Some(steps[index].clone());
        let (resources, jobs, cancel) = (self.resources.clone(), self.jobs.clone(), self.cancel.clone());
        self.running = Some(Task::start(&self.ctx, move || {
            Question::of(&edit, index, &cancel).answer(&Subject {
                picture: &edit.picture,
                resources: &resources,
                jobs: &jobs,
            })
        }));
        // For the status bar to say so.
        self.ctx.request_repaint();
    }
}
