//! A resize's card, which shows the size that results where the step says 0.

use egui::Ui;

use super::params;
use super::view::ControlsView;
use crate::filters::{Value, Values};
use crate::ui::action::{Action, Target};

const SIDES: [&str; 2] = ["width", "height"];

/// For the step at `index`, which has these values.
pub fn show(ui: &mut Ui, index: usize, values: &Values, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let target = Target::Step(view.recipe.steps[index].id);
    let result = view.recipe.map_at(index + 1, view.photo).size.sides();
    let set = |axis: usize, pixels: f64| Action::set(target, SIDES[axis], Value::Number(pixels));
    let mut keeps_shape = SIDES.iter().any(|side| values.number(side) == 0.0);
    for (axis, (param, _)) in values.iter().take(SIDES.len()).enumerate() {
        let before = actions.len();
        params::row(ui, target, param, &Value::Number(result[axis]), view, actions);
        if keeps_shape && actions[before..].iter().any(Action::sets_value) {
            actions.push(set(1 - axis, 0.0));
        }
    }
    if ui.checkbox(&mut keeps_shape, "Keep the shape").changed() {
        actions.extend([set(0, result[0]), set(1, if keeps_shape { 0.0 } else { result[1] })]);
    }
    params::show_one(ui, target, values, "method", view, actions);
}
