//! Editing one photo: the panel of controls, the canvas with its tools, and what their actions do.

mod add_step;
mod canvas;
mod change;
mod crop;
mod params;
mod photo_command;
mod slider;
mod stack;
mod viewer;

pub use canvas::Canvas;
pub use change::Change;
use crop::{Aspect, CropTool};
use egui::Ui;
pub use photo_command::{PHOTO_MENU, PhotoCommand};
pub use stack::Stack;
pub use viewer::Viewer;

use super::action::Action;
use super::app::App;
use crate::filters::{Filter, geometry};
use crate::recipe::{Step, StepId};

pub enum Request {
    /// Take up the crop tool for this step with this aspect, or put it away.
    Crop(Option<(StepId, Aspect)>),
}

/// Whether the action is one of many that a held button makes, which form one entry in the history.
pub fn is_slide(action: &Action) -> bool {
    matches!(action, Action::Step(_, Change::Set(..)))
}

impl App {
    pub fn show_controls(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let Some(document) = &self.document else { return };
        self.stack.show(ui, document.recipe(), self.canvas.cropping.as_ref(), actions);
    }

    pub fn show_photo(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let Some(document) = &self.document else { return };
        self.canvas.show(ui, &mut self.viewer, document.recipe(), actions);
    }

    /// Call it once a frame, after the actions.
    pub fn request_pixels(&mut self) {
        let Some(document) = &self.document else { return };
        self.canvas.cropping.take_if(|tool| document.recipe().position(tool.step).is_none());
        let editing = self.editing.and_then(|id| document.recipe().position(id)).map(|index| index + 1);
        self.viewer.request(document, &self.canvas, editing, self.dragging);
    }

    pub fn add_step(&mut self, filter: &'static Filter) {
        let step = Step::new(filter);
        (self.editing, self.stack.reveal) = (Some(step.id), Some(step.id));
        if filter == &geometry::crop::FILTER {
            self.develop(Request::Crop(Some((step.id, Aspect::Free))));
        }
        self.edit(|recipe| recipe.steps.push(step));
    }

    pub fn change_step(&mut self, id: StepId, change: Change) {
        let mut result = Ok(());
        self.edit(|recipe| result = recipe.position(id).map_or(Ok(()), |at| change.apply(&mut recipe.steps, at)));
        self.editing = Some(id);
        result.unwrap_or_else(|problem| self.notices.fail(problem));
    }

    pub fn develop(&mut self, request: Request) {
        let Request::Crop(wanted) = request;
        self.canvas.cropping = wanted.map(|(step, aspect)| CropTool::new(step, aspect));
        self.canvas.fit();
    }

    pub fn run_on_photo(&mut self, command: PhotoCommand) {
        match command {
            PhotoCommand::Crop => self.add_step(&geometry::crop::FILTER),
        }
    }
}
