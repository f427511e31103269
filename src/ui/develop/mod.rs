//! Editing one photo: the panel of controls, the canvas with its tools, and what their actions do.

mod add_step;
mod basic;
mod canvas;
mod change;
mod curve;
mod histogram;
mod mask_card;
mod matrix;
mod owner;
mod params;
mod photo_command;
mod request;
mod slider;
mod stack;
mod tools;
mod viewer;

pub use canvas::Canvas;
pub use change::Change;
use egui::Ui;
pub use owner::Owner;
pub use photo_command::{PHOTO_MENU, PhotoCommand};
pub use request::Request;
pub use stack::Stack;
pub use viewer::Viewer;

use super::action::Action;
use super::app::App;
use crate::pipeline::Histogram;
use crate::plan::Size;
use crate::recipe::Recipe;

/// What the controls show.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    recipe: &'a Recipe,
    photo: Size,
    tools: &'a tools::Tools,
    histogram: Option<&'a Histogram>,
    kernels: &'a super::kernels::Kernels,
}

/// Whether the action is one of many that a held button makes, which form one entry in the history.
pub fn is_slide(action: &Action) -> bool {
    let (Action::Step(_, change) | Action::Develop(Request::Basic(_, change))) = action else { return false };
    matches!(change, Change::Set(..) | Change::Mask(change::MaskChange::Set(..)))
}

impl App {
    pub fn show_controls(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let Some(document) = &self.document else { return };
        let histogram = self.viewer.after.layer.as_ref().and_then(|layer| layer.frame.histogram.as_ref());
        let scene = Scene {
            recipe: document.recipe(),
            photo: document.picture.size(),
            tools: &self.canvas.tools,
            kernels: &self.kernels,
            histogram,
        };
        histogram::show(ui, scene, actions);
        self.stack.show(ui, scene, document.picture.key, actions);
    }

    /// Before anything is drawn: a field that takes Enter gives up the focus at once, and the tool would take it too.
    pub fn finish_tool_on_enter(&self, actions: &mut Vec<Action>) {
        let is_free =
            self.shows_canvas() && self.canvas.tools.current.is_some() && !self.ctx.egui_wants_keyboard_input();
        if is_free && super::command::take_key(&self.ctx, egui::Key::Enter) {
            actions.push(Action::Develop(Request::Tool(None)));
        }
    }

    pub fn show_photo(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let Some(document) = &self.document else { return };
        self.canvas.show(ui, &mut self.viewer, document.recipe(), document.picture.size(), actions);
        self.profiler.pass_bar(ui);
    }

    /// Call it once a frame, after the actions.
    pub fn request_pixels(&mut self) {
        let Some(document) = &self.document else { return };
        self.canvas.tools.check(document);
        self.canvas.tools.pass = self.profiler.shown_pass(document);
        self.stack.drag_start.take_if(|_| !self.dragging);
        let editing = self.editing.and_then(|id| document.recipe().position(id)).map(|index| index + 1);
        self.viewer.request(document, &self.canvas, editing, self.dragging);
    }
}
