//! The bar under the photo: what is open, whether it is saved, what is under the pointer, and running exports.

use egui::{Label, ProgressBar, RichText, Ui};

use super::action::{Action, Command};
use super::develop::Pointed;
use super::export::ExportProgress;
use super::widgets::icon::{self, Icon};
use super::widgets::theme;
use crate::document::{Document, Edits, SaveState, Shoot};
use crate::pipeline::{View, Zoom};
use crate::plan::Size;

/// How the picture on the canvas stands to the edit.
#[derive(Clone, Copy)]
pub enum Fidelity {
    Exact,
    Draft,
    Working,
    Failed,
}

#[derive(Clone, Copy)]
pub struct CanvasStatus {
    pub view: View,
    /// The edited photo's size.
    pub full: Size,
    pub fidelity: Fidelity,
    pub pointed: Option<Pointed>,
}

pub struct StatusView<'a> {
    pub shoot: &'a Shoot,
    /// The current photo, once it has opened.
    pub document: Option<&'a Document>,
    pub edits: &'a Edits,
    /// `None` unless the canvas shows the current photo.
    pub canvas: Option<CanvasStatus>,
    pub exports: Vec<&'a ExportProgress>,
    pub is_opening: bool,
    pub is_measuring: bool,
    pub is_selecting: bool,
    pub is_removing: bool,
    /// What is being done to many photos.
    pub shoot_work: Option<String>,
}

pub fn show(ui: &mut Ui, view: &StatusView<'_>, actions: &mut Vec<Action>) {
    theme::from_right(ui, |ui| {
        if let Some(canvas) = view.canvas {
            badge(ui, canvas.fidelity);
            ui.separator();
            zoom(ui, canvas, actions);
            if let Some(pointed) = canvas.pointed {
                ui.separator();
                pixel(ui, pointed);
            }
        }
        for (index, progress) in view.exports.iter().enumerate() {
            ui.separator();
            if icon::button(ui, Icon::Close, "Cancel the export").clicked() {
                actions.push(Action::CancelExport(index));
            }
            let reading = progress.reading();
            let bar = ProgressBar::new(reading.share).desired_width(100.0).desired_height(6.0).fill(theme::ACCENT);
            ui.add(bar).accessible_name("Export progress");
            ui.label(reading.text);
        }
        theme::from_left(ui, |ui| photo(ui, view));
    });
}

fn badge(ui: &mut Ui, fidelity: Fidelity) {
    let (text, color, help) = match fidelity {
        Fidelity::Failed => ("failed", theme::ERROR, "The picture is not this edit."),
        Fidelity::Draft => ("draft", theme::ACCENT, "A reduced picture. It is refined when your hand stops."),
        Fidelity::Exact => ("exact", theme::TEXT, "This is the export, scaled to the view."),
        Fidelity::Working => ("working", theme::DIM, "The new picture is on its way."),
    };
    ui.add_sized([50.0, theme::ROW], Label::new(RichText::new(text).color(color))).on_hover_text(help);
}

fn zoom(ui: &mut Ui, canvas: CanvasStatus, actions: &mut Vec<Action>) {
    let scale = canvas.view.scale(canvas.full);
    if ui.selectable_label(scale == 1.0, "100%").clicked() {
        actions.push(Action::Do(Command::ActualSize));
    }
    if ui.selectable_label(canvas.view.zoom == Zoom::Fit, "Fit").clicked() {
        actions.push(Action::Do(Command::Fit));
    }
    ui.label(RichText::new(format!("{:>4.0}%", scale * 100.0)).monospace().weak());
}

fn pixel(ui: &mut Ui, Pointed { pixel: [x, y], value, .. }: Pointed) {
    let channels = "RGBA".chars().zip(value.into_iter().flatten());
    let levels: Vec<String> = channels.map(|(name, value)| format!("{name} {:>5.1}", value * 255.0)).collect();
    ui.monospace(format!("{x}, {y}   {:<34}", levels.join("  ")));
}

fn photo(ui: &mut Ui, view: &StatusView<'_>) {
    ui.spacing_mut().item_spacing.x = 12.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    if let Some(photo) = view.shoot.current() {
        ui.label(photo.id.name());
    } else if let Some(sample) = view.document {
        ui.label(sample.name());
    }
    if view.shoot.has_several()
        && let Some(position) = view.shoot.position()
    {
        ui.weak(format!("{} of {}", position + 1, view.shoot.count()));
    }
    // Before the lesser facts, which a narrow window cuts off.
    saving(ui, view);
    if view.is_opening {
        ui.label("Opening…");
    } else if let Some(document) = view.document {
        // Not the canvas's, which while cropping is the uncropped photo.
        let size = document.recipe().map_at(usize::MAX, document.picture.size()).size;
        ui.weak(format!("{size}, {}-bit {}", document.picture.source.depth.bits(), document.space_name()));
    }
}

/// The most pressing thing that there is to say about the edit.
fn saving(ui: &mut Ui, view: &StatusView<'_>) {
    let state = view.shoot.current().map(|photo| view.edits.state(&photo.id.path));
    if let Some((photos, problem)) = view.edits.unsaved() {
        ui.colored_label(theme::ERROR, format!("Edits are only in memory: {photos}")).on_hover_text(problem);
    } else if view.is_measuring {
        ui.label("Measuring the photo…");
    } else if view.is_removing {
        ui.colored_label(theme::ACCENT, "Removing…");
    } else if view.is_selecting {
        ui.colored_label(theme::ACCENT, "The model is looking at the photo…");
    } else if let Some(work) = &view.shoot_work {
        ui.weak(format!("{work}…"));
    } else if state.is_none() {
        if view.document.is_some() {
            ui.weak("The sample's edits are not kept");
        }
    } else if state == Some(SaveState::Elsewhere) {
        let help = "The sidecar could not be written beside the photo. It moves there with the first change after \
                    that can be.";
        ui.colored_label(theme::ACCENT, "Saved in your data folder").on_hover_text(help);
    } else if view.edits.is_busy() {
        ui.weak("Saving…");
    } else if state == Some(SaveState::Saved) {
        ui.weak("Saved");
    }
}
