//! The rows of a step's card that make and edit its mask.

use egui::{Button, ComboBox, Ui};

use super::change::MaskChange;
use super::owner::Owner;
use super::params::{self, labelled};
use super::tools::{self, Tool};
use super::{Change, PhotoCommand, Request, Scene};
use crate::filters::mask::{Combine, KINDS, Part};
use crate::filters::{self, Role};
use crate::recipe::StepId;
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::icon::{self, Icon};
use crate::ui::theme;

const COMBINES: [(Combine, &str); 3] =
    [(Combine::Add, "Add"), (Combine::Subtract, "Subtract"), (Combine::Intersect, "Intersect")];

pub fn show(ui: &mut Ui, index: usize, scene: Scene<'_>, actions: &mut Vec<Action>) {
    let step = &scene.recipe.steps[index];
    let Some(mask) = &step.mask else {
        labelled(ui, "Mask", "Limits the step to a part of the photo.", |ui| {
            ui.menu_button("Add a mask", |ui| {
                kinds(ui, Some(step.id), Combine::Add, actions);
                for (number, other) in (1..).zip(&scene.recipe.steps).filter(|(_, other)| other.mask.is_some()) {
                    if ui.button(format!("Share that of {number} {}", other.title())).clicked() {
                        actions.push(Action::Step(step.id, Change::ShareMask(other.id)));
                    }
                }
            })
        });
        return;
    };
    ui.separator();
    let others: Vec<String> = scene
        .recipe
        .sharing(index)
        .iter()
        .filter(|&&other| other != index)
        .map(|other| (other + 1).to_string())
        .collect();
    let title = if others.is_empty() { "Mask".to_owned() } else { format!("Mask, shared with {}", others.join(", ")) };
    labelled(ui, &title, "Its parts act from the top down. Click one to edit it on the photo.", |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let menu = ui.menu_button("More", |ui| {
            for (combine, label) in COMBINES {
                ui.menu_button(label, |ui| kinds(ui, Some(step.id), combine, actions));
            }
            ui.separator();
            ui.menu_button("Use it for a new step", |ui| steps(ui, step.id, actions));
            if ui.add_enabled(!others.is_empty(), Button::new("Stop sharing")).clicked() {
                actions.push(Action::Step(step.id, Change::UnshareMask));
            }
        });
        menu.response.on_hover_text("Add, subtract or intersect a part, or share the mask");
        if ui.selectable_label(mask.invert, "Invert").accessible_name("Invert the mask").clicked() {
            actions.push(Action::Step(step.id, Change::Mask(MaskChange::Invert)));
        }
    });
    for (number, part) in mask.parts.iter().enumerate() {
        ui.push_id(number, |ui| part_rows(ui, step.id, number, part, scene, actions));
    }
}

/// The menu of parts to add to a step's mask, or without a step to a new one's.
pub fn kinds(ui: &mut Ui, step: Option<StepId>, combine: Combine, actions: &mut Vec<Action>) {
    for kind in KINDS {
        if ui.button(kind.title).on_hover_text(kind.help).clicked() {
            actions.push(Action::Develop(Request::AddPart(step, kind, combine)));
        }
    }
}

fn steps(ui: &mut Ui, step: StepId, actions: &mut Vec<Action>) {
    let own: Vec<_> = filters::user::filters().collect();
    for (title, group) in
        filters::GROUPS.iter().map(|group| (group.title, group.filters)).chain([("Your kernels", &own[..])])
    {
        let mut usable = group.iter().filter(|filter| matches!(filter.role, Role::Pixels | Role::User(_))).peekable();
        if usable.peek().is_some() {
            ui.menu_button(title, |ui| {
                let chosen = usable.filter(|filter| ui.button(filter.title).on_hover_text(filter.help).clicked());
                actions.extend(chosen.map(|filter| Action::Develop(Request::AddSharing(step, filter))));
            });
        }
    }
}

fn part_rows(ui: &mut Ui, step: StepId, number: usize, part: &Part, scene: Scene<'_>, actions: &mut Vec<Action>) {
    let (title, in_hand) =
        (part.kind.title, matches!(scene.tools.current, Some(Tool::Mask(id, at)) if (id, at) == (step, number)));
    let change = |change| Action::Step(step, Change::Mask(change));
    theme::from_right(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        if icon::button(ui, Icon::Close, &format!("Remove {title}")).clicked() {
            actions.extend([change(MaskChange::Remove(number)), Action::Develop(Request::Tool(None))]);
        }
        if number > 0 || part.combine != Combine::Add {
            let combo = ComboBox::from_id_salt("combine")
                .width(0.0)
                .selected_text(COMBINES[part.combine as usize].1)
                .show_ui(ui, |ui| {
                    let chosen = COMBINES
                        .into_iter()
                        .filter(|(combine, label)| ui.selectable_label(*combine == part.combine, *label).clicked());
                    actions.extend(chosen.map(|(combine, _)| change(MaskChange::Combine(number, combine))));
                });
            combo.response.accessible_name(format!("Combine {title}"));
        }
        theme::from_left(ui, |ui| {
            let label = if part.invert { format!("{title}, inverted") } else { title.to_owned() };
            if ui.add(Button::new(label).selected(in_hand).truncate()).on_hover_text(part.kind.help).clicked() {
                actions.push(Action::Develop(Request::Tool((!in_hand).then_some(Tool::Mask(step, number)))));
            }
        });
    });
    if in_hand {
        params::values(ui, Owner::Part(step, number), &part.values, scene, actions);
        ui.horizontal(|ui| {
            if ui.checkbox(&mut { scene.tools.shows_mask }, "Show the mask").changed() {
                actions.push(Action::Do(Command::Photo(PhotoCommand::ShowMask)));
            }
            actions.extend(
                ui.checkbox(&mut { part.invert }, "Invert this part")
                    .changed()
                    .then(|| change(MaskChange::InvertPart(number))),
            );
        });
        tools::settings(ui, scene, actions);
    }
}
