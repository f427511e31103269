//! The part of a step's card that is about its kernel's source.

use egui::{Button, Ui};

use super::problems::{KernelProblems, shortened};
use super::stopped::is_stopped;
use crate::filters::Registry;
use crate::recipe::Step;
use crate::ui::action::{Action, KernelAction};
use crate::ui::widgets::theme;

/// Shows nothing unless the step runs a user's kernel.
pub fn show(ui: &mut Ui, step: &Step, problems: &KernelProblems, registry: &Registry, actions: &mut Vec<Action>) {
    let Some(kernel) = step.user_kernel() else { return };
    let file = kernel.file();
    let problem = problems.of(file);
    ui.horizontal(|ui| {
        if ui.button("Edit the source").on_hover_text(file.display().to_string()).clicked() {
            actions.push(Action::Kernel(KernelAction::Edit(file.to_owned())));
        }
        // With a problem, the check would pass the last good version, and seem to speak of the broken one.
        let check = ui.add_enabled(problem.is_none() && !is_stopped(step, registry), Button::new("Check"));
        if check.on_hover_text("Compare tiled with whole, and count results that are not finite").clicked() {
            actions.push(Action::Kernel(KernelAction::Check(step.id)));
        }
    });
    if let Some(problem) = problem {
        let mut text = shortened(problem, file, 1);
        if step.enabled && problems.render_failure.is_none() {
            text += "\nThe last good version runs.";
        }
        ui.colored_label(theme::ERROR, text);
    } else if is_stopped(step, registry) {
        ui.colored_label(theme::ACCENT, "It crashed or hung. Mend its source, or switch it on to try again.");
    } else if step.newer_source(registry).is_some() {
        ui.colored_label(theme::ACCENT, "Its source has changed since this step was made.");
        accept_button(ui, step, registry, actions);
    }
}

/// Shows nothing unless the kernel's source has changed since the step was made.
pub fn accept_button(ui: &mut Ui, step: &Step, registry: &Registry, actions: &mut Vec<Action>) {
    let help = "The recipe then names the source that is installed";
    if step.newer_source(registry).is_some() && ui.button("Accept the new source").on_hover_text(help).clicked() {
        actions.push(Action::Kernel(KernelAction::AcceptSource(step.id)));
    }
}
