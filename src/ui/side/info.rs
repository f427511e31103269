//! What the file and the camera say about the current photo.

use crate::document::lenses::LensReport;
use crate::document::{Document, facts};
use crate::ui::widgets::theme;
use egui::{Label, Ui};

pub(super) const LABEL_WIDTH: f32 = 88.0;

pub fn show(ui: &mut Ui, document: &Document, lens: Option<&LensReport>) {
    let source = &document.picture.source;
    let mut file = vec![("Name", document.name())];
    if let Some(folder) = document.path.as_ref().and_then(|path| path.parent()) {
        file.push(("Folder", folder.display().to_string()));
    }
    file.extend(facts::of_file(source));
    file.extend(lens.map(|report| ("Lens profile", report.to_string())));
    table(ui, "Camera", source.metadata.details());
    table(ui, "File", file);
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
