//! The commands of the Photo menu.

use egui::{Key, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhotoCommand {
    Crop,
}

use crate::ui::command::Command::{self, Photo};
use PhotoCommand::*;

pub const PHOTO_MENU: &[&[Command]] = &[&[Photo(Crop)]];

impl PhotoCommand {
    pub fn entry(self) -> (&'static str, &'static [(Modifiers, Key)]) {
        match self {
            Crop => ("Crop", &[(Modifiers::NONE, Key::R)]),
        }
    }

    pub fn is_on(self, app: &crate::ui::app::App) -> bool {
        app.canvas.cropping.is_some()
    }
}
