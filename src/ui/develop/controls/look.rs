//! The choice of a RAW's look, above the basic controls. Its values are in its card among the steps.

use egui::{RichText, Ui};

use super::view::ControlsView;
use crate::filters::tone::look;
use crate::recipe::Step;
use crate::ui::action::{Action, Command};
use crate::ui::widgets::theme;

pub fn show(ui: &mut Ui, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    if !view.recipe.steps.iter().any(Step::develops) || view.recipe.uses_preview() {
        return;
    }
    let step = view.recipe.basic_step(&look::FILTER).filter(|step| step.enabled);
    let shown = step
        .and_then(Step::values)
        .map(|values| if look::is_fitted(values) { Command::CameraLook } else { Command::NeutralLook });
    let choices = [
        (Command::NeutralLook, "Neutral", "One plain curve, the same for every photo"),
        (Command::CameraLook, "Camera", "Tones and colours fitted to the camera's own JPEG"),
    ];
    theme::card().inner_margin(egui::Margin::symmetric(8, 2)).show(ui, |ui| {
        theme::from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (command, label, help) in choices {
                if ui.selectable_label(shown == Some(command), label).on_hover_text(help).clicked() {
                    actions.push(Action::Do(command));
                }
            }
            theme::from_left(ui, |ui| ui.label(RichText::new("Look").color(theme::BRIGHT)));
        });
    });
}
