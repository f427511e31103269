//! The buttons of one removal.

use egui::Ui;

use crate::filters::{Rows, Value};
use crate::recipe::Step;
use crate::ui::action::{Action, Change, DevelopAction, Target, Tool};
use crate::ui::develop::tools::{another_try, first_place};

/// A new source starts this far to one side, as a share of the photo.
const ASIDE: f64 = 0.15;

pub fn show(ui: &mut Ui, step: &Step, offers_delete: bool, actions: &mut Vec<Action>) {
    let Some(values) = step.values() else { return };
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        if ui.button("Try again").on_hover_text("Fill it with other patches").clicked() {
            actions.extend(another_try(step));
        }
        let has_source = !values.rows("source").is_empty();
        let source = ui.selectable_label(has_source, "Choose a source");
        if source.on_hover_text("Fill it from a place that you drag a handle to").clicked() {
            let [x, y] = first_place(step).unwrap_or([0.5; 2]);
            let beside = (!has_source).then_some([if x < 0.5 { x + ASIDE } else { x - ASIDE }, y]);
            actions.push(Action::set(Target::Step(step.id), "source", Value::Rows(Rows::from_iter(beside))));
            actions.push(Action::Develop(DevelopAction::TakeUpTool(Tool::Remove(Some(step.id)))));
        }
        if offers_delete && ui.button("Put back").on_hover_text("Delete this removal").clicked() {
            actions.push(Action::Step(step.id, Change::Delete));
        }
    });
}
