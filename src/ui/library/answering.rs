//! Finds, in the background, the answers that the open photo's steps lack.

use egui::Context;

use crate::document::answers::{Finding, answer, lacks_answer};
use crate::document::{Document, Resources, Subject};
use crate::pipeline::Jobs;
use crate::recipe::Step;
use crate::ui::notices::Notices;
use crate::ui::task::Task;

struct Answered {
    asked: Step,
    answered: Step,
    finding: Finding,
}

pub struct Answering {
    ctx: Context,
    resources: Resources,
    jobs: Jobs,
    running: Option<Task<Answered>>,
    /// Steps for which no answer was found. They are not asked about again until they change.
    given_up: Vec<Step>,
}

impl Answering {
    pub fn new(ctx: &Context, resources: Resources, jobs: Jobs) -> Self {
        Self { ctx: ctx.clone(), resources, jobs, running: None, given_up: Vec::new() }
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    pub fn leave_photo(&mut self) {
        self.running = None;
        self.given_up.clear();
    }

    /// Takes in the answer that has been found, and asks for the next. Call it once a frame.
    pub fn poll(&mut self, document: &mut Document, notices: &mut Notices) {
        if let Some(Answered { asked, answered, finding }) = Task::finished(&mut self.running) {
            match finding {
                Ok(Some(note)) => notices.warn_of_photo(format!("{}: {note}", document.name())),
                Ok(None) => {}
                Err(problem) => notices.fail(problem),
            }
            document.take_answer(&asked, &answered);
            if lacks_answer(&answered, &document.picture) {
                self.given_up.push(answered);
            }
        }
        if self.running.is_none() {
            self.ask_next(document);
        }
    }

    fn ask_next(&mut self, document: &Document) {
        let is_given_up = |step: &Step| self.given_up.iter().any(|other| other.id == step.id && other == step);
        let next =
            document.recipe().steps.iter().find(|step| lacks_answer(step, &document.picture) && !is_given_up(step));
        let Some(asked) = next.cloned() else { return };
        let picture = document.picture.clone();
        let resources = self.resources.clone();
        let jobs = self.jobs.clone();
        self.running = Some(Task::start(&self.ctx, move || {
            let mut answered = asked.clone();
            let finding = answer(&mut answered, &Subject { picture: &picture, resources: &resources, jobs: &jobs });
            Answered { asked, answered, finding }
        }));
    }
}
