//! The questions before a step that cannot be taken back.

use egui::Context;

use crate::ui::action::{Action, SingleExport};
use crate::ui::widgets::{keys, text, theme};

/// What quitting would lose.
pub enum Loss {
    /// `photos` names or counts them.
    Edits {
        photos: String,
        problem: String,
    },
    KernelSource {
        file: String,
    },
    Export,
}

pub fn quit(ctx: &Context, loss: &Loss, actions: &mut Vec<Action>) -> bool {
    let (question, answer) = match loss {
        Loss::Edits { photos, problem } => {
            (format!("The edits of {photos} could not be saved: {problem}"), "Discard the edits")
        }
        Loss::KernelSource { file } => (format!("The changes to {file} have not been saved."), "Discard them"),
        Loss::Export => {
            ("An export is still running. Darkslide quits when it has succeeded.".to_owned(), "Cancel it and quit")
        }
    };
    ask(ctx, &question, answer, || actions.push(Action::QuitAnyway))
}

pub fn replace(ctx: &Context, export: &SingleExport, is_photo: bool, actions: &mut Vec<Action>) -> bool {
    let warning = if is_photo { " It is one of this folder's photos, and cannot be brought back." } else { "" };
    ask(ctx, &format!("{} exists already.{warning}", export.job.output.display()), "Replace it", || {
        let mut export = export.clone();
        export.job.options.overwrite = true;
        actions.push(Action::Export(export.into()));
    })
}

fn ask(ctx: &Context, question: &str, answer: &str, accept: impl FnOnce()) -> bool {
    let modal = theme::dialog("confirm").show(ctx, |ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        ui.label(text::sentence(question));
        ui.add_space(theme::GAP);
        theme::from_right(ui, |ui| {
            let accepted = ui.button(answer).clicked();
            if accepted {
                accept();
            }
            keys::accept_button(ui, "Go back", true) || accepted
        })
    });
    !modal.inner && !modal.should_close()
}
