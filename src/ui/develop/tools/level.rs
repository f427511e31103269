//! Straightening along a line that is drawn on the picture.

use egui::CursorIcon;

use super::{Owner, Request, Stage};
use crate::filters::Value;
use crate::recipe::Recipe;
use crate::ui::action::Action;
use crate::ui::theme;

/// A shorter line is a slip of the hand.
const SHORTEST: f32 = 12.0;

pub fn show(stage: &Stage<'_>, owner: Owner, recipe: &Recipe, actions: &mut Vec<Action>) {
    stage.cursor(CursorIcon::Crosshair);
    let Some((from, to, ended)) = stage.dragged() else { return };
    stage.line(vec![from, to], theme::BRIGHT);
    let Some((recipe, index)) = owner.placed(recipe).filter(|_| ended && from.distance(to) >= SHORTEST) else { return };
    // Measured on the step's input, so that its present angle and any later flip do not matter.
    let input = recipe.map_at(index, stage.map.photo);
    let [from, to] = [from, to].map(|position| input.point(stage.place(position)));
    let tilt = ((to[1] - from[1]).atan2(to[0] - from[0]).to_degrees() + 45.0).rem_euclid(90.0) - 45.0;
    actions.push(owner.set("angle", Value::Number((-tilt * 100.0).round() / 100.0 + 0.0)));
    actions.push(Action::Develop(Request::Tool(None)));
}
