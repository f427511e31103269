//! A RAW's embedded preview in the window: the bar that marks or offers it, and decoding it before it is switched to.

use egui::{Align2, Area, Context, Id, Label, Stroke, Ui, vec2};

use crate::document::Document;
use crate::plan::Key;
use crate::ui::action::{Action, Command};
use crate::ui::task::Task;
use crate::ui::widgets::icon::{self, Icon};
use crate::ui::widgets::theme;

#[derive(Default)]
pub struct PreviewSwitch {
    /// Gives the file that it has decoded the preview of.
    decoding: Option<Task<Key>>,
    /// The file whose offer the user has closed.
    declined: Option<Key>,
}

impl PreviewSwitch {
    /// Switches at once if that takes no decoding. Otherwise [`Self::show_bar`] asks again when it is done.
    pub fn toggle(&mut self, ctx: &Context, document: &mut Document) -> Result<(), String> {
        if document.file.is_preview_decoded() {
            return document.use_preview(!document.recipe().uses_preview());
        }
        let file = document.file.clone();
        self.decoding = Some(Task::start(ctx, move || {
            // A failure is kept, and reported by the switch itself.
            let _ = file.preview();
            file.key
        }));
        Ok(())
    }

    /// Over the top of the canvas, so that a preview is never taken for a development.
    pub fn show_bar(&mut self, ui: &Ui, document: &Document, actions: &mut Vec<Action>) {
        if Task::finished(&mut self.decoding) == Some(document.file.key) {
            actions.push(Action::Do(Command::EmbeddedPreview));
        }
        let is_offered = document.is_unlike_preview() && self.declined != Some(document.file.key);
        if !document.shows_preview() && !is_offered {
            return;
        }
        let top = ui.max_rect().center_top() + vec2(0.0, theme::GAP);
        Area::new(Id::unique("embedded preview")).pivot(Align2::CENTER_TOP).fixed_pos(top).show(ui.ctx(), |ui| {
            theme::card().stroke(Stroke::new(1.0, theme::ACCENT)).show(ui, |ui| {
                ui.horizontal(|ui| {
                    let (text, button) = if document.shows_preview() {
                        (format!("Embedded preview, {}", document.picture.size()), "Develop the RAW")
                    } else {
                        ("This looks very unlike the camera's own picture.".to_owned(), "Use the embedded preview")
                    };
                    ui.add(Label::new(text).extend());
                    if let Some(cause) = &document.file.source.undeveloped {
                        ui.weak("This RAW cannot be developed").on_hover_text(cause);
                    } else if ui.add(theme::primary(button)).clicked() {
                        actions.push(Action::Do(Command::EmbeddedPreview));
                    }
                    if !document.shows_preview() && icon::button(ui, Icon::Close, "Keep the development").clicked() {
                        self.declined = Some(document.file.key);
                    }
                });
            });
        });
    }
}
