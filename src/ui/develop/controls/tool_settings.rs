//! The settings of the tool in hand, and the button on a step's card that takes up its tool.

use egui::{Button, Label, RichText, Ui};

use super::view::ControlsView;
use super::{crop_card, params, removal_card};
use crate::filters::drawing::shape;
use crate::filters::mask;
use crate::recipe::Step;
use crate::ui::action::{Action, DevelopAction, PhotoCommand, Target, Tool};
use crate::ui::develop::tools::is_edited_on_photo;
use crate::ui::widgets::icon::{self, Icon};
use crate::ui::widgets::theme;

/// The button that takes up the step's tool, or the settings of that tool while it is in hand.
pub fn on_card(ui: &mut Ui, step: &Step, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let Some(tool) = Tool::of(step) else { return };
    let label = match tool {
        Tool::Crop { .. } => "Crop on the photo",
        Tool::Level(_) => "Draw a level line",
        Tool::Upright => "Draw upright lines",
        Tool::PickWhite(_) => "Pick a neutral colour",
        Tool::Spots(_) => "Place spots on the photo",
        Tool::Place(_) => "Place it on the photo",
        Tool::Adjust { .. } | Tool::Mask(..) | Tool::Remove(_) => return,
    };
    if view.tools.in_hand().is_some_and(|in_hand| in_hand.target() == tool.target()) {
        show(ui, view, actions);
    } else if ui.add_sized([ui.available_width(), theme::ROW], Button::new(label)).clicked() {
        actions.push(Action::Develop(DevelopAction::TakeUpTool(tool)));
    }
}

/// The tool's settings, how to use it, and the button that puts it away.
pub fn show(ui: &mut Ui, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let Some(tool) = view.tools.in_hand() else { return };
    if let Some(settings) = view.tools.settings(view.recipe) {
        ui.push_id("tool", |ui| params::show(ui, Target::Tool, settings, view, actions));
    }
    if let Tool::Crop { target, aspect, .. } = tool {
        crop_card::show(ui, target, aspect, view, actions);
    }
    if let Tool::Remove(Some(id)) = tool
        && let Some(index) = view.recipe.position(id)
    {
        removal_card::show(ui, &view.recipe.steps[index], true, actions);
    }
    let mut shows_dust = view.tools.shows_dust;
    if matches!(tool, Tool::Spots(_)) && ui.checkbox(&mut shows_dust, "Show dust").changed() {
        actions.push(Action::photo(PhotoCommand::ShowDust));
    }
    let hint = hint(tool, view);
    // These are edited by their sliders alone.
    if hint.is_empty() {
        return;
    }
    theme::from_right(ui, |ui| {
        if ui.add(theme::primary("Done")).on_hover_text("Enter").clicked() {
            actions.push(Action::Develop(DevelopAction::PutToolAway));
        }
        if icon::button(ui, Icon::Close, "Cancel the tool (Esc)").clicked() {
            actions.push(Action::Develop(DevelopAction::CancelTool));
        }
        ui.vertical(|ui| ui.add(Label::new(RichText::new(hint).small().weak()).wrap()));
    });
}

fn hint(tool: Tool, view: ControlsView<'_>) -> &'static str {
    let kind = tool.mask_kind(view.recipe);
    match tool {
        Tool::Crop { .. } => "Drag the frame or its handles. Drag outside it to turn, and with Shift to draw anew.",
        Tool::Upright => {
            "Drag along two edges that should be upright, and up to two level ones. Delete takes the last away."
        }
        Tool::Level(_) => "Drag along something that should be level or upright.",
        Tool::PickWhite(_) => "Click something that should be grey or white.",
        Tool::Adjust { .. } => "Drag up or down on the tone or colour that you want to change. Hold Space to pan.",
        Tool::Spots(_) => {
            "Click a blemish or brush along it, then drag either circle. Delete removes a spot. Hold Space to pan."
        }
        Tool::Mask(..) if kind == Some(&mask::BRUSH) => "Paint on the photo. Hold Alt to erase, and Space to pan.",
        Tool::Mask(..) if kind == Some(&mask::COLOR) => "Click the colour on the photo.",
        Tool::Mask(..) if kind == Some(&mask::OBJECT) => {
            "Click a thing, or drag a box round it. More clicks add to it, and with Alt they take away. / gives the next candidate."
        }
        Tool::Mask(..) if !kind.is_some_and(is_edited_on_photo) => "",
        Tool::Remove(_) if view.tools.picks_things(view.recipe) => {
            "Click a thing, or drag a box round it. / gives the next candidate. With Shift, it joins the last removal."
        }
        Tool::Remove(_) => {
            "Brush over all of the thing and its shadow. With Shift, a stroke joins the last removal. / tries again."
        }
        Tool::Place(_) if tool.target().filter(view.recipe) != Some(&shape::FILTER) => {
            "Drag it into place, and its corners to size it."
        }
        Tool::Mask(..) | Tool::Place(_) => "Drag the handles, or drag elsewhere to draw it anew.",
    }
}
