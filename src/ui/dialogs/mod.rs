//! The one dialog that is open. Each dialog's `show` returns whether it stays open.

mod about;
mod choose_steps;
mod confirm;
mod driver_check;
mod model;
mod palette;
mod shortcut_sheet;

pub use choose_steps::ChooseSteps;
pub use confirm::Loss;
pub use driver_check::DriverCheck;
use egui::Context;
pub use model::ModelDialog;
pub use palette::{Palette, PaletteView};

use super::action::{Action, Command};
use super::export::ExportDialog;
use crate::document::export::ExportJob;
use crate::document::{Document, Shoot};

pub enum Dialog {
    Export(Box<ExportDialog>),
    ChooseSteps(ChooseSteps),
    Palette(Palette),
    Shortcuts,
    About,
    DriverCheck(DriverCheck),
    Model(ModelDialog),
    /// Asks whether this export may replace the file that is in its way.
    Replace(Box<ExportJob>),
    /// Asks whether to quit although something would be lost.
    Quit,
}

pub struct DialogView<'a> {
    pub document: Option<&'a Document>,
    pub shoot: &'a Shoot,
    pub palette: PaletteView<'a>,
    /// What quitting now would lose.
    pub loss: Option<Loss>,
}

impl Dialog {
    pub fn show(&mut self, ctx: &Context, view: DialogView<'_>, actions: &mut Vec<Action>) -> bool {
        match self {
            Self::Export(dialog) => dialog.show(ctx, view.document, actions),
            Self::ChooseSteps(dialog) => dialog.show(ctx, view.palette.presets, actions),
            Self::Palette(palette) => palette.show(ctx, view.palette, actions),
            Self::Shortcuts => shortcut_sheet::show(ctx),
            Self::About => about::show(ctx),
            Self::DriverCheck(dialog) => dialog.show(ctx),
            Self::Model(dialog) => dialog.show(ctx, actions),
            Self::Replace(job) => confirm::replace(ctx, job, view.shoot.contains(&job.output), actions),
            Self::Quit => match view.loss {
                Some(loss) => confirm::quit(ctx, &loss, actions),
                // The reason for asking has passed.
                None => {
                    actions.push(Action::Do(Command::Quit));
                    false
                }
            },
        }
    }
}
