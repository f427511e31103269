//! The question for a path that is open, in whichever dialog.

use std::path::PathBuf;

use egui::Context;

use super::picker::{Picker, nearest_folder};
use super::system_dialog::{self, SystemDialog};
use crate::ui::action::{Action, PathPurpose};
use crate::ui::library::Thumbnails;
use crate::ui::task::Task;

enum Answer {
    Path(PathPurpose, PathBuf),
    Cancelled,
    /// The question has to be asked again, starting in this folder.
    NoSystemDialog(PathPurpose, PathBuf),
}

#[derive(Default)]
pub struct Chooser {
    pub picker: Option<Picker>,
    pub system_dialog: SystemDialog,
    pub lacks_system_dialog: bool,
    asking: Option<Task<Answer>>,
}

impl Chooser {
    /// Whether the system's dialog is open.
    pub fn is_asking(&self) -> bool {
        self.asking.is_some()
    }

    pub fn ask(&mut self, ctx: &Context, purpose: PathPurpose, folder: PathBuf) {
        if self.lacks_system_dialog {
            self.ask_with_picker(ctx, purpose, folder);
        } else {
            let dialog = self.system_dialog.clone();
            self.asking = Some(Task::start(ctx, move || ask_system(dialog, purpose, folder)));
        }
    }

    pub fn ask_with_picker(&mut self, ctx: &Context, purpose: PathPurpose, folder: PathBuf) {
        self.picker = Some(Picker::new(ctx, purpose, folder));
    }

    pub fn poll(&mut self, ctx: &Context, actions: &mut Vec<Action>) {
        match Task::finished(&mut self.asking) {
            Some(Answer::Path(purpose, path)) => actions.push(Action::UsePath(purpose, path)),
            Some(Answer::NoSystemDialog(purpose, folder)) => {
                log::info!("there is no desktop portal and no zenity, so the built-in picker serves");
                self.lacks_system_dialog = true;
                self.ask_with_picker(ctx, purpose, folder);
            }
            Some(Answer::Cancelled) | None => {}
        }
    }

    pub fn show(&mut self, ctx: &Context, thumbnails: &mut Thumbnails, actions: &mut Vec<Action>) {
        if let Some(picker) = &mut self.picker
            && !picker.show(ctx, thumbnails, actions)
        {
            self.picker = None;
        }
    }
}

fn ask_system(dialog: SystemDialog, purpose: PathPurpose, folder: PathBuf) -> Answer {
    if !system_dialog::is_available() {
        return Answer::NoSystemDialog(purpose, folder);
    }
    match dialog.ask(&purpose, nearest_folder(&folder)) {
        Some(path) => Answer::Path(purpose, path),
        None => Answer::Cancelled,
    }
}
