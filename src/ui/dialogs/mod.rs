//! The one dialog that is open. Each dialog's `show` returns whether it stays open.

mod about;
mod choose_steps;
mod confirm;
mod driver_check;
mod files;
mod merge;
mod model;
mod palette;
mod shortcut_sheet;

pub use choose_steps::ChooseSteps;
pub use confirm::Loss;
pub use driver_check::DriverCheck;
use egui::Context;
pub use files::RenameDialog;
pub use merge::MergeDialog;
pub use model::ModelDialog;
pub use palette::{Palette, PaletteView};

use super::action::{Action, Command, SingleExport};
use super::export::{ExportDialog, ExportView};
use crate::document::Shoot;

pub enum Dialog {
    Export(Box<ExportDialog>),
    ChooseSteps(ChooseSteps),
    Palette(Palette),
    Shortcuts,
    About,
    DriverCheck(DriverCheck),
    Model(ModelDialog),
    /// Asks whether this export may replace the file that is in its way.
    Replace(Box<SingleExport>),
    Merge(Box<MergeDialog>),
    Rename(RenameDialog),
    /// Asks whether these files may go to the trash.
    Trash(Vec<std::path::PathBuf>),
    /// Asks whether to quit although something would be lost.
    Quit,
}

pub struct DialogView<'a> {
    pub export: ExportView<'a>,
    pub shoot: &'a Shoot,
    pub palette: PaletteView<'a>,
    /// What quitting now would lose.
    pub loss: Option<Loss>,
}

impl Dialog {
    pub fn show(&mut self, ctx: &Context, view: DialogView<'_>, actions: &mut Vec<Action>) -> bool {
        match self {
            Self::Export(dialog) => dialog.show(ctx, view.export, actions),
            Self::ChooseSteps(dialog) => dialog.show(ctx, view.palette.presets, actions),
            Self::Palette(palette) => palette.show(ctx, view.palette, actions),
            Self::Shortcuts => shortcut_sheet::show(ctx),
            Self::About => about::show(ctx),
            Self::DriverCheck(dialog) => dialog.show(ctx),
            Self::Model(dialog) => dialog.show(ctx, actions),
            Self::Replace(export) => confirm::replace(ctx, export, view.shoot.contains(&export.job.output), actions),
            Self::Merge(dialog) => dialog.show(ctx, view.export.renderer, actions),
            Self::Rename(dialog) => dialog.show(ctx, actions),
            Self::Trash(rejects) => files::trash(ctx, rejects, actions),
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
