//! The bar under the photo: what is open, whether it is saved, what is under the pointer, and running exports.

use egui::{Label, RichText, Ui};

use super::action::Action;
use super::app::App;
use super::command::Command;
use super::theme;
use crate::document::{SaveState, file_name};
use crate::pipeline::Zoom;

pub fn show(ui: &mut Ui, app: &App, actions: &mut Vec<Action>) {
    let shows_photo = app.shows_canvas() && !app.is_between_photos();
    theme::from_right(ui, |ui| {
        if let Some((view, full)) = app.canvas.view().zip(app.viewer.full()).filter(|_| shows_photo) {
            badge(ui, app);
            ui.separator();
            let scale = view.scale(full);
            for (label, command, on) in
                [("100%", Command::ActualSize, scale == 1.0), ("Fit", Command::Fit, view.zoom == Zoom::Fit)]
            {
                if ui.selectable_label(on, label).clicked() {
                    actions.push(Action::Do(command));
                }
            }
            ui.label(RichText::new(format!("{:>4.0}%", scale * 100.0)).monospace().weak());
        }
        if let Some(([x, y], value)) = app.canvas.pointed.filter(|_| shows_photo) {
            ui.separator();
            let level = |(name, value): (char, f32)| format!("{name} {:>5.1}", value * 255.0);
            let levels = value.map(|value| "RGBA".chars().zip(value).map(level).collect::<Vec<_>>().join("  "));
            ui.monospace(format!("{x}, {y}   {:<34}", levels.unwrap_or_default()));
        }
        app.exports.show(ui);
        theme::from_left(ui, |ui| photo(ui, app));
    });
}

fn badge(ui: &mut Ui, app: &App) {
    let is_draft = app.viewer.after.layer.as_ref().is_some_and(|layer| layer.frame.timings.level > 0);
    let (text, color, help) = match () {
        _ if app.viewer.failure.is_some() => ("failed", theme::ERROR, "The picture is not this edit."),
        _ if is_draft => ("draft", theme::ACCENT, "A reduced picture. It is refined when your hand stops."),
        _ if app.viewer.is_exact() || app.dragging => ("exact", theme::TEXT, "This is the export, scaled to the view."),
        _ => ("working", theme::DIM, "The new picture is on its way."),
    };
    ui.add_sized([50.0, theme::ROW], Label::new(RichText::new(text).color(color))).on_hover_text(help);
}

fn photo(ui: &mut Ui, app: &App) {
    ui.spacing_mut().item_spacing.x = 12.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    let (shoot, edits, document) = (&app.browser.shoot, &app.autosave.edits, app.current_document());
    let name = shoot.current().map(|photo| file_name(&photo.path)).or(document.map(|document| document.name()));
    name.into_iter().for_each(|name| _ = ui.label(name));
    if let Some(position) = shoot.position().filter(|_| app.browser.has_several()) {
        ui.weak(format!("{} of {}", position + 1, shoot.count()));
    }
    // Before the lesser facts, which a narrow window cuts off.
    match (edits.unsaved(), shoot.current().map(|photo| edits.state(&photo.path))) {
        (Some((photos, problem)), _) => {
            ui.colored_label(theme::ERROR, format!("Edits are only in memory: {photos}")).on_hover_text(problem);
        }
        _ if app.stack.finding.is_some() => _ = ui.label("Measuring the photo…"),
        _ if app.reuse.is_pasting() => _ = ui.weak("Pasting…"),
        (_, None) => _ = document.map(|_| ui.weak("The sample's edits are not kept")),
        (_, Some(SaveState::Elsewhere)) => {
            let help = "The sidecar could not be written beside the photo. It moves there with the first change after \
                        that can be.";
            ui.colored_label(theme::ACCENT, "Saved in your data folder").on_hover_text(help);
        }
        _ if edits.is_busy() => _ = ui.weak("Saving…"),
        (_, Some(SaveState::Saved)) => _ = ui.weak("Saved"),
        _ => {}
    }
    if app.opening.is_some() {
        ui.label("Opening…");
    } else if let Some(document) = document {
        // Not the canvas's, which while cropping is the uncropped photo.
        let size = document.recipe().map_at(usize::MAX, document.picture.size()).size;
        ui.weak(format!("{size}, {}-bit {}", document.picture.source.depth.bits(), document.space_name()));
    }
}
