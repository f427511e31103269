//! The button over a curve or the mixer's bands that lets a drag on the photo move them.

use egui::{Button, Ui};

use super::view::ControlsView;
use crate::ui::action::{Action, DevelopAction, Target, Tool};
use crate::ui::widgets::theme;

/// Shows nothing for other filters. `tab` is the one on show, which the tool follows.
pub fn show(ui: &mut Ui, target: Target, tab: &str, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let Some(tool) = target.filter(view.recipe).and_then(|filter| Tool::adjust(target, filter, tab)) else { return };
    let in_hand = view.tools.in_hand().filter(|in_hand| in_hand.target() == target);
    let button = Button::new("Drag on the photo").selected(in_hand.is_some());
    let is_clicked = ui.add_sized([ui.available_width(), theme::ROW], button).clicked();
    match in_hand {
        Some(_) if is_clicked => actions.push(Action::Develop(DevelopAction::PutToolAway)),
        Some(in_hand) if in_hand != tool => actions.push(Action::Develop(DevelopAction::TakeUpTool(tool))),
        None if is_clicked => actions.push(Action::Develop(DevelopAction::TakeUpTool(tool))),
        _ => {}
    }
}
