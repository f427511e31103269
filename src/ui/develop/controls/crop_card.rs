//! The crop tool's settings: its shape, and how much of the photo it may use.

use egui::{TextEdit, Ui};

use super::view::ControlsView;
use crate::filters::geometry::{perspective, straighten};
use crate::ui::action::{Action, Aspect, DevelopAction, Target, Tool};
use crate::ui::develop::tools::frame_of;
use crate::ui::widgets::keys;

const MOST_STRETCHED: f64 = 100.0;

pub fn show(ui: &mut Ui, target: Target, current: Aspect, view: ControlsView<'_>, actions: &mut Vec<Action>) {
    let crop =
        |aspect, swap_sides| Action::Develop(DevelopAction::TakeUpTool(Tool::Crop { target, aspect, swap_sides }));
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.spacing_mut().button_padding.x = 3.0;
        for (label, aspect) in Aspect::LISTED {
            if ui.selectable_label(aspect == current, label).clicked() {
                actions.push(crop(aspect, false));
            }
        }
    });
    ui.horizontal(|ui| {
        if let Some(text) = typed_ratio(ui) {
            let frame = frame_of(target, view.recipe, view.photo).map(|(frame, _)| frame.size());
            let is_upright = frame.is_some_and(|size| size.height > size.width);
            actions.push(match parse_ratio(&text) {
                Some(ratio) => {
                    crop(Aspect::Fixed(ratio.max(ratio.recip())), ratio != 1.0 && (ratio < 1.0) != is_upright)
                }
                None => Action::Fail(format!("“{text}” is no ratio. Type a width and a height, such as 5:7.")),
            });
        }
        if ui.button("Swap sides").on_hover_text("X").clicked() {
            actions.push(crop(current, true));
        }
    });
    let mut is_whole = view.recipe.keeps_whole_frame();
    if [&straighten::FILTER, &perspective::FILTER].iter().any(|filter| view.recipe.basic(filter).is_some()) {
        let help = "Lets the frame reach into the corners that straightening and perspective cut off.";
        if ui.checkbox(&mut is_whole, "Use the whole photo").on_hover_text(help).changed() {
            actions.push(Action::Develop(DevelopAction::KeepWholeFrame(is_whole)));
        }
    }
}

/// What was typed, when Enter is pressed.
fn typed_ratio(ui: &mut Ui) -> Option<String> {
    let id = ui.make_persistent_id("ratio");
    let mut text: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let field =
        ui.add(TextEdit::singleline(&mut text).hint_text("Ratio, as 5:7").desired_width(96.0)).accessible_name("Ratio");
    ui.data_mut(|data| data.insert_temp(id, text.clone()));
    (keys::was_entered(&field) && !text.trim().is_empty()).then_some(text)
}

/// Width over height.
fn parse_ratio(text: &str) -> Option<f64> {
    let (width, height) = text.split_once([':', 'x', 'X', '×', '/', '*']).unwrap_or((text, "1"));
    let [width, height] =
        [width, height].map(|side| side.trim().replace(',', ".").parse::<f64>().ok().filter(|&side| side > 0.0));
    Some(width? / height?).filter(|ratio| (MOST_STRETCHED.recip()..=MOST_STRETCHED).contains(ratio))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_ratio_can_be_typed_in_the_usual_ways_and_nothing_else_is_one() {
        for text in ["5:4", " 10 x 8 ", "1,25", "2.5×2", "5/4"] {
            assert_eq!(super::parse_ratio(text), Some(1.25), "{text}");
        }
        for text in ["0:4", "4:0", "-5:-4", "wide", "inf", "nan", "5:4:3", "1000"] {
            assert_eq!(super::parse_ratio(text), None, "{text}");
        }
    }
}
