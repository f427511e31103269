//! The questions before photos are renamed or sent to the trash.

use std::path::PathBuf;

use egui::{Context, Label, RichText, TextEdit};

use crate::document::export::Template;
use crate::document::file_name;
use crate::document::moving::FileWork;
use crate::ui::action::Action;
use crate::ui::widgets::{keys, theme};

pub struct RenameDialog {
    /// The files of each photo.
    photos: Vec<Vec<PathBuf>>,
    name: String,
    wants_focus: bool,
}

impl RenameDialog {
    pub fn new(photos: Vec<Vec<PathBuf>>) -> Self {
        let name = match &photos[..] {
            [files] => files[0].file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            _ => "{folder}-{number}".to_owned(),
        };
        Self { photos, name, wants_focus: true }
    }

    fn template(&self) -> Result<Template, String> {
        let template: Template = self.name.trim().parse()?;
        if self.name.trim().starts_with('.') {
            Err("A name that starts with a dot would hide the photo.".to_owned())
        } else if self.photos.len() > 1 && !template.tells_apart() {
            Err("Every photo would get the same name. Add {name} or {number}.".to_owned())
        } else {
            Ok(template)
        }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, actions: &mut Vec<Action>) -> bool {
        let modal = theme::dialog("rename").show(ctx, |ui| {
            ui.set_width(theme::DIALOG_WIDTH);
            ui.heading(if self.photos.len() > 1 {
                format!("Rename {} photos", self.photos.len())
            } else {
                "Rename the photo".to_owned()
            });
            let field =
                ui.add(TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY)).accessible_name("New name");
            if std::mem::take(&mut self.wants_focus) {
                field.request_focus();
                theme::select_start(ctx, field.id, usize::MAX);
            }
            let template = self.template();
            let first = &self.photos[0][0];
            let extension = first.extension().unwrap_or_default().to_string_lossy();
            match &template {
                Ok(template) => ui.label(format!(
                    "{} becomes {}",
                    file_name(first),
                    template.example(&first.clone().into(), self.photos.len(), &extension)
                )),
                Err(problem) => ui.colored_label(theme::ERROR, problem),
            };
            let help = format!("{}. Sidecars and the other file of a pair are renamed too.", Template::HELP);
            ui.add(Label::new(RichText::new(help).small().weak()).wrap());
            theme::from_right(ui, |ui| {
                let is_accepted = keys::accept_button(ui, "Rename", template.is_ok());
                if let Some(template) = template.ok().filter(|_| is_accepted) {
                    actions.push(Action::Files(FileWork::Rename(self.photos.clone(), template), "Rename".to_owned()));
                }
                ui.button("Cancel").clicked() || is_accepted
            })
        });
        !modal.inner && !modal.should_close()
    }
}

/// Returns whether it stays open.
pub fn trash(ctx: &Context, files: &[PathBuf], actions: &mut Vec<Action>) -> bool {
    let modal = theme::dialog("trash").show(ctx, |ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        let what = if let [file] = files { file_name(file) } else { format!("{} rejected files", files.len()) };
        ui.heading(format!("Send {what} to the trash?"));
        ui.label("This takes every reject of the open folder, whatever the filter, with its sidecars. A photo with a copy that you kept stays. Undo brings them back.");
        theme::from_right(ui, |ui| {
            let is_accepted = keys::accept_button(ui, "Send to the trash", true);
            if is_accepted {
                actions.push(Action::Files(FileWork::Trash(files.to_vec()), "Send to the trash".to_owned()));
            }
            ui.button("Cancel").clicked() || is_accepted
        })
    });
    !modal.inner && !modal.should_close()
}
