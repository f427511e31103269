//! The export dialog's rows for the size, the sharpening, the resolution and the watermark.

use std::ops::RangeInclusive;

use egui::{ComboBox, DragValue, TextEdit, Ui};

use crate::document::export::{Corner, MAX_DPI, MAX_LONG_EDGE, Options, Sharpening, Watermark};
use crate::document::file_name;
use crate::ui::action::{Action, PathPurpose};
use crate::ui::widgets::rows::choice;
use crate::ui::widgets::theme;

const USUAL_LONG_EDGE: u32 = 2048;
const USUAL_FIT: [u32; 2] = [1920, 1080];

pub fn show(ui: &mut Ui, options: &mut Options, actions: &mut Vec<Action>) {
    size(ui, options);
    let name = |sharpening| match sharpening {
        Sharpening::None => "Off",
        Sharpening::Screen => "For a screen",
        Sharpening::Print => "For a print",
    };
    choice(ui, "Sharpening", &mut options.sharpening, &Sharpening::ALL, name);
    optional_number(ui, ["Resolution", "The photo's", "Set to", " dpi"], &mut options.dpi, 300, 2..=MAX_DPI);
    watermark(ui, &mut options.watermark, actions);
}

fn size(ui: &mut Ui, Options { long_edge, fit, .. }: &mut Options) {
    ui.label("Size");
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let mut both = (*long_edge, *fit);
        ui.selectable_value(&mut both, (None, None), "Full");
        ui.selectable_value(&mut both, (long_edge.or(Some(USUAL_LONG_EDGE)), None), "Long edge at most");
        ui.selectable_value(&mut both, (None, fit.or(Some(USUAL_FIT))), "Fit");
        (*long_edge, *fit) = both;
        if let Some(pixels) = long_edge {
            number(ui, "Long edge", pixels, 1..=MAX_LONG_EDGE, " px");
        }
        if let Some([width, height]) = fit {
            number(ui, "Width", width, 1..=MAX_LONG_EDGE, "");
            ui.label("×");
            number(ui, "Height", height, 1..=MAX_LONG_EDGE, "");
        }
    });
    ui.end_row();
}

fn number<T: egui::emath::Numeric>(ui: &mut Ui, name: &str, value: &mut T, range: RangeInclusive<T>, unit: &str) {
    ui.scope(|ui| {
        // A field, and not one more choice.
        ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::WELL;
        ui.add(DragValue::new(value).range(range).suffix(unit)).accessible_name(name);
    });
}

/// A row of the grid. The texts are its label, the two choices and the unit. Returns whether the value changed.
pub fn optional_number(
    ui: &mut Ui,
    [label, without, with, unit]: [&str; 4],
    value: &mut Option<u32>,
    usual: u32,
    range: RangeInclusive<u32>,
) -> bool {
    let before = *value;
    ui.label(label);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.selectable_value(value, None, without);
        ui.selectable_value(value, value.or(Some(usual)), with);
        if let Some(value) = value {
            number(ui, &format!("{label} in{unit}"), value, range, unit);
        }
    });
    ui.end_row();
    *value != before
}

fn watermark(ui: &mut Ui, watermark: &mut Option<Watermark>, actions: &mut Vec<Action>) {
    ui.label("Watermark");
    let mut wants_text = false;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let image = watermark.as_ref().and_then(|mark| mark.image.as_deref()).map(file_name);
        if ui.selectable_label(watermark.is_none(), "None").accessible_name("No watermark").clicked() {
            *watermark = None;
        }
        wants_text = ui.selectable_label(watermark.is_some() && image.is_none(), "Text").clicked();
        if wants_text {
            watermark.get_or_insert_default().image = None;
        }
        if ui.add(egui::Button::selectable(image.is_some(), image.as_deref().unwrap_or("Image…")).truncate()).clicked()
        {
            actions.push(Action::AskForPath(PathPurpose::Watermark));
        }
    });
    ui.end_row();
    let Some(mark) = watermark else { return };
    ui.label("");
    ui.vertical(|ui| {
        if mark.image.is_none() {
            let field =
                ui.add(TextEdit::singleline(&mut mark.text).hint_text("© Your name").desired_width(f32::INFINITY));
            if wants_text {
                field.request_focus();
            }
            field.accessible_name("Watermark text");
        }
        ui.horizontal(|ui| {
            let name = |corner: Corner| corner.name().replace('-', " ");
            let list = ComboBox::from_id_salt("corner").selected_text(name(mark.corner)).show_ui(ui, |ui| {
                for corner in Corner::ALL {
                    ui.selectable_value(&mut mark.corner, corner, name(corner));
                }
            });
            list.response.accessible_name("Watermark place");
            number(ui, "Watermark width", &mut mark.width, 1..=100, "% wide");
            number(ui, "Watermark opacity", &mut mark.opacity, 1..=100, "% opaque");
        });
    });
    ui.end_row();
}
