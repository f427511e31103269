//! The one dialog that is open, and the questions that are too small for a file of their own.

use egui::Context;

use super::action::Action;
use super::app::App;
use super::command::Command;
use super::export_dialog::ExportDialog;
use super::palette::Palette;
use super::self_test::SelfTest;
use super::steps_dialog::StepsDialog;
use super::{about, shortcut_sheet, theme};
use crate::document::export::{Job, Options};

pub enum Dialog {
    Export(ExportDialog),
    Steps(StepsDialog),
    Palette(Palette),
    Shortcuts,
    About,
    SelfTest(SelfTest),
    /// An export whose file is in the way.
    Replace(Job),
    Quit,
}

impl App {
    /// Returns whether it stays open.
    pub fn draw_dialog(&mut self, ctx: &Context, dialog: &mut Dialog, actions: &mut Vec<Action>) -> bool {
        match dialog {
            Dialog::Export(dialog) => {
                dialog.show(ctx, self.document.as_ref(), &mut self.habits.preferences.export, actions)
            }
            Dialog::Steps(dialog) => dialog.show(ctx, &self.presets.list, actions),
            Dialog::Palette(palette) => palette.show(ctx, self, actions),
            Dialog::Shortcuts => shortcut_sheet::show(ctx),
            Dialog::About => about::show(ctx),
            Dialog::SelfTest(dialog) => dialog.show(ctx),
            Dialog::Replace(job) => {
                let is_photo = self.browser.shoot.contains(&job.output);
                let warning =
                    if is_photo { " It is one of this folder's photos, and cannot be brought back." } else { "" };
                let replace = || {
                    Action::Export(Job { options: Options { overwrite: true, ..job.options.clone() }, ..job.clone() })
                };
                confirm(
                    ctx,
                    &format!("{} exists already.{warning}", job.output.display()),
                    "Replace it",
                    replace,
                    actions,
                )
            }
            Dialog::Quit => match self.loss() {
                Some((question, answer)) => confirm(ctx, &question, answer, || Action::QuitAnyway, actions),
                None => {
                    actions.push(Action::Do(Command::Quit));
                    false
                }
            },
        }
    }
}

/// Returns whether the question is still open.
fn confirm(
    ctx: &Context,
    question: &str,
    answer: &str,
    action: impl FnOnce() -> Action,
    actions: &mut Vec<Action>,
) -> bool {
    let modal = theme::dialog("confirm").show(ctx, |ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        ui.label(super::notices::sentence(question));
        ui.add_space(theme::GAP);
        theme::from_right(ui, |ui| {
            let accepted = ui.button(answer).clicked();
            actions.extend(accepted.then(action));
            ui.add(theme::primary("Go back")).clicked() || accepted
        })
    });
    !modal.inner && !modal.should_close()
}
