//! What the file and the camera say about the current photo.

use egui::{Label, ScrollArea, Ui};

use crate::ui::action::Action;
use crate::ui::app::App;
use crate::ui::{browser, theme};

const LABEL_WIDTH: f32 = 88.0;

pub fn show(ui: &mut Ui, app: &App, actions: &mut Vec<Action>) {
    let Some(document) = app.current_document() else { return };
    // Otherwise they are with the filmstrip.
    if !app.shows_filmstrip() && !app.browser.in_grid {
        ui.horizontal(|ui| browser::marks(ui, app, actions));
    }
    let (source, size) = (&document.picture.source, document.picture.size());
    let folder = document.path.as_ref().and_then(|path| Some(("Folder", path.parent()?.display().to_string())));
    let pixels = [
        ("Size", format!("{size}, {:.1} MP", size.pixels() as f64 / 1e6)),
        ("Colour", format!("{}-bit {}", source.depth.bits(), document.space_name())),
    ];
    let file = [("Name", document.name())].into_iter().chain(folder).chain(pixels);
    let file = file.chain(source.notes.iter().map(|note| ("Note", note.clone()))).collect();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        table(ui, "Camera", source.metadata.details());
        table(ui, "File", file);
    });
}

fn table(ui: &mut Ui, title: &str, rows: Vec<(&str, String)>) {
    ui.add_space(theme::GAP / 2.0);
    ui.label(theme::section(title));
    if rows.is_empty() {
        ui.weak("The file holds no EXIF.");
    }
    for (label, value) in rows {
        ui.horizontal_top(|ui| {
            let used = ui.weak(label).rect.width();
            ui.add_space((LABEL_WIDTH - used).max(0.0));
            ui.add(Label::new(value).wrap());
        });
    }
}
