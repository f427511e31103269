//! The rows of a step's card that make and edit its mask.

use egui::{Button, ComboBox, Ui};

use super::view::{ControlsView, group_title};
use super::{params, tool_settings};
use crate::document::selection::answers::prompt_of;
use crate::filters::mask::{Combine, KINDS, MaskKind, OBJECT, Part};
use crate::filters::{AnyFilter, Role};
use crate::recipe::StepId;
use crate::ui::action::{Action, Change, Command, DevelopAction, MaskChange, PhotoCommand, Tool};
use crate::ui::develop::tools::next_candidate;
use crate::ui::widgets::icon::{self, Icon};
use crate::ui::widgets::rows::labelled;
use crate::ui::widgets::theme;

const COMBINES: [(Combine, &str); 3] =
    [(Combine::Add, "Add"), (Combine::Subtract, "Subtract"), (Combine::Intersect, "Intersect")];

pub fn show(ui: &mut Ui, index: usize, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let step = &view.recipe.steps[index];
    let Some(mask) = &step.mask else {
        labelled(ui, "Mask", "Limits the step to a part of the photo.", |ui| {
            ui.menu_button("Add a mask", |ui| {
                kinds_menu(ui, Some(step.id), Combine::Add, actions);
                for (number, other) in (1..).zip(&view.recipe.steps).filter(|(_, other)| other.mask.is_some()) {
                    if ui.button(format!("Share that of {number} {}", other.title())).clicked() {
                        actions.push(Action::Step(step.id, Change::ShareMask(other.id)));
                    }
                }
            });
        });
        return;
    };
    let own = view.recipe.under_one_mask(index);
    let name = |other: usize| {
        view.recipe.steps[other].mask.as_ref().and_then(|mask| mask.name.clone()).unwrap_or((other + 1).to_string())
    };
    let mut others: Vec<String> =
        view.recipe.sharing(index).into_iter().filter(|other| !own.contains(other)).map(name).collect();
    others.dedup();
    let title = if others.is_empty() { "Mask".to_owned() } else { format!("Mask, shared with {}", others.join(", ")) };
    labelled(ui, &title, "Its parts act from the top down. Click one to edit it on the photo.", |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let menu = ui.menu_button("More", |ui| {
            for (combine, label) in COMBINES {
                ui.menu_button(label, |ui| kinds_menu(ui, Some(step.id), combine, actions));
            }
            ui.separator();
            ui.menu_button("Use it for a new step", |ui| filters_menu(ui, step.id, view.filters, actions));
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
        ui.push_id(number, |ui| part_rows(ui, step.id, number, part, view, actions));
    }
}

/// The menu of parts to add to a step's mask.
fn kinds_menu(ui: &mut Ui, step: Option<StepId>, combine: Combine, actions: &mut Vec<Action>) {
    for kind in KINDS {
        kind_button(ui, step, kind, combine, actions);
    }
}

/// Without a step, it starts a new adjustment.
pub fn kind_button(
    ui: &mut Ui,
    step: Option<StepId>,
    kind: &'static MaskKind,
    combine: Combine,
    actions: &mut Vec<Action>,
) {
    if ui.button(kind.title).on_hover_text(kind.help).clicked() {
        actions.push(Action::Develop(DevelopAction::AddMaskPart(step, kind, combine)));
    }
}

/// The menu of filters for a new step under the mask of the step `mask_of`.
fn filters_menu(ui: &mut Ui, mask_of: StepId, filters: &[AnyFilter], actions: &mut Vec<Action>) {
    let keeps_geometry =
        |filter: &&AnyFilter| filter.built_in().is_none_or(|filter| matches!(filter.role, Role::Pixels { .. }));
    let usable: Vec<&AnyFilter> = filters.iter().filter(keeps_geometry).collect();
    for group in usable.chunk_by(|a, b| group_title(a) == group_title(b)) {
        ui.menu_button(group_title(group[0]), |ui| {
            for filter in group {
                if ui.button(filter.title()).on_hover_text(filter.help()).clicked() {
                    actions.push(Action::AddStepSharingMask { filter: filter.name().to_owned(), mask_of });
                }
            }
        });
    }
}

fn part_rows(ui: &mut Ui, step: StepId, index: usize, part: &Part, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let title = part.kind.title;
    let tool = Tool::Mask(step, index);
    let is_in_hand = view.tools.in_hand() == Some(tool);
    let change = |change| Action::Step(step, Change::Mask(change));
    theme::from_right(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        if icon::button(ui, Icon::Close, &format!("Remove {title}")).clicked() {
            actions.push(change(MaskChange::Remove(index)));
            actions.push(Action::Develop(DevelopAction::PutToolAway));
        }
        if (index > 0 || part.combine != Combine::Add)
            && let Some(combine) = choose_combine(ui, part)
        {
            actions.push(change(MaskChange::Combine(index, combine)));
        }
        theme::from_left(ui, |ui| {
            let label = if part.invert { format!("{title}, inverted") } else { title.to_owned() };
            if ui.add(Button::new(label).selected(is_in_hand).truncate()).on_hover_text(part.kind.help).clicked() {
                actions.push(Action::Develop(if is_in_hand {
                    DevelopAction::PutToolAway
                } else {
                    DevelopAction::TakeUpTool(tool)
                }));
            }
        });
    });
    if part.kind.is_selection() {
        selection_state(ui, part, view, actions);
    }
    if !is_in_hand {
        return;
    }
    if part.kind == &OBJECT && part.values.answer("matte").is_some() {
        labelled(
            ui,
            &format!("Candidate {} of 3", part.values.number("candidate") + 1.0),
            "What the clicks may mean.",
            |ui| {
                if ui.button("Next").accessible_name("Next candidate").clicked() {
                    actions.push(Action::set(tool.target(), "candidate", next_candidate(&part.values)));
                }
            },
        );
    }
    params::show(ui, tool.target(), &part.values, view, actions);
    ui.horizontal(|ui| {
        let mut shows_mask = view.tools.shows_mask;
        if ui.checkbox(&mut shows_mask, "Show").accessible_name("Show the mask").changed() {
            actions.push(Action::photo(PhotoCommand::ShowMask));
        }
        let mut color = view.tools.mask_color.unwrap_or([255, 0, 0]);
        if ui
            .color_edit_button_srgb(&mut color)
            .accessible_name("The mask's colour")
            .on_hover_text("The colour that masks are shown in")
            .changed()
        {
            actions.push(Action::SetMaskColor(color));
        }
        let mut invert = part.invert;
        if ui.checkbox(&mut invert, "Invert this part").changed() {
            actions.push(change(MaskChange::InvertPart(index)));
        }
    });
    tool_settings::show(ui, view, actions);
}

/// Says why a selection is still empty.
fn selection_state(ui: &mut Ui, part: &Part, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let is_unasked = part.kind == &OBJECT && prompt_of(&part.values) == Default::default();
    if is_unasked || part.values.answer("matte").is_some() {
        return;
    }
    if view.is_answering {
        ui.weak("Looking at the photo…");
    } else {
        labelled(ui, "Not found yet", "It needs the selection model.", |ui| {
            if ui.button("Get the model…").clicked() {
                actions.push(Action::Do(Command::GetModel));
            }
        });
    }
}

fn choose_combine(ui: &mut Ui, part: &Part) -> Option<Combine> {
    let mut chosen = None;
    let (_, current) = COMBINES[part.combine as usize];
    let combo = ComboBox::from_id_salt("combine").width(0.0).selected_text(current).show_ui(ui, |ui| {
        for (combine, label) in COMBINES {
            if ui.selectable_label(combine == part.combine, label).clicked() {
                chosen = Some(combine);
            }
        }
    });
    combo.response.accessible_name(format!("Combine {}", part.kind.title));
    chosen
}
